"""Which pages match a query, and what each kind of evidence is worth."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise

from cala_core.model.fields import TextField
from cala_core.search.query.clauses import Best, Bool, Fixed, Query, Words
from cala_core.search.query.interpretation import Meaning
from cala_core.search.query.syntax import MAX_PIECES
from cala_core.search.query.terms import Term
from cala_core.search.text import names, segmentation
from cala_core.search.text.analysis import Phrase, words

# Times BM25. The small fields repeat words of "text", so their weights are what they add.
FIELDS: dict[TextField, float] = {
    "text": 1.0,
    "title": 0.6,
    "opening": 0.45,
    "headings": 0.25,
    "terms": 0.15,
    "labels": 0.15,
}
ADJACENT: dict[TextField, float] = {"title": 0.2, "headings": 0.4}
PAIRS: dict[TextField, float] = {"text": 0.25, "title": 0.1, "headings": 0.2}  # neighbours within a longer query
FURTHER_FORMS = 0.25  # the share that counts of all forms of a term but the best
FRAGMENTS: dict[TextField, float] = {"text": 0.5, "title": 0.5}
CHARACTER_IN_TITLE = 0.5  # Chinese shortens a word to some of its characters: 博导 is 博士生导师

# Times the rarity of the words. Unlike BM25, these are worth no less on a long page.
NAMED: dict[names.Kind, float] = {
    "title": 3.0,
    "heading": 1.5,
    "defined": 2.5,
    "signature": 1.5,
    "label": 1.0,
}
FURTHER_NAMES = 0.2  # likewise
DEFINES_A_TERM = 1.0
ALL_IN: dict[TextField, float] = {"title": 0.5, "headings": 0.5}
SIDE_BY_SIDE = 0.4
UNQUOTED = 0.4  # in place of BM25, for a word that a page has only in an `alt`, its keywords or its URL

SYMBOL = 3.0

# Each is a class of its own, which no sum of the others reaches.
CLASS = 1000.0
QUOTATION = 1 * CLASS
EXACT_TITLE = 2 * CLASS
PINNED = 100 * CLASS

_FEW_FORMS = 4  # for all evidence but the text's
_FEW_TERMS = 6  # in a longer query, the whole phrase is enough
_QUOTATION = 3  # required terms, which seldom stand in a row by chance
_PASSAGE = 9  # terms


def boost(length: int, links: int, pagerank: float) -> float:
    """A factor on a page's scores, from the bytes and links of its own content.

    BM25 is too hard on long pages, a table of contents holds many words and explains none, and links are a mild vote.
    """
    return float(_size(length) ** 0.03 * (1 + 200 * links / (length + 200)) ** -0.1 * pagerank**0.1)


def boost_for_a_sentence(length: int) -> float:
    """A further factor where the query is a sentence or a question: a long page holds its everyday words by chance."""
    return float(_size(length) ** -0.12)


def _size(length: int) -> float:
    """1 for a page of the usual length."""
    return (length + 200) / 3000


def complete(meaning: Meaning) -> Query:
    """Matches the pages that hold every required term, or the passage that the query was copied from."""
    held = [_held(term) for term in meaning.required] or [Words("symbols", (symbol,)) for symbol in meaning.symbols]
    if passage := _passage(meaning):
        return Bool(should=(Bool(tuple(held)), passage), must_not=_excluded(meaning))
    return Bool(must=tuple(held), must_not=_excluded(meaning)) if held else Best(())


def partial(meaning: Meaning) -> Query | None:
    """Matches the pages that hold enough to be shown, complete ones too. None if those are all."""
    loose = [term for term in meaning.required if not term.quoted]
    if not loose or (len(meaning.required) == 1 and not loose[0].fragments):
        return None
    is_quoting = len(loose) < len(meaning.required)
    return allowed(meaning, *(() if is_quoting else (any_of(loose),)))


def allowed(meaning: Meaning, *wanted: Query) -> Query:
    """Matches the pages that are `wanted`, hold the quoted phrases and lack what is excluded."""
    quoted = (_held(term) for term in meaning.required if term.quoted)
    return Bool(must=(*wanted, *quoted), must_not=_excluded(meaning))


def any_of(terms: Sequence[Term]) -> Query:
    some = [_held(term) for term in terms]
    for term in terms:
        if fragments := tuple(map(_held, term.fragments)):
            some.append(Bool(must=fragments) if term.needs_all_fragments else Bool(should=fragments))
    return Bool(should=tuple(some))


def coverage(meaning: Meaning) -> tuple[Query, ...]:
    """Clauses whose sum is the share of the query's rarity that a page holds, and 1 more if it is complete."""
    terms, rarity = meaning.required, meaning.rarity
    return Fixed(complete(meaning), 1), *(Fixed(_held(term), term.rarity / rarity) for term in terms)


def headline(meaning: Meaning) -> Query:
    """Matches the pages that have the words side by side in their title or a heading."""
    in_a_row = (Words(field, meaning.words) for field in ADJACENT)
    return Bool(should=(*in_a_row, *_as_a_whole_line(meaning)))


