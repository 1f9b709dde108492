"""The acronyms that a title may be known by."""

import re

from cala_core.search.text.analysis import Phrase, words

LENGTHS = range(2, 7)

_CAPITALISED = r"[A-ZÀ-ÞА-Я][^\W\d_]+"
_NAME = re.compile(rf"{_CAPITALISED}(?:(?: (?:[a-z]{{1,3}}|&))*[ -]{_CAPITALISED})+")
_SEQUEL = re.compile(r" [-–—|(]|[:,]")
_MINOR = 3  # letters at most: "of" and "and" may or may not give theirs


def of_title(title: str) -> dict[str, Phrase]:
    """Each with the words that it stands for. "Make a Freedom of Information request" has `foi` among its own."""
    whole = words(_SEQUEL.split(title, 1)[0])
    names = [whole, *(words(name) for name in _NAME.findall(title, 1)), *map(words, _NAME.findall(title))]
    # A name often leads a title: "Freedom of information requests".
    leading = [whole[:length] for length in range(3, min(len(whole), LENGTHS.stop))]
    return {acronym: phrase for phrase in (*leading, *names) for acronym in of_phrase(phrase)}


def of_phrase(phrase: Phrase) -> list[str]:
    if len(phrase) < LENGTHS.start or min(len(phrase[0]), len(phrase[-1])) < _MINOR:
        return []
    major = [phrase[0], *(word for word in phrase[1:-1] if len(word) > _MINOR), phrase[-1]]
    found = dict.fromkeys("".join(word[0] for word in chosen) for chosen in (phrase, major))
    return [acronym for acronym in found if len(acronym) in LENGTHS and acronym.isalpha()]
