"""Anonymous counts of the product's own search: totals for each day and site, with no visitor or time of day."""

import logging
import random
import sqlite3
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from cala_core.errors import CalaError
from cala_core.study.experiment import ARMS, Arm, Experiment
from cala_core.study.failures import Lead, Outcome, QueryTotals
from cala_core.study.own_search import LINK_KINDS, LinkUse, OwnSearch, QueryCount
from cala_core.study.privacy import is_personal
from cala_core.study.site_searches import listable
from indexer.logs.settings import LogSettings

FORMAT = 2
MAX_ROWS = 200_000  # of queries and of leads; a query has a row for each day on which it was asked
_LISTED = 25
_ARM_COUNTS = ("visits", "visits_with_click", "clicks")

# An empty site stands for all sites. An empty day, on what format 1 counted, is before all days.
_MIGRATIONS = (
    """CREATE TABLE IF NOT EXISTS queries (query TEXT PRIMARY KEY, searches INT, fruitless INT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS totals (name TEXT PRIMARY KEY, count INT) WITHOUT ROWID""",
    """CREATE TABLE daily_totals (
        day TEXT, site TEXT, name TEXT, count INT, PRIMARY KEY (day, site, name)
    ) WITHOUT ROWID;
    CREATE TABLE daily_queries (
        day TEXT, site TEXT, query TEXT, searches INT DEFAULT 0, fruitless INT DEFAULT 0, corrected INT DEFAULT 0,
        partial INT DEFAULT 0, clicked INT DEFAULT 0, PRIMARY KEY (day, site, query)
    ) WITHOUT ROWID;
    CREATE TABLE leads (
        query TEXT, site TEXT, wording TEXT, url TEXT, searches INT, PRIMARY KEY (query, site, wording, url)
    ) WITHOUT ROWID;
    INSERT INTO daily_totals SELECT '', '', name, count FROM totals;
    INSERT INTO daily_queries (day, site, query, searches, fruitless) SELECT '', '', * FROM queries;
    DROP TABLE totals;
    DROP TABLE queries""",
)
_CHOSEN = "day BETWEEN :since AND :until AND (:site IS NULL OR site IN (:site, ''))"


