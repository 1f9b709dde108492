"""Which words of a query are typos, and what was meant."""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import groupby

from msgspec import Struct

from cala_core.search.text import frequencies, languages
from cala_core.search.text.analysis import Phrase, words
from cala_core.search.text.lexicon import Lexicon

_WORD = re.compile(r"[^\W_]+")
_VOWELS = "aeiouyаеиоыэя"
_FAR_COMMONER = 30  # times as many pages
_MOST_CANDIDATES = 5

# How much likelier than any other slip of one letter.
_SWAP = 12.0
_SOUNDS_ALIKE = 6.0
_OMISSION = 4.0

# Zipf frequencies. The lists of a language hold its misspellings, which are rare beside the common word that was meant.
_COMMONEST_MISSPELLING = 3.0
_COMMONEST_SHORT_MISSPELLING = 2.3  # most short strings near a common word are words too: yurt, mote, tine
_SHORT = 5  # letters
_RAREST_MISSPELT = 3.7
_GAP = 2.0
_GAP_IF_SOUNDING_ALIKE = 1.2
_COMMONEST_MISTAKEN = 3.7  # a real word that may yet be a slip, where the site has the phrase: "tread safe"
_COMMONEST_DOUBTED = 4.5  # a word that gets a suggestion without such a phrase


class Correction(Struct, frozen=True):
    word: str
    is_certain: bool  # otherwise it is only to be suggested


class Speller:
    """`pages_with` counts the pages that have a phrase."""

    def __init__(self, lexicon: Lexicon, pages_with: Callable[[Phrase], int], function_words: Collection[str]) -> None:
        self._lexicon = lexicon
        self._pages_with = pages_with
        self._function_words = function_words

    def correction(self, word: str, before: Phrase, after: Phrase) -> Correction | None:
        """For a word that the sites lack, between these neighbours."""
        lexicon = self._lexicon
        near = sorted(lexicon.corrections(word), key=lambda other: -_slip(word, other) * lexicon.pages_with(other))
        if not near:
            return None
        neighbours = [() if {*side} <= {*self._function_words} else side for side in (before, after)]
        beside = {other: self._pages_beside(other, *neighbours) for other in near[:_MOST_CANDIDATES]}
        meant = max(beside, key=lambda other: _slip(word, other) * beside[other])
        zipf, language = max((frequencies.zipf_if_rare(name, word), name) for name in lexicon.widely_spoken)
        is_real = zipf > 0 and not _is_misspelling(word, meant, language)
        forms = [form for form, spoken in lexicon.variants(word).items() if is_real or self._is_a_form(form, spoken)]
        rival = max(map(lexicon.pages_with, forms), default=0)
        if (is_real and forms) or lexicon.pages_with(meant) <= _FAR_COMMONER * rival:
            return None
        if not is_real:
            return Correction(meant, is_certain=True)
        if beside[meant] or (zipf < _COMMONEST_DOUBTED and not any(neighbours)):
            return Correction(meant, is_certain=zipf < _COMMONEST_MISTAKEN and beside[meant] > 0)
        return None

    def is_a_word(self, word: str) -> bool:
        return any(frequencies.zipf_if_rare(name, word) for name in self._lexicon.widely_spoken)

    def _is_a_form(self, form: str, spoken: Collection[str]) -> bool:
        """By chance, `calender` has the same stem as the English `calendar` in Portuguese."""
        main = self._lexicon.spoken[0]
        return main in spoken or any(frequencies.zipf(name, form) > frequencies.zipf(main, form) + 1 for name in spoken)

    def _pages_beside(self, word: str, before: Phrase, after: Phrase) -> int:
        return sum(self._pages_with(pair) for pair in ((*before, word), (word, *after)) if len(pair) > 1)


def _slip(typed: str, meant: str) -> float:
    if sorted(typed) == sorted(meant):
        return _SWAP
    if _consonants(typed) == _consonants(meant):
        return _SOUNDS_ALIKE
    return _OMISSION if len(typed) < len(meant) else 1.0


def _consonants(word: str) -> str:
    """The same for `seperate` and `separate`, and for `adress` and `address`."""
    return "".join(letter for letter, _ in groupby("*" if letter in _VOWELS else letter for letter in word))


def _is_misspelling(word: str, meant: str, language: str) -> bool:
    own, other = frequencies.zipf_if_rare(language, word), frequencies.zipf(language, meant)
    commonest = _COMMONEST_SHORT_MISSPELLING if len(word) <= _SHORT else _COMMONEST_MISSPELLING
    gap = _GAP_IF_SOUNDING_ALIKE if _consonants(word) == _consonants(meant) else _GAP
    return own < commonest and other >= max(own + gap, _RAREST_MISSPELT) and not _is_inflected(word, meant, language)


def _is_inflected(word: str, meant: str, language: str) -> bool:
    """`resits` is a form of the commoner `resit`, and `resist` does not account for that ending."""
    [stem] = languages.stems(language, [word])
    is_commoner = frequencies.zipf_if_rare(language, stem) > frequencies.zipf_if_rare(language, word)
    return is_commoner and word.startswith(stem) and stem != meant and not meant.endswith(word[-1])


def as_written(corrected: str, typed: str, spellings: Iterable[str]) -> str:
    """Corrections come from the index, without accents. Give them back those that `spellings` show."""
    known = {words(word): word.lower() for spelling in spellings for word in _WORD.findall(spelling)}
    kept = set(_WORD.findall(typed))
    return _WORD.sub(lambda match: match[0] if match[0] in kept else known.get(words(match[0]), match[0]), corrected)
