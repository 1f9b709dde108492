"""Anonymous counts of the product's own search: totals only, with no visitor, time or order."""

import logging
import random
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from cala_core.errors import CalaError
from cala_core.search.results import Results
from cala_core.study.own_search import LINK_KINDS, LinkUse, OwnSearch, QueryCount
from cala_core.study.privacy import is_personal
from indexer.logs.settings import LogSettings

FORMAT = 1
MAX_QUERIES = 50_000
_LISTED = 25
_LONGEST_QUERY = 100
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS queries (query TEXT PRIMARY KEY, searches INT, fruitless INT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS totals (name TEXT PRIMARY KEY, count INT) WITHOUT ROWID;
    PRAGMA user_version = {FORMAT};
"""


class SearchCounts:
    """Safe to share between threads and processes. A count that cannot be written never fails a search."""

    def __init__(self, data: Path, compare_links: bool = False) -> None:
        path = _path(data)
        self._compare_links = compare_links
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=1, check_same_thread=False)
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                self._db.close()
                raise CalaError(f"{path} was written by a newer version of cala; upgrade to read it.")
            if not version:
                self._db.executescript(_SCHEMA)
            self._db.execute("PRAGMA synchronous = NORMAL")
        except (OSError, sqlite3.Error) as error:
            raise CalaError(f"Cannot keep search counts in {path}: {error}.") from error

    @classmethod
    def if_enabled(cls, data: Path | None, settings: LogSettings) -> "SearchCounts | None":
        return cls(data, settings.compare_links) if data and settings.count_searches else None

    def links_to_try(self) -> str | None:
        """With `compare_links`, the kind of links to put under the results of one search, drawn by lot."""
        return random.choice(("children", "top")) if self._compare_links else None

    def searched(self, results: Results) -> None:
        """Count a search and the links that its results show. A later page of results is not another search."""
        totals = Counter({"shown result": len(results.hits)})
        for hit in results.hits:
            totals["shown ancestor"] += sum(crumb.url is not None for crumb in hit.ancestors)
            totals["shown top"] += len(hit.top_links)
            totals["shown child"] += 0 if hit.top_links else sum(child.shown for child in hit.children)
        query = " ".join(results.query.split())
        is_search = bool(query) and not results.offset
        totals.update(searches=is_search, fruitless=is_search and not results.total)
        with self._writing():
            self._add(totals)
            # People paste addresses, numbers and tokens into search boxes.
            if is_search and len(query) <= _LONGEST_QUERY and query.isprintable() and not is_personal(query):
                self._add_query(query.lower(), not results.total)

    def clicked(self, kind: str) -> None:
        """Count a click on a link of one of the `LINK_KINDS`. Anything else is ignored."""
        if kind in LINK_KINDS:
            with self._writing():
                self._add(Counter([f"clicked {kind}"]))

    def report(self) -> OwnSearch:
        with self._lock:
            totals = Counter(dict(self._db.execute("SELECT name, count FROM totals")))
            return OwnSearch(
                searches=totals["searches"],
                without_results=totals["fruitless"],
                top_queries=self._most("searches"),
                queries_without_results=self._most("fruitless"),
                links=[LinkUse.of(kind, totals[f"shown {kind}"], totals[f"clicked {kind}"]) for kind in LINK_KINDS],
            )

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._lock, self._db:
                yield
        except sqlite3.Error as error:
            logging.getLogger(__name__).warning("A search was not counted: %s.", error)

    def _add(self, totals: Counter[str]) -> None:
        self._db.executemany(
            "INSERT INTO totals VALUES (?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count", totals.items()
        )

    def _add_query(self, query: str, fruitless: bool) -> None:
        self._db.execute(
            """INSERT INTO queries VALUES (?, 1, ?)
            ON CONFLICT DO UPDATE SET searches = searches + 1, fruitless = fruitless + excluded.fruitless""",
            (query, fruitless),
        )
        (searches,) = self._db.execute("SELECT count FROM totals WHERE name = 'searches'").fetchone()
        if searches % (MAX_QUERIES // 10) == 0:
            self._db.execute(
                "DELETE FROM queries WHERE query NOT IN (SELECT query FROM queries ORDER BY searches DESC LIMIT ?)",
                (MAX_QUERIES,),
            )

    def _most(self, column: str) -> list[QueryCount]:
        """Earlier versions kept some queries that are not to be shown."""
        with closing(
            self._db.execute(f"SELECT query, {column} FROM queries WHERE {column} ORDER BY 2 DESC, 1")
        ) as rows:
            return list(islice((QueryCount(*row) for row in rows if not is_personal(row[0])), _LISTED))


def own_search_report(data: Path) -> OwnSearch | None:
    """What the workspace has counted, if it ever has."""
    if not _path(data).exists():
        return None
    with closing(SearchCounts(data)) as counts:
        return counts.report()


def _path(data: Path) -> Path:
    return data / "logs" / "searches.sqlite"