def evidence(meaning: Meaning, *, pairs: bool) -> tuple[Query, ...]:
    """Clauses whose sum, with `adjacency`, is a page's score."""
    found = [*_of_terms(meaning), *_of_fragments(meaning), *(_of_pairs(meaning) if pairs else ())]
    found += (Fixed(Words("symbols", (symbol,)), SYMBOL) for symbol in meaning.symbols)
    found.append(Fixed(Words("names", (names.verbatim(meaning.text),)), EXACT_TITLE))
    if meaning.terms:
        found += Fixed(_named("title", meaning.words), EXACT_TITLE), _of_names(meaning)
    if len(meaning.terms) > 1:
        found += (Words(field, meaning.words, weight) for field, weight in ADJACENT.items())
        for field, weight in ALL_IN.items():
            found.append(Fixed(Bool(tuple(_held(term, field) for term in meaning.required)), weight * meaning.rarity))
    return tuple(found)


def adjacency(meaning: Meaning) -> tuple[Query, ...]:
    """For the pages that have the words side by side."""
    if len(meaning.terms) < 2:
        return ()
    passage = _passage(meaning)
    worth = QUOTATION if passage or len(meaning.required) >= _QUOTATION else SIDE_BY_SIDE * meaning.rarity
    return (Fixed(Bool(should=(passage or Words("text", meaning.words), *_as_a_whole_line(meaning))), worth),)


def _forms(term: Term, field: TextField) -> Iterator[tuple[Phrase, float]]:
    return islice(term.forms.items(), None if field == "text" else _FEW_FORMS)


def _held(term: Term, field: TextField = "text") -> Query:
    """A form with the same stem counts only on pages in a language whose stemmer says so."""
    by_languages: dict[tuple[str, ...], list[Query]] = {}
    for form, _ in _forms(term, field):
        by_languages.setdefault(term.only_in.get(form, ()), []).append(Words(field, form))
    options = by_languages.pop((), [])
    for spoken, forms in by_languages.items():
        marks = tuple(Words("names", (names.written_in(language),)) for language in (*spoken, ""))
        options.append(Bool((Bool(should=tuple(forms)), Bool(should=marks))))
    return Bool(should=tuple(options))


def _passage(meaning: Meaning) -> Query | None:
    """A long query without its first and last terms, which a hasty selection cuts in two."""
    if len(meaning.terms) < _PASSAGE or any(term.quoted for term in meaning.terms):
        return None
    return Words("text", tuple(word for term in meaning.terms[1:-1] for word in term.words))


def _excluded(meaning: Meaning) -> tuple[Query, ...]:
    return tuple(map(_held, meaning.excluded))


def _named(kind: names.Kind, phrase: Phrase) -> Query:
    return Words("names", (names.name(kind, phrase),))


def _of_terms(meaning: Meaning) -> Iterator[Query]:
    required = meaning.required
    for term in required:
        yield from _in_fields(term, FIELDS)
        if len(required) > 1:
            yield Fixed(_named("defined", term.words), DEFINES_A_TERM * term.rarity)


def _of_fragments(meaning: Meaning) -> Iterator[Query]:
    for term in meaning.required:
        for fragment in term.fragments:
            yield from _in_fields(fragment, FRAGMENTS)
        if len(term.words) > 1 and not term.quoted:
            characters = filter(segmentation.is_han, term.words[:MAX_PIECES])
            yield from (Words("title", (character,), CHARACTER_IN_TITLE) for character in characters)


def _in_fields(term: Term, weights: Mapping[TextField, float]) -> Iterator[Query]:
    for field, weight in weights.items():
        forms: list[Query] = [Words(field, form, weight * worth) for form, worth in _forms(term, field)]
        if field == "text" and forms and len(first := next(iter(term.forms))) == 1:
            unquoted = Words("names", (names.unquoted(first[0]),))
            forms[:1] = Bool((forms[0],), must_not=(unquoted,)), Fixed(unquoted, weight * UNQUOTED * term.rarity)
        yield Best(tuple(forms), FURTHER_FORMS)


def _of_pairs(meaning: Meaning) -> Iterator[Query]:
    if 2 < len(meaning.terms) <= _FEW_TERMS:
        for one, other in pairwise(meaning.terms):
            if not (one.optional or other.optional):
                yield from (Words(field, one.words + other.words, weight) for field, weight in PAIRS.items())


def _wordings(meaning: Meaning) -> dict[Phrase, float]:
    """The query, and the same with one word in another form; each with its worth."""
    typed = [term.words for term in meaning.terms]
    wordings = {meaning.words: 1.0}
    for index, term in enumerate(meaning.terms if len(typed) <= _FEW_TERMS else ()):
        for form, worth in islice(term.forms.items(), _FEW_FORMS):
            wordings.setdefault(sum([*typed[:index], words(" ".join(form)), *typed[index + 1 :]], ()), worth)
    return wordings


def _as_a_whole_line(meaning: Meaning) -> list[Query]:
    return [_named(kind, phrase) for phrase in _wordings(meaning) for kind in ("title", "heading")]


def _of_names(meaning: Meaning) -> Query:
    """For a page whose title, or a heading or term, is one of the query's wordings, in any order."""
    wordings, rarity = _wordings(meaning), meaning.rarity
    kinds = (
        Best(tuple(Fixed(_named(kind, phrase), weight * worth * rarity) for phrase, worth in wordings.items()))
        for kind, weight in NAMED.items()
    )
    return Best(tuple(kinds), FURTHER_NAMES)
