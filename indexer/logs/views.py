"""Turns requests into the view `views`, looking at each distinct URL and referrer once."""

from collections.abc import Collection, Iterator

from cala_core.model.tree import Hierarchy
from cala_core.study import referrers
from cala_core.study.pages import PageFinder
from cala_core.urls import split
from indexer.logs.database import Database

UNSAID = 0  # in place of a page's number: the click came from the page before, if from any
_DIRECT, _UNLOGGED = 0, 1  # the first two origins
_FEWEST_REFERRALS = 20  # from a home page that was never viewed, to blame a policy and not a cache

_CANDIDATES = "requests WHERE fate = 'page'"
_PAGE_VIEWS = """requests JOIN targets ON hash(request) = targets.hash JOIN referrers ON hash(referrer) = referrers.hash
    WHERE fate = 'page'"""


class Views:
    """Pages are numbered from 1, and those that the hierarchy lacks from -1 down."""

    def __init__(self, db: Database, hierarchy: Hierarchy | None, finder: PageFinder, hosts: Collection[str]) -> None:
        self._db = db
        self._hierarchy = hierarchy
        self._finder = finder
        self._hosts = hosts
        self._numbers: dict[str, int] = {}
        self._origins: dict[tuple[str, str], int] = {(referrers.DIRECT, ""): _DIRECT, ("", ""): _UNLOGGED}
        self._has_inner_referrer = False

        db.load("targets", {"hash": "UBIGINT", "page": "INT"}, self._targets())
        columns = {"hash": "UBIGINT", "origin": "INT", "is_search": "BOOL", "source": "INT"}
        db.load("referrers", columns, self._sources())
        self.pages = {number: page for page, number in self._numbers.items()}
        self.origins = list(self._origins)  # channel and name by number; both empty where the log does not say

        files = db.rows(f"SELECT file, bool_or(referrer NOT IN ('', '-')) FROM {_CANDIDATES} GROUP BY file")
        self.files_without_referrers = [file for file, has_referrers in files if not has_referrers]
        self.has_referrers = len(self.files_without_referrers) < len(files)
        hidden = self._hidden_sources() if self.has_referrers else None
        self.hides_sources = hidden is not None
        unlogged = f"file IN {self.files_without_referrers}" if self.files_without_referrers else "false"
        db.run(
            f"""CREATE VIEW views AS
            SELECT visitor, "at", page, is_search,
                CASE WHEN {unlogged} THEN {_UNLOGGED} ELSE origin END AS origin,
                CASE WHEN {unlogged} OR {hidden or "false"} THEN {UNSAID} ELSE source END AS source
            FROM {_PAGE_VIEWS}"""
        )

    def _distinct(self, column: str) -> Iterator[tuple[int, str]]:
        return self._db.stream(f"SELECT hash({column}), {column} FROM {_CANDIDATES} GROUP BY {column}")

    def _targets(self) -> Iterator[tuple[int, int]]:
        for key, request in self._distinct("request"):
            target = request.removeprefix("GET ")
            if page := self._finder.find(target.rpartition(" HTTP/")[0] or target):
                yield key, self._number(page)

    def _sources(self) -> Iterator[tuple[int, int, bool, int | str]]:
        for key, referrer in self._distinct("referrer"):
            origin, page = self._origin(referrer)
            number = self._origins.setdefault(origin, len(self._origins))
            yield key, number, origin[0] == referrers.SEARCH_ENGINE, self._number(page) if page else ""

    def _origin(self, referrer: str) -> tuple[tuple[str, str], str | None]:
        """The channel with its name, and the page of the site that the referrer names."""
        if referrer in ("", "-"):
            return (referrers.DIRECT, ""), None
        host = referrers.host_of(referrer)
        is_own = host in self._hosts
        self._has_inner_referrer |= is_own and split(referrer)[1:] not in (("", ""), ("/", ""))
        if self._finder.is_site_search(referrer, is_own):
            return (referrers.SITE_SEARCH, ""), None
        if is_own:
            return (referrers.THE_SITE, ""), self._finder.find(referrer)
        return referrers.service_at(host) or (referrers.OTHER_SITE, ""), None

    def _number(self, page: str) -> int:
        if page not in self._numbers:
            is_known = not self._hierarchy or page in self._hierarchy.nodes
            self._numbers[page] = (len(self._numbers) + 1) * (1 if is_known else -1)
        return self._numbers[page]

    def _hidden_sources(self) -> str | None:
        """SQL for the views whose referrer the site's Referrer-Policy has emptied, or cut down to the home page."""
        if self._has_inner_referrer:
            return None
        referred, seen = self._db.rows(
            f"""WITH visits AS (SELECT visitor, page, source FROM {_PAGE_VIEWS})
            SELECT count(*), count(*) FILTER ((visitor, source) IN (SELECT (visitor, page) FROM visits))
            FROM visits WHERE source IS NOT NULL"""
        )[0]
        if not referred:
            return f"origin = {_DIRECT}"
        return "source IS NOT NULL" if referred >= _FEWEST_REFERRALS and seen < referred / 2 else None
