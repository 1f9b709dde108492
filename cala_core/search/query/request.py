"""What a visitor asks for."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import force_setattr

from cala_core.errors import CalaError

MAX_LIMIT = 100
MAX_OFFSET = 1000

# The links under a hit. "auto" is the page's children, and also its top links where a log study has learnt them.
LinkMode = Literal["auto", "children", "top", "both", "none"]


class BadRequest(CalaError):
    """A parameter is out of range or names something that is not in the index. The text of a query never is."""


class SearchRequest(Struct, frozen=True, kw_only=True):
    query: str = field(name="q", default="")
    offset: int = 0
    limit: int = 10
    site: str | None = None
    section: str | None = None  # a page's URL or a heading's key: only it and what lies below it
    subsite: str | None = None
    language: str | None = None
    url_class: str | None = field(name="class", default=None)
    links: LinkMode | None = None  # None leaves it to the settings
    correct: bool = True  # typos
    tree: bool = False  # also arrange the hits as a tree
    reader_languages: tuple[str, ...] = ()  # best first; chooses among copies and filters nothing

    def __post_init__(self) -> None:
        # Undecodable bytes in a command line arrive as lone surrogates, which JSON cannot hold.
        force_setattr(self, "query", self.query.encode(errors="replace").decode())
        if not 1 <= self.limit <= MAX_LIMIT:
            raise BadRequest(f"limit must be from 1 to {MAX_LIMIT}.")
        if not 0 <= self.offset <= MAX_OFFSET:
            raise BadRequest(f"offset must be from 0 to {MAX_OFFSET}.")
