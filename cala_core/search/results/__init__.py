"""What a search answers. Encoded by msgspec, `Results` is the JSON of `/api/search` and `cala search --json`.

Every string is plain text, never HTML.
"""

from msgspec import Struct, field

from cala_core.model.fields import PageRow

Span = tuple[int, int]  # start and end, in code points


class PageLink(Struct, frozen=True, gc=False):
    url: str
    title: str


class Crumb(Struct, frozen=True, gc=False):
    """A step of a trail."""

    url: str | None  # None for a menu heading without a page
    title: str
    key: str  # as a request's `section`, narrows to this step


class Child(Struct, frozen=True, gc=False):
    url: str
    title: str
    matches: bool = False  # it holds all the words of the query
    shown: bool = True  # otherwise it belongs behind "more"


class Placement(PageRow, kw_only=True, gc=True):
    """A page and its place in its site."""

    url: str
    title: str
    site: str
    ancestors: list[Crumb]  # root first
    children: list[Child]  # those that match, the best first; then in the site's order, or the newest first
    child_count: int  # more than `children` lists where a section is very large


class Hit(Placement, kw_only=True):
    snippet: str
    highlights: list[Span]  # within `snippet`
    title_highlights: list[Span]
    heading: PageLink | None = None  # the part of the page that the snippet is from; its URL has the fragment
    top_links: list[PageLink] = []  # where it is not empty, it is shown in place of `children`
    edition: str = ""  # the version or language that the page belongs to, where the site has it in several
    copies: list[PageLink] = []  # the same page in other editions, each titled with its edition
    missing: list[str] = []  # the words of the query that a partial match lacks
    pinned: bool = False

    def __repr__(self) -> str:
        return f"<Hit {' › '.join([*(step.title for step in self.ancestors), self.title])} {self.url}>"


class Group(Struct):
    """Siblings among the hits, to be shown together where the first of them stands."""

    parent: Crumb
    hits: list[int]  # positions in `Results.hits`; the parent's own comes first if it is a hit


class Branch(Struct):
    """The hits and their ancestors as a tree, in the site's order."""

    crumb: Crumb
    hit: int | None  # position in `Results.hits`
    children: list["Branch"]


class Count(Struct, frozen=True, gc=False):
    value: str  # for the request's parameter
    title: str
    count: int


class Facets(Struct):
    """Ways to narrow the results. A list is empty where the index offers no choice."""

    sections: list[Count] = []  # one level below the current section, in the site's order
    sites: list[Count] = []
    subsites: list[Count] = []
    languages: list[Count] = []
    classes: list[Count] = []
    kinds: list[Count] = []
    years: list[Count] = []  # the latest first; narrow to one with `after` and `before`
    fields: dict[str, list[Count]] = {}  # those that the settings name as `filters`


class Results(Struct, kw_only=True):
    query: str
    corrected: str | None = None  # what was searched for instead
    suggestion: str | None = None  # what may have been meant, where a real word was searched for as typed
    total: int = 0
    complete: int = 0  # how many of `total` hold all the words
    offset: int = 0
    limit: int = 10
    hits: list[Hit] = []
    groups: list[Group] = []
    tree: list[Branch] = []  # only on request
    section: list[Crumb] = []  # the trail of the section narrowed to, itself last
    facets: Facets = field(default_factory=Facets)

    def __repr__(self) -> str:
        heading = f"<Results for {self.corrected or self.query!r}: {len(self.hits)} of {self.total:,}"
        return "\n  ".join([heading, *map(repr, self.hits)]) + ">"
