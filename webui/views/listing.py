"""Results arranged as a page shows them."""

from collections.abc import Sequence
from math import ceil
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from cala_core.search.query.request import MAX_OFFSET
from cala_core.search.results import Branch, Count, Crumb, Hit, Placement, Results
from cala_core.study.failures import outcome_of

T = TypeVar("T")

PAGE_SIZE = 10
LAST_PAGE = MAX_OFFSET // PAGE_SIZE + 1

_MOST_YEARS = 6
_LEAST_DATED = 0.15  # of the results
_PLAIN_FIELDS = ("place", "brand", "code", "author")  # their values speak for themselves


class ResultRow(Struct):
    """A hit, or siblings gathered under their parent, which may itself be a hit."""

    hit: Hit | None
    trail: list[Crumb]  # down to the parent, if there are `members`
    members: list[Hit]


class Fork(Struct):
    """A line of the tree view: a hit, or a run of ancestors that are no hits and lead only to each other."""

    steps: list[Crumb]
    hit: Hit | None
    children: list["Fork"]


class Pager(Struct):
    current: int
    last: int

    @classmethod
    def within(cls, wanted: int, last: int) -> "Pager":
        """A list that has shrunk shows its last page."""
        return cls(max(1, min(wanted, last)), last)

    def of(self, items: Sequence[T], size: int) -> Sequence[T]:
        """Those on the current page."""
        return items[(self.current - 1) * size : self.current * size]

    @property
    def numbers(self) -> range:
        """Up to five, around the current one."""
        first = max(1, min(self.current - 2, self.last - 4))
        return range(first, min(first + 4, self.last) + 1)


class Listing(Struct):
    results: Results
    links: str  # the kind under each hit, if the settings didn't choose it
    filters: dict[str, str]  # the parameters that narrow it
    starts: list[Placement] | None = None  # to browse, while nothing is asked for
    is_counted: bool = False

    @property
    def counted_as(self) -> dict[str, str]:
        """A search counts for the site of its best hit."""
        site = next((hit.site for hit in self.results.hits), self.filters.get("site", ""))
        return {"q": self.results.query, "site": site, "outcome": outcome_of(self.results)}

    @property
    def rows(self) -> list[ResultRow]:
        hits = self.results.hits
        rows = {position: ResultRow(hit, hit.ancestors, []) for position, hit in enumerate(hits)}
        for group in self.results.groups:
            # The best hit stands first, so not below its parent.
            positions = [position for position in group.hits if position or hits[0].url == group.parent.url]
            members = [hits[position] for position in positions]
            parent = members.pop(0) if members[0].url == group.parent.url else None
            for position in positions:
                rows.pop(position, None)
            rows[min(positions)] = ResultRow(
                parent and _without_links_to(members, parent), members[0].ancestors, members
            )
        return [rows[position] for position in sorted(rows)]

    @property
    def forks(self) -> list[Fork]:
        return [self._fork(branch) for branch in self.results.tree]

    @property
    def pager(self) -> Pager:
        results = self.results
        return Pager(results.offset // PAGE_SIZE + 1, min(ceil(results.total / PAGE_SIZE), LAST_PAGE))

    @property
    def kinds(self) -> list[Count]:
        """Those to narrow to, unless they would only repeat the sections."""
        facets, total = self.results.facets, self.results.total
        steps = {(section.title.casefold(), section.count) for section in facets.sections}
        steps |= {(step.title.casefold(), total) for step in self.results.section}
        is_new = any((kind.title.casefold(), kind.count) not in steps for kind in facets.kinds)
        return facets.kinds if is_new or "kind" in self.filters else []

    @property
    def years(self) -> list[Count]:
        """None where few of the results are dated: sorting or narrowing by date would lead away from the rest."""
        years = self.results.facets.years
        is_dated = sum(year.count for year in years) >= _LEAST_DATED * self.results.total
        return years[:_MOST_YEARS] if is_dated else []

    def kind_of(self, hit: Hit) -> str:
        """Not where its trail says it or most results share it, unless the owner has named it."""
        said = {step.title.casefold() for step in hit.ancestors}
        said |= {kind.title.casefold() for kind in self.results.facets.kinds if 2 * kind.count > self.results.total}
        is_told = hit.kind != hit.url_class and (hit.kind or "").casefold() in said
        return "" if is_told or hit.kind == hit.file_type else hit.kind or ""

    @staticmethod
    def values_of(hit: Hit) -> list[tuple[str, str]]:
        """Its `fields` other than the price, each with its name where it needs one. Shoppers need no SKU."""
        left_out = ("price", "currency", "code") if "price" in hit.fields else ("currency",)
        return [
            ("" if name in _PLAIN_FIELDS else name, value if isinstance(value, str) else ", ".join(value))
            for name, value in hit.fields.items()
            if name not in left_out
        ]

    def _fork(self, branch: Branch) -> Fork:
        steps = [branch.crumb]
        while branch.hit is None and len(branch.children) == 1 and branch.children[0].hit is None:
            branch = branch.children[0]
            steps.append(branch.crumb)
        hit = None if branch.hit is None else self.results.hits[branch.hit]
        return Fork(steps, hit, [self._fork(child) for child in branch.children])


def _without_links_to(members: list[Hit], parent: Hit) -> Hit:
    """They stand below it as hits already."""
    urls = {member.url for member in members}
    room = sum(child.shown for child in parent.children)
    others = (child for child in parent.children if child.url not in urls)
    children = [replace(child, shown=position < room) for position, child in enumerate(others)]
    return replace(parent, children=children, child_count=parent.child_count - len(parent.children) + len(children))
