"""Compounds, in the languages that write them as one word. They are found in the vocabulary when a query arrives."""

from itertools import islice

from cala_core.search.text import frequencies, languages
from cala_core.search.text.lexicon import Lexicon

_COMPOUNDING = frozenset(("de", "nl", "sv", "da", "no", "nb", "nn", "fi", "is", "et", "hu", "af"))
_LINKS = ("", "s", "n", "e", "en", "es")  # Arbeit-s-amt
_SHORTEST_PART = 3
_SHORTEST_STEM = 5
# Zipf frequencies: commoner words are found within others by chance. `Zeit` and `Platz` are parts; `Tag` may be none.
_COMMONEST_PART, _COMMONEST_SHORTEST_PART = 6.0, 5.3
_NO_ACCIDENT = 5  # letters: so long a part, beside so long a rest, is not there by chance
_LONGEST_COMPOUND = 40
_MOST_COMPOUNDS = 16


def containing(word: str, lexicon: Lexicon) -> list[str]:
    """The sites' words of which this is a part, the commonest first: `personalausweises` for `ausweis`."""
    language = _language(lexicon)
    if not language or len(word) < _SHORTEST_PART or not word.isalpha():
        return []
    if frequencies.zipf(language, word) > (_COMMONEST_PART if len(word) > _SHORTEST_PART else _COMMONEST_SHORTEST_PART):
        return []
    [stem] = languages.stems(language, [word])
    part = stem if len(stem) >= _SHORTEST_STEM and word.startswith(stem) else word

    def is_compound(other: str) -> bool:
        before, _, after = other.partition(part)
        if len(part) >= _NO_ACCIDENT and max(len(before), len(after)) >= _NO_ACCIDENT:
            return True
        if before and not _is_modifier(before, language, lexicon):
            return False
        if languages.stems(language, [part + after]) == [stem]:
            return bool(before)
        return any(after.startswith(link) and _is_word(after[len(link) :], language, lexicon) for link in _LINKS)

    return list(islice(filter(is_compound, lexicon.containing(part)), _MOST_COMPOUNDS))


def parts(word: str, lexicon: Lexicon) -> tuple[str, ...]:
    """The two commonest words that it can be made of, if any: `arbeit` and `amt` for `arbeitsamt`."""
    language = _language(lexicon)
    if not language or len(word) > _LONGEST_COMPOUND:
        return ()
    if language != lexicon.spoken[0] and frequencies.zipf(lexicon.spoken[0], word):  # "wardrobe" on an English site
        return ()
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    halves = ((word[:at], word[at:]) for at in cuts if _is_word(word[at:], language, lexicon))
    pairs = dict.fromkeys((first.removesuffix(link), second) for first, second in halves for link in _LINKS)
    likely = (pair for pair in pairs if _is_word(pair[0], language, lexicon))
    return max(likely, key=lambda pair: sum(frequencies.zipf(language, part) for part in pair), default=())


def written_in(lexicon: Lexicon) -> tuple[str, ...]:
    """Those of the sites' languages that have such compounds."""
    return tuple(language for language in lexicon.spoken if language in _COMPOUNDING)


def _language(lexicon: Lexicon) -> str:
    return next(iter(written_in(lexicon)), "")


def _is_modifier(text: str, language: str, lexicon: Lexicon) -> bool:
    """It may be a compound itself, and may have lost a vowel, as `Schule` has in `Schulbus`."""
    stems = (*(text.removesuffix(link) for link in _LINKS), text + "e", text + "a")
    return any(_is_word(stem, language, lexicon) or parts(stem, lexicon) for stem in dict.fromkeys(stems))


def _is_word(text: str, language: str, lexicon: Lexicon) -> bool:
    if len(text) < _SHORTEST_PART or text in languages.function_words_of(language):
        return False
    return bool(frequencies.zipf(language, text) or (len(text) > _SHORTEST_PART and lexicon.pages_with(text)))
