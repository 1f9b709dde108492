"""What searching needs from a back end: an engine that matches and counts, and a store of opaque records."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.search.query.clauses import Query, Within
from cala_core.search.semantic import Model

MOST_VALUES = 10_000  # of one keyword in one count: engines want a limit, and sites stay far below this one


class SiteInfo(Struct, frozen=True, kw_only=True):
    key: str
    home: str
    title: str
    origins: tuple[str, ...]
    private: bool  # it was fetched with credentials
    pages: int  # that can be found
    languages: tuple[str, ...]  # of its pages: as declared, or else as detected
    written_in: tuple[str, ...]  # the languages to stem in, the commonest first
    subsites: dict[str, str]  # key and title
    classes: dict[str, str]  # key and name
    most_copies: int  # of any one page
    sections: tuple[int, ...]  # the ids of the topmost
    top_pages: dict[str, list[int]]  # of each sub-site, by PageRank
    format: int = 1  # that it was published in
    model: Model | None = None  # that embedded its pages
    kinds: tuple[str, ...] = ()
    years: tuple[int, ...] = ()  # that its pages are dated in
    hang_elsewhere: tuple[int, ...] = ()  # the ids of the roots that name a parent in another site
    is_weighted: bool = False  # the owner has given some of its pages a weight


class Match(Struct, frozen=True, gc=False):
    site: str
    id: int
    score: float


class MatchCounts(Struct):
    pages: int
    originals: int  # distinct pairs of site and `original`, if asked for
    values: dict[str, dict[str, int]]  # every value that a match has
    ranges: list[int]


class Superseded(CalaError):
    """What a snapshot reads has gone, because a newer one has been published. Start again with that."""


class Damaged(CalaError):
    def __init__(self, where: str) -> None:
        super().__init__(f"The index is damaged ({where}); rebuild it with `cala publish`.")


class Snapshot(Protocol):
    """Every site as it was at one moment; it answers for that moment or raises `Superseded`. Shared by threads."""

    @property
    def sites(self) -> Mapping[str, SiteInfo]: ...

    def verify(self) -> None:
        """Raise `Damaged` if what is stored is not what was written. This may read all of it."""

    def top(self, query: Query, limit: int) -> list[Match]:
        """The best matches over all sites, best first; equal scores in the same order whatever the limit."""

    def latest(self, query: Query, limit: int) -> list[Match]:
        """The matches with the greatest "date_key", which is their score. Sites in format 1 have none."""

    def nearest(self, site: str, vector: Sequence[float], limit: int) -> list[int] | None:
        """The ids of the pages with the most similar `IndexedPage.vector`. None if the engine does not index those."""

    def count(
        self, query: Query, keywords: Sequence[str] = (), ranges: Sequence[Within] = (), originals: bool = False
    ) -> MatchCounts:
        """Count the matches exactly: in all, by each of `keywords`, and in each of `ranges` (disjoint, of one field).

        With `originals`, the copies of a page count once in each value and range.
        """

    def words(self, site: str, prefix: str) -> Mapping[str, int]:
        """The words of the field "text" that begin with `prefix` (never empty), and how many pages hold each."""

    def records(self, site: str, table: str, keys: Sequence[str]) -> Mapping[str, bytes]:
        """Those of `keys` that exist."""

    def scan(self, site: str, table: str) -> Iterator[bytes]:
        """Every record of a table, in any order."""

    def learnt_links(self, site: str, urls: Sequence[str]) -> Mapping[str, Sequence[str]]:
        """What `Backend.set_learnt_links` stored for those of `urls` that have any."""
