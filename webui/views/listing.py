"""Results arranged as a page shows them."""

import re
from math import ceil

from msgspec import Struct

from cala_core.search.query.request import MAX_OFFSET
from cala_core.search.results import Branch, Count, Crumb, Hit, Placement, Results

PAGE_SIZE = 10
LAST_PAGE = MAX_OFFSET // PAGE_SIZE + 1

# The names that a URL class gets when its URLs have no word to offer, or when another class has taken theirs.
# Someone else's index has only the patterns.
_SAYS_NOTHING = re.compile(r"home|page|item|.+-(?:list|\d+)|/.*")
_NO_COINCIDENCE = 5  # a class and a section with the same number of matches, and this many, hold the same pages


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
    def rows(self) -> list[ResultRow]:
        hits = self.results.hits
        rows = {position: ResultRow(hit, hit.ancestors, []) for position, hit in enumerate(hits)}
        for group in self.results.groups:
            members = [hits[position] for position in group.hits]
            parent = members.pop(0) if members[0].url == group.parent.url else None
            for position in group.hits:
                rows.pop(position, None)
            rows[min(group.hits)] = ResultRow(parent, members[0].ancestors, members)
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
        """The URL classes to narrow to, unless they would only repeat the sections."""
        facets = self.results.facets
        telling = [kind for kind in facets.classes if not _SAYS_NOTHING.fullmatch(kind.title)]
        steps: list[Count | Crumb] = [*facets.sections, *self.results.section]
        titles = " ".join(step.title for step in steps).casefold()
        sizes = {section.count for section in facets.sections if section.count >= _NO_COINCIDENCE}
        adds_something = any(kind.title.casefold() not in titles and kind.count not in sizes for kind in telling)
        return telling if adds_something and len(facets.classes) > 1 else []

    def kind_of(self, hit: Hit) -> str:
        """The name of a hit's class, unless most results share it or the hit's trail or title says it."""
        said = " ".join([*(step.title for step in hit.ancestors), hit.title]).casefold()
        for kind in self.kinds:
            if kind.value == hit.url_class and 2 * kind.count <= self.results.total:
                return "" if kind.title.casefold() in said else kind.title
        return ""

    def _fork(self, branch: Branch) -> Fork:
        steps = [branch.crumb]
        while branch.hit is None and len(branch.children) == 1 and branch.children[0].hit is None:
            branch = branch.children[0]
            steps.append(branch.crumb)
        hit = None if branch.hit is None else self.results.hits[branch.hit]
        return Fork(steps, hit, [self._fork(child) for child in branch.children])
