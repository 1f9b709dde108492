"""Whole titles, headings and terms as single words, so that a query that equals one can be told from a mention."""

import re
from collections.abc import Iterable
from typing import Literal

from cala_core.search.analysis import encode, fold

Kind = Literal["title", "heading", "term", "label"]

_NUMBERING = re.compile(rb"\n(?:[A-Z][a-z]+ (?:\d+|[A-Z]+)\.|(?:\d+|[A-Z](?=\.\d))(?:\.\d+)*\.?)(?: |\xc2\xa0)+")
# What follows a name: its parameters, or a dash or colon and then a description.
_SEQUEL = re.compile(rb"(?:\(| \[| \xe2\x80[\x93\x94] | --? |: )[^\n]*")


def name(kind: Kind, words: Iterable[str]) -> str:
    return f"{kind}:{'_'.join(words)}"


def verbatim(title: str) -> str:
    """Keeps the punctuation and accents that tell `C++` from `C#`."""
    return "verbatim:" + "_".join(title.casefold().split())


def short_forms(lines: bytes) -> bytes:
    """Each line without its numbering and sequel, folded: `9.2. abs(x)` gives `abs`."""
    return fold(_SEQUEL.sub(b"", _NUMBERING.sub(b"\n", b"\n" + lines))[1:], lines=True)


def names(kind: Kind, folded_lines: bytes) -> bytes:
    """`name` for each of many lines at once."""
    prefix = encode(name(kind, ()))
    return prefix + (b" " + prefix).join(map(b"_".join, map(bytes.split, folded_lines.split(b"\n"))))
