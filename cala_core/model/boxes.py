"""The elements that divide a page, each as the lines of `Page.text` that it holds."""

import re
from enum import IntEnum
from functools import lru_cache

from msgspec import Struct, msgpack


class Kind(IntEnum):
    """What an element's tag, role, classes and id say about it."""

    PLAIN = 0
    MAIN = 1  # the page's content
    BESIDE = 2  # part of the template if it stands beside the content, and a notice or a caption within it
    TEMPLATE = 3  # wherever it stands
    UNQUOTED = 4  # found, yet never shown in a snippet


class Box(Struct, array_like=True, gc=False):
    start: int
    end: int  # the line after its last
    kind: Kind = Kind.PLAIN

    @property
    def lines(self) -> range:
        return range(self.start, self.end)

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end


_NAMES = {
    Kind.UNQUOTED: r"^cala-unquoted/",
    Kind.MAIN: r"^(?:main|article)/|/main/",
    Kind.TEMPLATE: (
        r"^(?:cala-link|button|dialog|label)/|(?<![-\w])(?:site|page)?[-_]?footer|side-?bar|breadcrumb|pop-?up"
        r"|consent|gdpr|cookies?[-_]?(?:ba[rn]|law|no|pol)|shar(?:e(?!d)|ing)|social|newsletter|subscribe|signup"
        r"|feedback|related|\b(?:respond|comments?|nav|navbar|pager)\b"
    ),
    Kind.BESIDE: r"^(?:aside|form)/|complementary|header|masthead|footer|banner|promo|cookie|dialog|modal|menu|nav",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _NAMES.items()}


@lru_cache(maxsize=1 << 14)
def kind_of(names: str) -> Kind:
    """`names` are an element's tag, role, classes and id, as in "div/alert/box wide top"."""
    names = names.lower()
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(names)), Kind.PLAIN)


unpack_boxes = msgpack.Decoder(list[Box]).decode
