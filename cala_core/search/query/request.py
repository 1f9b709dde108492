"""What a visitor asks for."""

from datetime import date
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import force_setattr

from cala_core.errors import CalaError

MAX_LIMIT = 100
MAX_OFFSET = 1000
MAX_FIELDS = 20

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
    kind: str | None = None
    after: date | None = None  # only pages of this day or later
    before: date | None = None  # only pages of this day or earlier
    fields: dict[str, str] = {}  # only pages with each of these values
    sort: Literal["relevance", "date"] = "relevance"
    links: LinkMode | None = None  # None leaves it to the settings
    correct: bool = True  # typos
    tree: bool = False  # also arrange the hits as a tree
    reader_languages: tuple[str, ...] = ()  # best first; chooses among copies and filters nothing

    def __post_init__(self) -> None:
        # Undecodable bytes in a command line arrive as lone surrogates, which JSON cannot hold.
        force_setattr(self, "query", self.query.encode(errors="replace").decode())
        force_setattr(self, "after", _day("after", self.after))
        force_setattr(self, "before", _day("before", self.before))
        if self.sort not in ("relevance", "date"):
            raise BadRequest("sort must be relevance or date.")
        if len(self.fields) > MAX_FIELDS:
            raise BadRequest(f"A search can be narrowed by {MAX_FIELDS} fields at most.")
        if not 1 <= self.limit <= MAX_LIMIT:
            raise BadRequest(f"limit must be from 1 to {MAX_LIMIT}.")
        if not 0 <= self.offset <= MAX_OFFSET:
            raise BadRequest(f"offset must be from 0 to {MAX_OFFSET}.")

    @property
    def is_narrowed(self) -> bool:
        """By more than a site or a language."""
        return any((self.section, self.url_class, self.kind, self.after, self.before, self.fields, self.sort == "date"))

    @property
    def is_listing(self) -> bool:
        """Without words, it asks for every page that its filters leave."""
        return not self.query.strip() and self.is_narrowed


def _day(name: str, given: date | str | None) -> date | None:
    try:
        return date.fromisoformat(given) if isinstance(given, str) else given
    except ValueError as error:
        raise BadRequest(f"{name} must be a day, such as 2030-05-31.") from error