class SearchCounts:
    """Safe to share between threads and processes. A count that cannot be written never fails a search."""

    def __init__(self, data: Path, compare_links: bool = False) -> None:
        self._path = path = _path(data)
        self.compares_links = compare_links
        self._lock = threading.Lock()
        self._writes = cycle(range(MAX_ROWS // 10))  # room is made with the first of each round
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=1, check_same_thread=False)
            if self._format() > FORMAT:
                self._db.close()
                raise CalaError(f"{path} was written by a newer version of cala; upgrade to read it.")
            if self._format() < FORMAT:
                self._migrate()
            self._db.execute("PRAGMA synchronous = NORMAL")
            self._db.execute("PRAGMA secure_delete = ON")
        except (OSError, sqlite3.Error) as error:
            raise CalaError(f"Cannot keep search counts in {path}: {error}.") from error

    @classmethod
    def if_enabled(cls, data: Path | None, settings: LogSettings) -> "SearchCounts | None":
        return cls(data, settings.compare_links) if data and settings.count_searches else None

    def links_to_try(self) -> str | None:
        """With `compare_links`, the kind of links to put under the results of one visit, drawn by lot."""
        return random.choice(ARMS) if self.compares_links else None

    def searched(self, query: str, outcome: Outcome = "found", site: str = "") -> None:
        with self._writing():
            self._add(site, {"searches": 1, "fruitless": outcome == "fruitless"})
            self._add_to_query(query, site, "searches")
            if outcome != "found":
                self._add_to_query(query, site, outcome)

    def shown(self, kind: str, links: int, site: str = "") -> None:
        """`kind` is one of the `LINK_KINDS`."""
        with self._writing():
            self._add(site, {f"shown {kind}": links})

    def clicked(self, kind: str, site: str = "") -> None:
        with self._writing():
            self._add(site, {f"clicked {kind}": 1})

    def answered(self, query: str, site: str = "") -> None:
        """Count the first click after a search."""
        with self._writing():
            self._add_to_query(query, site, "clicked")

    def led_to(self, query: str, wording: str, url: str, site: str) -> None:
        """A visitor who looked for `query` chose the page at `url` from the results for `wording`."""
        if (kept := _kept(query)) and (kept_wording := _kept(wording)):
            with self._writing():
                statement = "INSERT INTO leads VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET searches = searches + 1"
                self._db.execute(statement, (kept, site, kept_wording, url))
                self._make_room()

    def tried(self, arm: Arm) -> None:
        """Add to an arm of the experiment, which all sites share."""
        if self.compares_links:
            with self._writing():
                self._add("", {f"{name} {arm.links}": getattr(arm, name) for name in _ARM_COUNTS})

    def report(self, site: str | None = None, since: date | None = None, until: date | None = None) -> OwnSearch:
        totals, queries = self._totals(site, since, until), self.queries(site, since, until)
        return OwnSearch(
            searches=totals["searches"],
            without_results=totals["fruitless"],
            top_queries=_commonest({entry.query: entry.searches for entry in queries}),
            queries_without_results=_commonest({entry.query: entry.fruitless for entry in queries}),
            links=[LinkUse.of(kind, totals[f"shown {kind}"], totals[f"clicked {kind}"]) for kind in LINK_KINDS],
        )

    def searches(self, site: str, since: date | None, until: date | None) -> int:
        return self._totals(site, since, until)["searches"]

    def queries(self, site: str | None, since: date | None, until: date | None = None) -> list[QueryTotals]:
        """Format 1 kept some queries that are not to be shown, and counted no query's clicks."""
        rows = self._rows(
            f"""SELECT min(day) = '', query, sum(searches), sum(fruitless), sum(corrected), sum(partial),
                sum(clicked + (day = '') * (searches - fruitless))
            FROM daily_queries WHERE {_CHOSEN} GROUP BY query""",
            _chosen(site, since, until),
        )
        return [QueryTotals(*row) for is_old, *row in rows if not (is_old and is_personal(row[0]))]

    def leads(self, query: str, site: str) -> list[Lead]:
        """Where those who looked for `query` ended up, the commonest first."""
        statement = "SELECT wording, url, searches FROM leads WHERE query=? AND site=? ORDER BY searches DESC, wording"
        return [Lead(*row) for row in self._rows(statement, (query, site))]

    def experiment(self) -> Experiment | None:
        """None until it has had a visit."""
        [(first,)] = self._rows("SELECT min(day) FROM daily_totals WHERE name LIKE 'visits %'", ())
        if not first:
            return None
        totals = self._totals("", None, None)
        children, top = (Arm(arm, *(totals[f"{name} {arm}"] for name in _ARM_COUNTS)) for arm in ARMS)
        return Experiment(children, top, days=max(0, (today() - date.fromisoformat(first)).days) + 1)

    def restart_experiment(self) -> None:
        with self._writing():
            names = [(f"{name} {arm}",) for name in _ARM_COUNTS for arm in ARMS]
            self._db.executemany("DELETE FROM daily_totals WHERE name=?", names)

    def forget(self, site: str, urls: Collection[str] | None) -> None:
        """Forget these pages of a site, or else all that was counted for it."""
        with self._writing():
            if urls is None:
                for table in ("daily_totals", "daily_queries", "leads"):
                    self._db.execute(f"DELETE FROM {table} WHERE site=?", (site,))
            else:
                self._db.executemany("DELETE FROM leads WHERE url=?", [(url,) for url in urls])

    def close(self) -> None:
        self._db.close()

    def _format(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        self._db.execute("PRAGMA journal_mode = WAL")
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")  # another process may be at it too
            for step in _MIGRATIONS[self._format() :]:
                for statement in step.split(";"):
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._lock, self._db:
                yield
        except sqlite3.Error as error:
            logging.getLogger(__name__).warning("The search counts could not be changed: %s.", error)

    def _rows(self, statement: str, values: Any) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise CalaError(f"Cannot read the search counts in {self._path}: {error}.") from error

    def _totals(self, site: str | None, since: date | None, until: date | None) -> Counter[str]:
        statement = f"SELECT name, sum(count) FROM daily_totals WHERE {_CHOSEN} GROUP BY name"
        return Counter(dict(self._rows(statement, _chosen(site, since, until))))

    def _add(self, site: str, counts: Mapping[str, int]) -> None:
        self._db.executemany(
            "INSERT INTO daily_totals VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
            [(str(today()), site, name, count) for name, count in counts.items() if count],
        )

    def _add_to_query(self, query: str, site: str, column: str) -> None:
        if kept := _kept(query):
            self._db.execute(
                f"""INSERT INTO daily_queries (day, site, query, {column}) VALUES (?, ?, ?, 1)
                ON CONFLICT DO UPDATE SET {column} = {column} + 1""",
                (str(today()), site, kept),
            )
            self._make_room()

    def _make_room(self) -> None:
        """Now and then, drop the rarest rows, and of those the oldest."""
        if next(self._writes) == 0:
            for table, key, rows in (
                ("daily_queries", "day, site, query", "WHERE day != '' ORDER BY searches DESC, day DESC"),
                ("leads", "query, site, wording, url", "ORDER BY searches DESC"),
            ):
                self._db.execute(
                    f"DELETE FROM {table} WHERE ({key}) IN (SELECT {key} FROM {table} {rows} LIMIT -1 OFFSET ?)",
                    (MAX_ROWS,),
                )


def today() -> date:
    return datetime.now(UTC).date()


def own_search_report(data: Path, site: str | None = None) -> OwnSearch | None:
    """What the workspace has counted for a site or for all, if it ever has."""
    if not _path(data).exists():
        return None
    with closing(SearchCounts(data)) as counts:
        return counts.report(site)


def forget_counts(data: Path, site: str, urls: Collection[str] | None = None) -> None:
    if _path(data).exists():
        with closing(SearchCounts(data)) as counts:
            counts.forget(site, urls)


def _kept(query: str) -> str:
    """Empty for a query that is not to be kept."""
    return listable(" ".join(query.split())) or ""


def _commonest(searches: Mapping[str, int]) -> list[QueryCount]:
    ranked = sorted(searches, key=lambda query: (-searches[query], query))
    return list(islice((QueryCount(query, searches[query]) for query in ranked if searches[query]), _LISTED))


def _chosen(site: str | None, since: date | None, until: date | None) -> dict[str, str | None]:
    return {"site": site, "since": str(since or ""), "until": str(until or date.max)}


def _path(data: Path) -> Path:
    return data / "logs" / "searches.sqlite"
