"""A name for each class, suggested by the words of its pattern or its template."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, count
from urllib.parse import unquote

from cala_core.patterns.layouts import is_name
from cala_core.patterns.parameters import SEARCH_KEY
from cala_core.patterns.shapes import stem_and_extension
from cala_core.patterns.siblings import VERB
from cala_core.patterns.syntax import parts

_WORD = re.compile(r"[^\W_]+")
_WILDCARD = re.compile(r"\{\w+\}")
_DATED = re.compile(r"/(?:\{number\}/\{number\}|\{date\})(?:/\{number\})?(/\{slug\})?")
_PAGE_TYPES = ("", ".html", ".htm", ".xhtml", ".php", ".asp", ".aspx", ".jsp", ".cgi")
_SAY_NOTHING = ("", "default", "id", "title")
_KIND = re.compile(r"article|author|brand|category|collection|course|event|job|news|person|post|product|project|tag")


def suggest_name(pattern: str, taken: Collection[str], template: str = "") -> str:
    """The shortest telling name that is not `taken`. Visitors see it, so most names of templates won't do."""
    candidates = _candidates(f"/{template}/{{slug}}" if _KIND.fullmatch(template) else pattern)
    return next(name for name in candidates if name not in taken)


def template_name(own_parts: Collection[str], taken: Collection[str]) -> str:
    """From what only its pages have: `post` for `.single-post` and `.post-meta`, or else the shortest class or id."""
    names = sorted(filter(None, map(_words, filter(is_name, own_parts))), key=lambda name: (len(name), name))
    kinds = Counter(word for name in names for word in name.split("-") if _KIND.fullmatch(word))
    numbered = (f"template-{number}" for number in count(2))
    return next(name for name in chain(dict(kinds.most_common()), names, numbered) if name not in taken)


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
