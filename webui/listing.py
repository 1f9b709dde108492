"""Results arranged as a page shows them."""

from math import ceil

from msgspec import Struct

from cala_core.search.request import MAX_OFFSET
from cala_core.search.results import Branch, Crumb, Hit, Placement, Results

PAGE_SIZE = 10
LAST_PAGE = MAX_OFFSET // PAGE_SIZE + 1


class Row(Struct):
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

    @property
    def numbers(self) -> range:
        """Up to five, around the current one."""
        first = max(1, min(self.current - 2, self.last - 4))
        return range(first, min(first + 4, self.last) + 1)


class Listing(Struct):
    results: Results
    links: str  # the kind under each hit, if the settings didn't choose it
    starts: list[Placement]  # to browse, while there is no query
    is_counted: bool

    @property
    def rows(self) -> list[Row]:
        hits = self.results.hits
        rows = {position: Row(hit, hit.ancestors, []) for position, hit in enumerate(hits)}
        for group in self.results.groups:
            members = [hits[position] for position in group.hits]
            parent = members.pop(0) if members[0].url == group.parent.url else None
            for position in group.hits:
                rows.pop(position, None)
            rows[min(group.hits)] = Row(parent, members[0].ancestors, members)
        return [rows[position] for position in sorted(rows)]

    @property
    def forks(self) -> list[Fork]:
        return [self._fork(branch) for branch in self.results.tree]

    @property
    def pager(self) -> Pager:
        results = self.results
        return Pager(results.offset // PAGE_SIZE + 1, min(ceil(results.total / PAGE_SIZE), LAST_PAGE))

    @property
    def uncorrected(self) -> str:
        """The query with its corrected words in quotes, which makes them count as typed."""
        kept = set((self.results.corrected or "").casefold().split())
        return " ".join(word if word.casefold() in kept else f'"{word}"' for word in self.results.query.split())

    def _fork(self, branch: Branch) -> Fork:
        steps = [branch.crumb]
        while branch.hit is None and len(branch.children) == 1 and branch.children[0].hit is None:
            branch = branch.children[0]
            steps.append(branch.crumb)
        hit = None if branch.hit is None else self.results.hits[branch.hit]
        return Fork(steps, hit, [self._fork(child) for child in branch.children])
