"""Turns requests into the table `views`, looking at each distinct URL and referrer once."""

from collections.abc import Callable, Collection, Iterator

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from cala_core.model.tree import Hierarchy
from cala_core.study import referrers
from cala_core.study.pages import PageFinder
from cala_core.study.site_searches import listable
from cala_core.urls import split
from indexer.logs.database import Database

UNSAID = 0  # in place of a page's id: the click came from the page before, if from any
UNLISTED_TERM = 1
_FEWEST_REFERRALS = 20  # from a home page that was never viewed, to blame a policy and not a cache

# A row without a page is a request for results while the visitor typed. A term is the row's own if it `is_results`,
# and otherwise its referrer's.
COLUMNS = {
    "visitor": "UBIGINT",
    "at": "BIGINT",
    "page": "BIGINT",
    "source": "BIGINT",
    "origin": "INT",
    "is_search": "BOOL",
    "term": "BIGINT",
    "is_results": "BOOL",
}
_CANDIDATES = "requests WHERE fate = 'page'"
_JOINED = """requests JOIN targets ON hash(request) = targets.hash JOIN referrers ON hash(referrer) = referrers.hash
    WHERE fate = 'page'"""


class Names(Struct):
    """An id follows from its name, so that it is the same in every run. Pages that the hierarchy lacks are below 0."""

    pages: dict[int, str] = {}
    origins: dict[int, tuple[str, str]] = {}  # channel and name; none where the log does not say
    terms: dict[int, str] = {}


def page_id(page: str) -> int:
    return (xxh3_64_intdigest(page.encode()) >> 1) | 1


def origin_id(channel: str, name: str = "") -> int:
    return xxh3_64_intdigest(f"{channel} {name}".encode()) >> 33


class Views:
    """Adds to `names`. `stand_in` gives the name for a page that the hierarchy lacks."""

    def __init__(
        self,
        db: Database,
        hierarchy: Hierarchy | None,
        finder: PageFinder,
        hosts: Collection[str],
        names: Names,
        stand_in: Callable[[str], str],
        has_inner_referrer: bool,
    ) -> None:
        self.has_inner_referrer = has_inner_referrer
        self._db = db
        self._hierarchy = hierarchy
        self._finder = finder
        self._hosts = hosts
        self._names = names
        self._stand_in = stand_in
        self._ids: dict[str, int] = {}

        db.load("targets", {"hash": "UBIGINT", "page": "BIGINT", "term": "BIGINT"}, self._targets())
        columns = {"hash": "UBIGINT", "origin": "INT", "is_search": "BOOL", "source": "BIGINT", "term": "BIGINT"}
        db.load("referrers", columns, self._sources())

        files = db.rows(f"SELECT file, bool_or(referrer NOT IN ('', '-')) FROM {_CANDIDATES} GROUP BY file")
        self.files_without_referrers = [file for file, has_referrers in files if not has_referrers]
        self.has_referrers = len(self.files_without_referrers) < len(files)
        hidden = self._hidden_sources() if self.has_referrers else None
        self.hides_sources = hidden is not None
        unlogged = f"file IN {self.files_without_referrers}" if self.files_without_referrers else "false"
        db.run(
            f"""CREATE TABLE views AS
            SELECT visitor, "at", page,
                CASE WHEN {unlogged} OR {hidden or "false"} THEN {UNSAID} ELSE source END AS source,
                CASE WHEN {unlogged} THEN 0 ELSE origin END AS origin, is_search,
                coalesce(targets.term, referrers.term) AS term, targets.term IS NOT NULL AS is_results
            FROM {_JOINED}"""
        )

    def _distinct(self, column: str) -> Iterator[tuple[int, str]]:
        return self._db.stream(f"SELECT hash({column}), {column} FROM {_CANDIDATES} GROUP BY {column}")

    def _targets(self) -> Iterator[tuple[int, int | str, int | str]]:
        for key, request in self._distinct("request"):
            target = request.removeprefix("GET ")
            target = target.rpartition(" HTTP/")[0] or target
            term = self._term(target, own_host=True)
            if self._finder.is_typing(target):
                if term:
                    yield key, "", term
            elif page := self._finder.find(target):
                yield key, self._id(page), term

    def _sources(self) -> Iterator[tuple[int, int, bool, int | str, int | str]]:
        for key, referrer in self._distinct("referrer"):
            host = referrers.host_of(referrer)
            is_own = host in self._hosts or (not host and referrer.startswith("/"))  # a table may have only the path
            origin, page = self._origin(referrer, host, is_own)
            self._names.origins[number := origin_id(*origin)] = origin
            term = self._term(referrer, is_own) if origin[0] == referrers.SITE_SEARCH else ""
            yield key, number, origin[0] == referrers.SEARCH_ENGINE, self._id(page) if page else "", term

    def _origin(self, referrer: str, host: str, is_own: bool) -> tuple[tuple[str, str], str | None]:
        """The channel with its name, and the page of the site that the referrer names."""
        if referrer in ("", "-"):
            return (referrers.DIRECT, ""), None
        self.has_inner_referrer |= is_own and split(referrer)[1:] not in (("", ""), ("/", ""))
        if self._finder.is_site_search(referrer, is_own):
            return (referrers.SITE_SEARCH, ""), None
        if is_own:
            return (referrers.THE_SITE, ""), self._finder.find(referrer)
        return referrers.service_at(host) or (referrers.OTHER_SITE, ""), None

    def _id(self, page: str) -> int:
        if page not in self._ids:
            is_known = not self._hierarchy or page in self._hierarchy.nodes
            name = page if is_known else self._stand_in(page)
            self._ids[page] = page_id(name) * (1 if is_known else -1)
            self._names.pages[self._ids[page]] = name
        return self._ids[page]

    def _term(self, url: str, own_host: bool) -> int | str:
        if not (typed := self._finder.search_term(url, own_host)):
            return ""
        if not (term := listable(typed)):
            return UNLISTED_TERM
        # The length comes first, so that "owl" follows "ow" where both were typed within a second.
        number = len(term) << 48 | xxh3_64_intdigest(term.encode()) >> 16
        self._names.terms[number] = term
        return number

    def _hidden_sources(self) -> str | None:
        """SQL for the views whose referrer the site's Referrer-Policy has emptied, or cut down to the home page."""
        if self.has_inner_referrer:
            return None
        referred, seen = self._db.rows(
            f"""WITH visits AS (SELECT visitor, page, source FROM {_JOINED} AND page IS NOT NULL)
            SELECT count(*), count(*) FILTER ((visitor, source) IN (SELECT (visitor, page) FROM visits))
            FROM visits WHERE source IS NOT NULL"""
        )[0]
        if not referred:
            return f"origin = {origin_id(referrers.DIRECT)}"
        return "source IS NOT NULL" if referred >= _FEWEST_REFERRALS and seen < referred / 2 else None
