"""The table `[search]` of `cala.toml`."""

from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from cala_core.search.query.request import LinkMode


class Promoted(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A result to put first."""

    url: str  # or a path
    title: str = ""  # in place of the page's
    text: str = ""  # in place of its snippet
    while_indexed: bool = False  # it is a page of the index, and goes when that does

    def __post_init__(self) -> None:
        if urlsplit(self.url).scheme not in ("", "http", "https"):
            raise ValueError(f"{self.url!r} is neither a path nor the address of a web page")

    @classmethod
    def of(cls, written: "str | Promoted") -> "Promoted":
        return cls(written) if isinstance(written, str) else written


class SearchSettings(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    synonyms: list[list[str]] = []  # each list means one thing
    pinned: dict[str, list[str | Promoted]] = {}  # words, and the results to put first for a query that has them
    child_links: dict[str, list[str]] = {}  # a page, and the pages to link under it; each a URL or a path
    editions: list[str] = []  # the versions or languages to show among copies, best first
    filters: list[str] = []  # the `fields` whose values are counted and offered
    links: LinkMode = "auto"
    links_shown: Annotated[int, Meta(ge=1, le=10)] = 6

    def __post_init__(self) -> None:
        for results in self.pinned.values():
            results[:] = map(Promoted.of, results)
