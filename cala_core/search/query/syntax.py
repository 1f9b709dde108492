"""A query as typed: words, "quoted phrases" and -exclusions. Any text is a query."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cala_core.search.text import segmentation

MAX_LENGTH = 1000  # characters; what follows is not read
MAX_PIECES = 32

_PIECE = re.compile(r'(-)?(?:["“„«]([^"“”«»]*)["”“»]|(\S+))')
_SHORT_OPTION = re.compile(r"[A-Za-z](?![\w-])")
_JOINT = re.compile(r"(?<=\w{3})[./-](?=[^\W\d]\w\w)")
_ELIDED = re.compile(r"(?:[cdjlmnst]|qu|un|\w{1,2}ll)['’](?=[aeiouhàâéèêîô]\w)", re.IGNORECASE)  # l'école, dell'anno
_CONTRACTED = re.compile(r"(?<=\w)['’](?:s|d|m|ll|re|ve)\W*$", re.IGNORECASE)  # Father's, we've


class QueryPart(Struct, frozen=True):
    text: str  # without its quotes and minus sign
    start: int  # of `text` in the query
    quoted: bool = False
    negated: bool = False
    is_minor: bool = False  # known to be a function word by where it stands


def pieces(query: str) -> list[QueryPart]:
    found = []
    for match in _PIECE.finditer(query[:MAX_LENGTH]):
        minus, phrase, word = match.groups()
        if phrase is not None:
            found.append(QueryPart(phrase, match.start(2), quoted=True, negated=bool(minus)))
        elif minus and word[0].isalpha() and not _SHORT_OPTION.match(word):  # not `--no-gui`, `-1` or `->` either
            found.append(QueryPart(word, match.start(3), quoted=False, negated=True))
        else:
            found.append(QueryPart(match[0], match.start(), quoted=False, negated=False))
    return found[:MAX_PIECES]


def subdivided(piece: QueryPart, spoken: Sequence[str]) -> Iterator[QueryPart]:
    """`str.split` and `user-defined` are two terms, which score more side by side. `e-mail` and `3.11` are one."""
    if segmentation.is_ideographic(piece.text):
        for at, word, is_minor in segmentation.segments(piece.text, spoken):
            yield QueryPart(word, piece.start + at, is_minor=is_minor)
        return
    start = piece.start
    for text in _JOINT.split(piece.text):
        yield from _without_clitic(QueryPart(text, start))
        start += len(text) + 1


def _without_clitic(piece: QueryPart) -> Iterator[QueryPart]:
    text, start = piece.text, piece.start
    if elided := _ELIDED.match(text):
        yield QueryPart(elided[0], start, is_minor=True)
        text, start = text[elided.end() :], start + elided.end()
    ending = _CONTRACTED.search(text)
    yield QueryPart(text[: ending.start()] if ending else text, start)
    if ending:
        yield QueryPart(ending[0], start + ending.start(), is_minor=True)
