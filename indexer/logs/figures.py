"""A study's totals for some period, as the values that `cala_core.study` works on."""

from collections import Counter, defaultdict
from datetime import date, datetime, timedelta, timezone
from itertools import accumulate
from typing import TypeVar

from cala_core.model.tree import Hierarchy
from cala_core.study.periods import Cells, Days
from cala_core.study.report import Arrivals
from cala_core.study.site_searches import FEWEST_SEARCHES, Ending
from cala_core.study.traffic import Clicks, Period, Traffic
from indexer.logs.database import Database
from indexer.logs.totals import DAILY, FEW_LOTS
from indexer.logs.views import Names

K = TypeVar("K")

_EPOCH = date(1970, 1, 1)
_EARLIER_SHARE = 0.7  # of page views, to learn from
# A visitor is in one lot. Where one has far more than its share of a link's votes, somebody comes back again and again.
_FAIR_VOTES = f"""CASE WHEN max({{0}}) > (sum({{0}}) - max({{0}})) / 3 + 10
    THEN (sum({{0}}) - max({{0}})) * {FEW_LOTS} // {FEW_LOTS - 1} + 1 ELSE sum({{0}}) END"""


class Figures:
    """`pages` has the key of each id in today's tree, or else its path."""

    def __init__(
        self, db: Database, names: Names, pages: dict[int, str], hierarchy: Hierarchy | None, days: Days
    ) -> None:
        self._db = db
        self._names = names
        self._pages = pages
        self._placed = {number: page for number, page in pages.items() if not hierarchy or page in hierarchy.nodes}
        since, until = ((day - _EPOCH).days for day in (days.since or _EPOCH, days.until or date.max))
        self._within = f"hour BETWEEN {24 * since} AND {24 * until + 23}"

    def first_and_last_view(self) -> tuple[str | None, str | None]:
        first, last = self._db.rows(f"SELECT min(first), max(last) FROM hours WHERE {self._within}")[0]
        return (self._iso_8601(first), self._iso_8601(last)) if first else (None, None)

    def clicks_on_results(self) -> int:
        return int(self._db.value(f"SELECT coalesce(sum(from_results), 0) FROM viewed WHERE {self._within}"))

    def arrivals(self) -> list[Arrivals]:
        rows = self._db.rows(f"SELECT origin, sum(count) FROM entered WHERE {self._within} GROUP BY origin")
        named = (Arrivals(*self._names.origins[origin], count) for origin, count in rows if origin)
        return sorted(named, key=lambda entry: (-entry.sessions, entry.channel, entry.name))

    def cells(self) -> Cells:
        """Of all days, since a period may be compared with one outside it."""
        cells: Cells = defaultdict(Counter)
        for table, columns in DAILY.items():
            sums = ", ".join(f"sum({column})" for column in columns)
            for day, lot, *counts in self._db.rows(f"SELECT hour // 24, lot, {sums} FROM {table} GROUP BY hour, lot"):
                cells[_EPOCH + timedelta(day), lot].update(dict(zip(columns, counts, strict=True)))
        return dict(sorted(cells.items()))

    def endings(self) -> list[Ending]:
        """A term has its words only if several visitors searched for it in this period."""
        common = self.common_terms(self._within)
        rows = self._db.rows(
            f"""SELECT CASE WHEN term IN {[0, *common]} THEN term END, page, sum(count), sum(clicks)
            FROM searched WHERE {self._within} GROUP BY ALL"""
        )
        return [Ending(common.get(term), page and self._pages[page], *sums) for term, page, *sums in rows]

    def common_terms(self, condition: str = "true") -> dict[int, str]:
        rows = self._db.rows(
            f"""SELECT term FROM searched WHERE {condition} GROUP BY term
            HAVING sum(count) >= {FEWEST_SEARCHES} AND min(lot) <> max(lot)"""
        )
        return {term: self._names.terms[term] for (term,) in rows if term in self._names.terms}

    def traffic(self, has_referrers: bool) -> Traffic:
        early = f"(hour <= {self._last_hour_to_learn_from()})::INT"
        counts = f"sum(count) AS whole, sum(count * {early}) AS early"
        landed = f"FROM entered WHERE {self._within} AND is_search"
        views = self._by_page(f"SELECT page, {counts} FROM viewed WHERE {self._within} GROUP BY ALL")
        landings = self._by_page(f"SELECT page, {counts} {landed} GROUP BY ALL")
        firsts = self._by_link(f"SELECT page, next_page, {counts} {landed} AND next_page > 0 GROUP BY ALL")
        clicks = self._by_link(
            f"""SELECT source, page, sum(whole), sum(early), {", ".join(map(_FAIR_VOTES.format, ("voted", "before")))}
            FROM (SELECT source, page, lot, {counts}, sum(votes) AS voted, sum(votes * {early}) AS before
                FROM clicked WHERE {self._within} GROUP BY ALL)
            GROUP BY ALL"""
        )
        whole, earlier = (Period(views[part], clicks[part], firsts[part], clicks[2 + part]) for part in (0, 1))
        later = Period(first_clicks=whole.first_clicks - earlier.first_clicks)
        return Traffic(whole, earlier, later, landings[0] if has_referrers else None)

    def _iso_8601(self, moment: int) -> str:
        offset = timedelta(microseconds=self._db.value(f"SELECT to_local({moment})") - moment)
        return datetime.fromtimestamp(moment // 1_000_000, timezone(offset)).isoformat().replace("+00:00", "Z")

    def _last_hour_to_learn_from(self) -> int:
        hours = self._db.rows(f"SELECT hour, sum(count) FROM viewed WHERE {self._within} GROUP BY ALL ORDER BY ALL")
        so_far = dict(zip((hour for hour, _ in hours), accumulate(views for _, views in hours), strict=True))
        aim = _EARLIER_SHARE * sum(views for _, views in hours)
        return int(min(list(so_far)[:-1] or so_far, key=lambda hour: abs(so_far[hour] - aim), default=0))

    def _by_page(self, sql: str) -> dict[int, Counter[str]]:
        rows = self._db.rows(sql)
        return _counters([self._pages[row[0]] for row in rows], [row[1:] for row in rows])

    def _by_link(self, sql: str) -> dict[int, Clicks]:
        """Without the links whose pages have since left the tree, or have turned out to be one."""
        placed = self._placed
        rows = [row for row in self._db.rows(sql) if row[0] in placed and row[1] in placed]
        rows = [row for row in rows if placed[row[0]] != placed[row[1]]]
        return _counters([(placed[row[0]], placed[row[1]]) for row in rows], [row[2:] for row in rows])


def _counters(keys: list[K], rows: list[tuple[int, ...]]) -> dict[int, Counter[K]]:
    """A counter for each column, by its number. A key comes twice where two pages have become one."""
    counters: dict[int, Counter[K]] = defaultdict(Counter)
    for number, column in enumerate(zip(*rows, strict=True)):
        counts: dict[K, int] = {}
        for key, count in zip(keys, column, strict=True):
            if count:
                counts[key] = counts.get(key, 0) + count
        counters[number] = Counter(counts)
    return counters
