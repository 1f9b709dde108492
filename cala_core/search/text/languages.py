"""What search knows of each language: how to recognise it, its function words and its stems."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import Stemmer  # type: ignore[import-not-found]

_STEMMED = frozenset(
    "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr sv ta tr yi".split()  # noqa: SIM905
)
_SAME_AS = {"nb": "no", "nn": "no"}

# Folded, like everything that is compared with them.
_LISTS = {
    "en": "the of and to a in is for that with on as are be by it this or an from at how do i what can my you"
    " about does into me per should there versus vs was we when where which who why will your",
    "de": "der die das und ist den dem des ein eine einen mit von zu fur auf im in sich nicht werden wird sie wie ich",
    "fr": "le la les de des du un une et est en dans pour que qui sur au aux par avec l d ce vous sont comment",
    "es": "el la los las de del un una y es en para que por con se al su como lo mas son",
    "pt": "o a os as de do da dos das um uma e em no na para que por com se nao ao como sao",
    "it": "il lo la i gli le di del della dei un una e in per che con si non al nel sono come l",
    "nl": "de het een en van is in op te dat die voor met zijn niet aan er ook wordt hoe",
    "sv": "och att det som en ett ar av for pa med till den har inte om i fran hur",
    "da": "og at det som en et er af for pa med til den har ikke om i fra hvordan",
    "no": "og a det som en et er av for pa med til den har ikke om i fra hvordan",
    "fi": "ja on ei se etta oli ovat tai kun myos joka mutta seka kuin jos voi tama",
    "pl": "i w z na sie nie do to jest ze o jak po od dla oraz przez lub",
    "cs": "a v se na je ze s z do o k pro jako nebo jsou ve ktery take",
    "hu": "a az es hogy nem egy is van meg vagy ez de csak mint ha kell",
    "ro": "si de in la cu un o este pe pentru din care sa nu sunt mai",
    "tr": "ve bir bu ile icin da de olarak daha cok olan gibi veya ne nasil",
    "id": "yang dan di untuk dengan ini dari dalam tidak pada adalah ke atau itu",
    "ru": "и в на не с что по для как это к из или от о а при",
    "uk": "і в на не з що для як це до та або від у є при",
}
_FUNCTION_WORDS = {language: frozenset(text.split()) for language, text in _LISTS.items()}
_LANGUAGES = tuple(_LISTS)
# Visitors ask in the first person. Pages seldom do, so these words say nothing about a page's language.
_ASKING = {
    "en": "am did has have had were been could would if so its our us he she his her they them their any some but"
    " please many much t don doesn didn isn aren wasn weren hasn haven couldn wouldn shouldn",
    "de": "mich mir mein meine meinen meinem meiner kann muss darf bin habe wo was wann warum wer welche welcher"
    " welches man es gibt wir ihr einem einer am an als bei zum zur oder wenn sind diese dieser dieses",
    "fr": "je j me m mon ma mes ou quand quel quelle quels quelles puis peut on a il y ne pas se si nous votre vos"
    " avez ai suis combien pourquoi quoi qu",
    "es": "yo me mi mis puedo donde cuando cual cuanto quien hago hay tengo a si o",
    "pt": "eu me meu minha posso onde quando qual quais quanto quem faco voces tem tenho ou",
    "it": "io mi mio mia posso puo dove quando quale quali quanto chi cosa faccio devo ho a da ci se o alla delle",
    "nl": "ik me mij mijn kan moet mag waar wat wanneer wie welke waarom heb als of je",
    "sv": "jag mig min mitt mina kan ska far gor var vad nar vem vilka vilken varfor"
    " man vi var du de sin vid blir finns eller",
    "da": "jeg mig min mit mine kan skal hvor hvad hvornar hvem man",
    "no": "jeg meg min mitt mine kan skal hvor hva nar hvem man",
    "pl": "czy gdzie kiedy co moge moj moja mam",
    "ru": "я мне мои моя мой где когда можно ли какой почему",
}
# A byte for each language, 1 where it has the word. One sum then counts for them all.
_VOTES = {
    word.encode(): int.from_bytes([word in words for words in _FUNCTION_WORDS.values()], "little")
    for word in frozenset[str]().union(*_FUNCTION_WORDS.values())
}
_SIGNS = frozenset(_VOTES)

_SCRIPTS = re.compile(
    "(?P<ja>[ぁ-ヿ])|(?P<zh>[一-鿿])|(?P<ko>[가-힯])|(?P<ru>[а-я])|(?P<el>[α-ω])|(?P<ar>[ء-ي])|(?P<he>[א-ת])"
    "|(?P<hi>[ऀ-ॿ])|(?P<th>[ก-๛])|(?P<ta>[அ-ௌ])|(?P<hy>[ա-ֆ])"
)
_OTHER_SCRIPTS = frozenset((*_SCRIPTS.groupindex, "uk"))
_SAMPLE = 1500  # bytes

# The index has no accents, but these stemmers know some endings only by theirs.
_ACCENTED_ENDINGS = {
    "fr": ("ées", "ée", "ités", "ité", "ières", "ière", "èrent"),
    "es": ("ción", "sión", "ías", "ía", "ían", "ió"),
    "pt": ("ções", "ção", "ável", "ível", "ência", "ências", "ância"),
    "it": ("ità",),
}
_UNACCENTED = str.maketrans("éèóíçõãáêâà", "eeoicoaaeaa")
_ENDINGS = {
    language: {ending.translate(_UNACCENTED): ending for ending in endings}
    for language, endings in _ACCENTED_ENDINGS.items()
}

# Articles, conjunctions and prepositions that are written as the beginning of the next word.
_PARTICLES = {
    "ar": ("وال", "بال", "كال", "فال", "ولل", "ال", "لل"),
    "he": ("וה", "שה", "מה", "וב", "ול", "ה", "ב", "ל", "ו", "מ", "ש"),
}


def primary(tag: str) -> str:
    """`pt-BR` gives `pt`."""
    return tag.strip().lower().replace("_", "-").partition("-")[0]


def detect(folded: bytes) -> str:
    """The language of a folded text, or nothing where it gives no sign."""
    sample = folded[:_SAMPLE]
    language, signs = _likeliest(_SIGNS.intersection(sample.split()))
    if not sample.isascii() and language != "uk":
        text = sample.decode(errors="ignore").replace(" ", "")[:120]
        scripts = Counter(found.lastgroup or "" for found in _SCRIPTS.finditer(text))
        if scripts.total() * 4 > len(text):
            return "ja" if "ja" in scripts else scripts.most_common(1)[0][0]  # Japanese is also written in Han
    return language if signs >= 2 else ""


def _likeliest(present: Iterable[bytes]) -> tuple[str, int]:
    """The language with most of these function words, and how many it has."""
    counts = sum(map(_VOTES.__getitem__, present)).to_bytes(len(_LANGUAGES), "little")
    return _LANGUAGES[counts.index(most := max(counts))], most


def written_in(declared: str, detected: str) -> tuple[str, ...]:
    """The languages to stem a page in. A theme may declare the wrong one, and other scripts quote English."""
    found = dict.fromkeys(filter(None, (detected, declared)))
    return tuple(found if _OTHER_SCRIPTS.isdisjoint(found) else {**found, "en": None})


def function_words(spoken: Sequence[str], query: Sequence[str]) -> frozenset[str]:
    """Of the first language `spoken`, unless the query has more of another's, and at least two."""
    main, *others = map(function_words_of, spoken or [""])
    likely = [main, *(other for other in others if len(other.intersection(query)) >= 2)]
    return max(likely, key=lambda function_words: len(function_words.intersection(query)))


