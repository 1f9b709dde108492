"""What an audit finds. Encoded by msgspec, `Audit` is the JSON of `cala audit --json`."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypeVar

from msgspec import Struct

Visits = Mapping[str, int]  # page views by URL


class Finding(Struct, kw_only=True):
    url: str
    visits: int | None = None  # of the pages that it concerns; None until a log has been studied

    @property
    def size(self) -> int:
        """How many pages it concerns."""
        return 1


class LinkFinding(Finding, kw_only=True):
    """`url` is as the links have it."""

    text: str  # of one of the links
    redirects: list[str]  # each URL that it sends the visitor on to
    fault: str  # why no page is at its end, such as "not found"; empty if one is
    sources: list[str]  # pages that have the link: the most visited, if there are many
    source_count: int

    @property
    def size(self) -> int:
        return self.source_count


class Orphan(Finding, kw_only=True):
    title: str


class PageSet(Finding, kw_only=True):
    title: str
    urls: list[str]

    @property
    def size(self) -> int:
        return len(self.urls)


class DeepPages(PageSet, kw_only=True):
    """`url` and `title` are those of their parent."""

    fewest_clicks: int
    most_clicks: int


class Overloaded(Finding, kw_only=True):
    title: str
    children: int

    @property
    def size(self) -> int:
        return self.children


class TrailConflict(PageSet, kw_only=True):
    """`url` and `title` are those of the parent that their trails show."""

    menu_parent: str
    menu_title: str


class Change(Finding, kw_only=True):
    change: Literal["added", "removed", "moved"]
    time: str  # ISO 8601, in UTC
    title: str = ""  # empty if the page is no more
    old_parent: str | None = None
    new_parent: str | None = None
    redirects_to: str | None = None  # where a removed page's address leads now


class Audit(Struct, kw_only=True):
    sites: list[str] = []
    notes: list[str] = []  # on what could not be checked
    broken_links: list[LinkFinding] = []
    redirect_chains: list[LinkFinding] = []
    orphans: list[Orphan] = []
    duplicate_titles: list[PageSet] = []
    trail_conflicts: list[TrailConflict] = []
    deep_pages: list[DeepPages] = []
    overloaded_pages: list[Overloaded] = []
    changes: list[Change] = []

    @classmethod
    def of_all(cls, audits: list["Audit"]) -> "Audit":
        """One site's findings after another's."""
        return cls(
            **{name: [each for audit in audits for each in getattr(audit, name)] for name in cls.__struct_fields__}
        )


F = TypeVar("F", bound=Finding)


def visits_to(urls: Iterable[str], visits: Visits | None) -> int | None:
    return None if visits is None else sum(visits.get(url, 0) for url in urls)


def most_visited_first(urls: Iterable[str], visits: Visits | None) -> list[str]:
    return sorted(urls, key=lambda url: -visits.get(url, 0)) if visits else list(urls)


def weightiest_first(findings: Iterable[F]) -> list[F]:
    return sorted(findings, key=lambda finding: (-(finding.visits or 0), -finding.size))
