"""A name for each class, suggested by its pattern's own words."""

import re
from collections.abc import Collection, Iterator
from itertools import count
from urllib.parse import unquote

from cala_core.patterns.parameters import SEARCH_KEY
from cala_core.patterns.shapes import stem_and_extension
from cala_core.patterns.siblings import VERB
from cala_core.patterns.syntax import parts

_WORD = re.compile(r"[^\W_]+")
_WILDCARD = re.compile(r"\{\w+\}")
_DATED = re.compile(r"/(?:\{number\}/\{number\}|\{date\})(?:/\{number\})?(/\{slug\})?")
_PAGE_TYPES = ("", ".html", ".htm", ".xhtml", ".php", ".asp", ".aspx", ".jsp", ".cgi")
_SAY_NOTHING = ("", "default", "id", "title")


def suggest_name(pattern: str, taken: Collection[str]) -> str:
    """The shortest telling name that is not `taken`."""
    return next(name for name in _candidates(pattern) if name not in taken)


def _candidates(pattern: str) -> Iterator[str]:
    segments, conditions = parts(pattern)
    last, extension = stem_and_extension(segments.pop() if segments else "")
    # A script that routes by its query says nothing of the page.
    words = [*map(_words, segments), "" if conditions and extension else _words(last)]
    words += [] if extension.lower() in _PAGE_TYPES else [_words(extension)]
    words += map(_condition_words, conditions)
    words = [word for word in words if word not in _SAY_NOTHING] or [_by_shape(pattern)]

    yield "-".join(words[-2:]) if VERB.fullmatch(words[-1]) and not conditions else words[-1]
    if last and "{" not in last and not conditions:
        yield f"{words[-1]}-list"
    yield "-".join(words[-2:])
    yield from (f"{words[-1]}-{number}" for number in count(2))


def _by_shape(pattern: str) -> str:
    if dated := _DATED.search(pattern):
        return "post" if dated[1] else "archive"
    if pattern == "/":
        return "home"
    if "{title}" in pattern:
        return "article"
    return "item" if "{number}" in pattern and "?" not in pattern else "page"


def _condition_words(condition: str) -> str:
    key, _, value = condition.partition("=")
    return _words(value) or ("search" if SEARCH_KEY.fullmatch(key) else _words(key).removesuffix("-id"))


def _words(template: str) -> str:
    return "-".join(_WORD.findall(unquote(_WILDCARD.sub(" ", template)).lower()))