@lru_cache(maxsize=256)
def function_words_of(language: str) -> frozenset[str]:
    return _FUNCTION_WORDS.get(language, frozenset()).union(_ASKING.get(language, "").split())


def stems(language: str, folded_words: Sequence[str]) -> list[str]:
    """The words themselves where the language has no stemmer."""
    language = _SAME_AS.get(language, language)
    if language not in _STEMMED:
        return list(folded_words)
    endings = _ENDINGS.get(language)
    if endings:
        folded_words = [_with_accents(word, endings) for word in folded_words]
    try:
        stemmer = Stemmer.Stemmer(language, 0)  # made afresh because threads cannot share one
    except KeyError:  # older releases know fewer languages
        return list(folded_words)
    stemmed: list[str] = stemmer.stemWords(folded_words)
    return [stem.translate(_UNACCENTED) for stem in stemmed] if endings else stemmed


def with_other_particles(language: str, word: str) -> set[str]:
    """The word bare, and behind each of its language's particles."""
    particles = _PARTICLES.get(language, ())
    bare = {word.removeprefix(particle) for particle in ("", *particles)} if particles else ()
    return {particle + rest for rest in bare if len(rest) > 2 for particle in ("", *particles)}


def _with_accents(word: str, endings: dict[str, str]) -> str:
    return next((word[: -len(plain)] + ending for plain, ending in endings.items() if word.endswith(plain)), word)
