"""How common a word is in its language at large, on the Zipf scale: 3 is once in a million words, 6 once in a thousand.

The lists are read on first use. They come from real text, so they hold frequent misspellings too.
"""

import unicodedata
from bisect import bisect_right
from functools import cache, lru_cache
from itertools import accumulate

from cala_core.search.text.analysis import encode, fold

_LISTED_AS = {"no": "nb", "nn": "nb", "sr": "sh", "hr": "sh", "bs": "sh", "tl": "fil"}


def zipf(language: str, word: str) -> float:
    """Of a folded word; 0 for one that is rarer than 3."""
    return _common_words(language).get(word, 0.0)


@lru_cache(maxsize=4096)
def zipf_if_rare(language: str, word: str) -> float:
    """The same down to 1, where the language has so long a list. This takes a thousand times as long."""
    if common := zipf(language, word):
        return common
    text, starts = _all_words(language)
    at = text.find(b" %b " % encode(word))
    return _of_band(bisect_right(starts, at) - 1) if at >= 0 else 0.0


def is_listed(language: str) -> bool:
    return bool(_common_words(language))


@cache
def as_written(language: str) -> dict[str, float]:
    """The common words, not folded."""
    return {word: _of_band(number) for number, band in enumerate(_bands(language, "small")) for word in band}


@cache
def _common_words(language: str) -> dict[str, float]:
    bands = reversed(list(enumerate(_bands(language, "small"))))  # of two that fold alike, the commoner counts
    return {word: _of_band(number) for number, band in bands for word in _folded(band).decode().split()}


@cache
def _all_words(language: str) -> tuple[bytes, list[int]]:
    """As one text, with where each band starts: a dictionary would take twenty times the memory in each process."""
    bands = [b" %b " % _folded(band) for band in _bands(language, "large")]
    return b"".join(bands), list(accumulate(map(len, bands), initial=0))


def _bands(language: str, size: str) -> list[list[str]]:
    import wordfreq  # a query of one word that the site has does without it

    file = wordfreq.available_languages(size).get(_LISTED_AS.get(language, language))
    return wordfreq.read_cBpack(file) if file else []


def _of_band(number: int) -> float:
    return 9 - number / 100


def _folded(band: list[str]) -> bytes:
    return fold(encode(" ".join(filter(_is_a_word, band))))


def _is_a_word(entry: str) -> bool:
    """To `isalpha`, the vowel signs of Indian scripts are no letters."""
    return entry.isalpha() or all(unicodedata.category(character)[0] in "LM" for character in entry)
