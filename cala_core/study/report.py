"""What a study finds. Encoded by msgspec, `Report` is the JSON of `cala logs --json`.

None means unknown or undefined, never zero. Nothing here tells of a single visitor.
"""

from datetime import date

from msgspec import Struct

from cala_core.study.estimates import Interval, Share
from cala_core.study.own_search import OwnSearch


class FileRead(Struct):
    name: str
    formats: list[str]  # empty for a file that is no log
    lines: int
    skipped: int
    duplicates: int  # lines that were read twice; they are not among `lines`


class SkippedLine(Struct):
    file: str
    text: str  # masked


class Arrivals(Struct):
    channel: str
    name: str  # of the search engine or assistant; empty for the other channels
    sessions: int


class Counts(Struct, kw_only=True):
    """What the log holds, whatever the shape of the site."""

    lines: int  # neither blank lines nor `#` headers
    requests: int
    skipped: int
    page_views: int
    sessions: int
    search_sessions: int | None
    search_sessions_continued: int | None
    site_search_clicks: int | None
    first_view: str | None  # ISO 8601, by the clock of the study's time zone
    last_view: str | None
    arrivals: list[Arrivals]
    left_out: dict[str, int]  # the requests that are no page views, by reason
    bots: dict[str, int]
    hosts: list[str]  # the site's own names
    other_hosts: dict[str, int]
    files: list[FileRead]
    skipped_lines: list[SkippedLine]
    notes: list[str]


class PageName(Struct, frozen=True):
    url: str  # only a path, for a page that the hierarchy lacks
    title: str


class Preference(Struct):
    """Clicks per link shown, on links to kin and on a page's other links."""

    clicks: int
    rate: float | None
    other_rate: float | None
    ratio: float | None  # all pages pooled, as in the thesis
    stratified_ratio: float | None  # each page compared with itself
    ratio_interval: Interval | None
    stratified_interval: Interval | None


class Preferences(Struct):
    search: Preference  # the first click after arriving from a search engine
    all: Preference


class Shortcuts(Struct):
    """The share of first clicks after a search that `k` links under the result would have saved."""

    k: int
    child_links: float | None = None
    top_pages: float | None = None
    top_linked: float | None = None
    intervals: dict[str, Interval] = {}  # for each way that has a figure


class Trial(Shortcuts):
    learnt: float | None = None


class Comparison(Struct):
    """Of two ways to choose links, at the number of links that a result shows."""

    first: str
    second: str
    clicks: int
    lead: Share | None  # of the first over the second


class Learning(Struct):
    """Every choice made from the earlier part of the log, and judged on the later."""

    learnt_from: int  # clicks
    judged_on: int
    shortcuts: list[Trial]
    comparisons: list[Comparison]


class PageViews(Struct):
    page: PageName
    views: int


class PageGroup(Struct):
    """A section or a URL class."""

    name: str
    views: int
    search_landings: int | None
    page_count: int
    pages: list[PageViews]  # the most viewed


class TrafficBranch(Struct):
    title: str
    url: str | None
    views: int  # with all below it
    children: list["TrafficBranch"]  # those large enough to draw


class Flow(Struct):
    source: str
    target: str
    clicks: int


class Moves(Struct):
    down: int = 0  # to a child or anything below one
    up: int = 0  # to an ancestor
    sideways: int = 0  # to a sibling
    across: int = 0


class Detour(Struct):
    """A landing page, and the distant page that most of those who go far go to."""

    landing: PageName
    target: PageName
    steps: int  # between the two, along the tree
    clicks: int  # to `target`
    far_clicks: int
    first_clicks: int


class Unclicked(Struct):
    parent: PageName
    clicks: int  # on its other links
    children: list[PageName]


class Week(Struct):
    monday: date
    days: int  # that have page views
    page_views: int
    sessions: int
    search_sessions: int | None
    search_sessions_continued: int | None
    child_share: float | None  # of clicks
    site_searches: int


class Span(Struct):
    first: date
    last: date
    days: int  # that have page views
    sessions: int


class Shift(Struct):
    """One measure in two periods."""

    measure: str
    before: float
    after: float
    interval: Interval | None  # of the difference; None with too few visits

    @property
    def is_clear(self) -> bool:
        return bool(self.interval and not self.interval[0] <= 0 <= self.interval[1])


class Change(Struct):
    before: Span
    after: Span
    shifts: list[Shift]
    changed: list[str]  # the measures whose intervals rule out no difference
    allows_for_days: bool  # whether both periods were long enough to tell how days differ


class SearchTerm(Struct):
    term: str
    searches: int
    followed: int  # those that led to a page
    ended_on: PageName | None  # most often
    ended_there: int
    found_as: str | None = None  # where cala's results have that page: a field of `Replay`


class Replay(Struct):
    """The searches that led to a page, by where cala's results have the page that the visitor ended on."""

    searches: int = 0
    first_hit: int = 0
    child_link: int = 0  # under one of the first three hits
    other_hit: int = 0  # the second or third
    missed: int = 0
    clicks: int = 0  # that visitors made from the results to that page
    clicks_saved: int = 0  # had the first hit or a child link taken them there


class SiteSearches(Struct):
    searches: int
    followed: int
    unlisted: int  # searches for terms that are rare or look personal
    terms: list[SearchTerm]
    replay: Replay | None  # None without an index


class Outline(Struct):
    """As much of a `Report` as a list of studies shows."""

    page_views: int
    first_view: str | None
    last_view: str | None
    fits: bool = True


class Report(Counts, kw_only=True):
    site: str
    tree_from: str  # "hierarchy", or "folders" where URLs stood in for one
    verdict: list[str]  # the headline, then what supports it
    matched_share: float | None  # of page views, on pages of the hierarchy
    unmatched: list[PageViews]
    child_preference: Preferences
    parent_preference: Preferences
    shortcut_clicks: int
    shortcuts: list[Shortcuts]
    comparisons: list[Comparison]
    learning: Learning
    sections: list[PageGroup]
    classes: list[PageGroup]
    tree: list[TrafficBranch]
    moves: Moves
    flows: list[Flow]
    detours: list[Detour]
    unclicked: list[Unclicked]
    own_search: OwnSearch | None = None
    advice: list[str] = []  # what to do, the most useful first
    fits: bool = True  # False where the logs seem to be of another site, or of no people
    time_zone: str = "UTC"  # of its days
    weeks: list[Week] = []
    change: Change | None = None
    site_searches: SiteSearches | None = None

    def __repr__(self) -> str:
        return f"<Study of {self.page_views:,} page views: {' '.join(self.verdict)}>"
