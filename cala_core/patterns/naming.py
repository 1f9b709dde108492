"""A name for each class, suggested by its pattern's own words."""

import re
from collections.abc import Collection, Iterator
from itertools import count
from urllib.parse import unquote

from cala_core.patterns.parameters import SEARCH_KEY
from cala_core.patterns.shapes import stem_and_extension
from cala_core.patterns.syntax import parts

_WORD = re.compile(r"[^\W_]+")
_WILDCARD = re.compile(r"\{\w+\}")
_SAYS_NOTHING = {"index", "default", "id", "title"}


def suggest_name(pattern: str, taken: Collection[str]) -> str:
    """The shortest telling name that is not `taken`."""
    return next(name for name in _candidates(pattern) if name not in taken)


def _candidates(pattern: str) -> Iterator[str]:
    segments, conditions = parts(pattern)
    extension = stem_and_extension(segments[-1])[1] if segments else ""
    words = [_words(stem_and_extension(segment)[0]) for segment in segments] + list(map(_condition_words, conditions))
    if extension in (".pdf", ".txt", ".xml", ".zip", ".png", ".jpg", ".svg"):
        words.append(extension[1:])
    words = [word for word in words if word and word not in _SAYS_NOTHING]
    words = words or ["home" if not segments and not conditions else "item" if "{number}" in pattern else "page"]

    yield words[-1]
    if not conditions and "{" in pattern:
        yield f"{words[-1]}-item" if "{" in segments[-1] else f"{words[-1]}-list"
    elif not conditions:
        yield f"{words[-1]}-list"
    yield "-".join(words[-2:])
    yield from (f"{words[-1]}-{number}" for number in count(2))


def _condition_words(condition: str) -> str:
    key, _, value = condition.partition("=")
    return _words(value) or ("search" if SEARCH_KEY.fullmatch(key) else _words(key))


def _words(template: str) -> str:
    return "-".join(_WORD.findall(unquote(_WILDCARD.sub(" ", template)).lower()))
