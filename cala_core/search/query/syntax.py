"""A query as typed: words, "quoted phrases" and -exclusions. Any text is a query."""

import re

from msgspec import Struct

MAX_LENGTH = 1000  # characters; what follows is not read
MAX_PIECES = 32

_PIECE = re.compile(r'(-)?(?:["“„«]([^"“”«»]*)["”“»]|(\S+))')
_SHORT_OPTION = re.compile(r"[A-Za-z](?![\w-])")


class QueryPart(Struct, frozen=True):
    text: str  # without its quotes and minus sign
    start: int  # of `text` in the query
    quoted: bool
    negated: bool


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
