"""Results arranged as a page shows them."""

from math import ceil

from msgspec import Struct

from cala_core.search.request import MAX_OFFSET
from cala_core.search.results import Crumb, Hit, Placement, Results

PAGE_SIZE = 10


class Row(Struct):
    """A hit, or siblings gathered under their parent, which may itself be a hit."""

    hit: Hit | None
    trail: list[Crumb]  # down to the parent, if there are `members`
    members: list[Hit]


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
    homes: list[Placement]  # to browse, while there is no query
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
    def pager(self) -> Pager:
        results = self.results
        reachable = min(results.total, MAX_OFFSET + results.limit)
        return Pager(results.offset // results.limit + 1, ceil(reachable / results.limit))

    @property
    def uncorrected(self) -> str:
        """The query with its corrected words in quotes, which makes them count as typed."""
        kept = set((self.results.corrected or "").casefold().split())
        return " ".join(word if word.casefold() in kept else f'"{word}"' for word in self.results.query.split())
