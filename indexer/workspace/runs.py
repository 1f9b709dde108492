"""The record of runs: when each was, how it ended, and which pages it added, removed and moved.

It is a file of its own, so a run that could not open or lock the workspace can be recorded too.
"""

import logging
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct, msgpack

from cala_core.errors import CalaError
from indexer.report import Changes, IndexReport

FILE_NAME = "runs.sqlite"
FORMAT = 1
KEPT_DAYS = 90
SCHEDULE = "*"  # in place of a site: a command that `cala serve` has started, over all sites

_SCHEMA = f"""
    -- `is_good` is null for a run that fetched nothing, or only a part: it counts only for what it changed.
    -- `is_whole` is false for one that fetched only what the sitemaps call changed.
    CREATE TABLE IF NOT EXISTS runs (site TEXT, ended REAL, is_good INT, is_whole INT, run BLOB NOT NULL, changes BLOB);
    CREATE INDEX IF NOT EXISTS runs_of_site ON runs (site, ended);
    PRAGMA user_version = {FORMAT};
"""


class Run(Struct, frozen=True, kw_only=True, omit_defaults=True):
    site: str  # its key; empty if the source failed before it was ever indexed
    source: str
    started: float
    ended: float
    error: str = ""  # why the site was left as it was
    faults: list[str] = []  # what went wrong although it was published


class RunLog:
    """It holds nothing open, so threads may share it."""

    def __init__(self, data: Path) -> None:
        self._path = data / FILE_NAME

    def add(
        self, report: IndexReport, started: float, site: str = "", *, fetched: bool = True, whole: bool = True
    ) -> None:
        """`site` is for a report that names none, having failed. A run never fails for want of its record."""
        site, ended = report.site or site, time.time()
        run = Run(
            site=site, source=report.source, started=started, ended=ended, error=report.error, faults=report.faults
        )
        changes = Changes(added=report.changes.added, removed=report.changes.removed, moved=report.changes.moved)
        # A site's first run adds every page, which is no news.
        is_news = changes.removed or changes.moved or 0 < len(changes.added) < report.outline.pages
        row = (
            site,
            ended,
            (not run.error) if fetched else None,
            whole,
            msgpack.encode(run),
            msgpack.encode(changes) if is_news else None,
        )
        try:
            with self._open(create=True) as database:
                database.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)", row)
                database.execute(
                    """DELETE FROM runs
                    WHERE ended < ? AND rowid NOT IN (SELECT max(rowid) FROM runs GROUP BY site, is_good, is_whole)""",
                    (ended - KEPT_DAYS * 86400,),
                )
        except CalaError as error:
            logging.getLogger(__name__).warning("The run was not recorded. %s", error)

    def latest(self, site: str, *, good: bool = False, whole: bool | None = None) -> Run | None:
        """Of those that read the site's source. With `good`, one that had no error; with `whole`, of that kind."""
        with self._open() as database:
            query = """SELECT run FROM runs WHERE site=? AND is_good >= ? AND is_whole = ifnull(?, is_whole)
                ORDER BY ended DESC"""
            row = database.execute(query, (site, good, whole)).fetchone()
            return msgpack.decode(row[0], type=Run) if row else None

    def failure(self, site: str) -> Run | None:
        """The site's latest run, if that failed. One with `--changed` makes up for no whole run."""
        runs = filter(None, (self.latest(site), self.latest(site, whole=True)))
        return next((run for run in runs if run.error or run.faults), None)

    def failures(self, sites: Collection[str]) -> list[Run]:
        """Of these sites; or else that of a scheduled command that broke off, until a whole run has gone well."""
        if failed := list(filter(None, map(self.failure, sites))):
            return failed
        scheduled, good = self.failure(SCHEDULE), (self.latest(site, good=True, whole=True) for site in sites)
        return [scheduled] if scheduled and all(run.ended < scheduled.ended for run in good if run) else []

    def failed_sources(self, sites: Collection[str], since: float) -> list[Run]:
        """The latest run of each source that is none of these sites, if that failed. The latest comes first."""
        with self._open() as database:
            query = "SELECT run FROM runs WHERE site != ? AND ended >= ? ORDER BY ended"
            runs = (msgpack.decode(run, type=Run) for (run,) in database.execute(query, (SCHEDULE, since)))
            latest = {run.source.rstrip("/"): run for run in runs}
        failed = [run for run in latest.values() if run.error and run.site not in sites]
        return sorted(failed, key=lambda run: -run.ended)

    def changes(self, site: str, since: float) -> list[tuple[float, Changes]]:
        """When each run that changed something ended, and what it changed. The latest comes first."""
        with self._open() as database:
            query = (
                "SELECT ended, changes FROM runs WHERE site=? AND ended >= ? AND changes NOTNULL ORDER BY ended DESC"
            )
            rows = database.execute(query, (site, since))
            return [(ended, msgpack.decode(changes, type=Changes)) for ended, changes in rows]

    def good_times(self, site: str) -> list[float]:
        """When each run that read the site's source without an error ended, the earliest first."""
        with self._open() as database:
            rows = database.execute("SELECT ended FROM runs WHERE site=? AND is_good ORDER BY ended", (site,))
            return [ended for (ended,) in rows]

    def forget_site(self, site: str) -> None:
        with self._open() as database:
            database.execute("DELETE FROM runs WHERE site=?", (site,))

    def forget_pages(self, site: str, urls: Collection[str]) -> None:
        """What the owner removes leaves no trace in the record."""
        with self._open() as database:
            query = "SELECT rowid, changes FROM runs WHERE site=? AND changes NOTNULL"
            for number, stored in database.execute(query, (site,)).fetchall():
                changes = msgpack.decode(stored, type=Changes)
                rest = Changes(
                    added=[url for url in changes.added if url not in urls],
                    removed=[url for url in changes.removed if url not in urls],
                    moved=[move for move in changes.moved if not any(url in urls for url in move.pages)],
                )
                database.execute("UPDATE runs SET changes=? WHERE rowid=?", (msgpack.encode(rest), number))

    @contextmanager
    def _open(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        """Where there is no file yet, an empty record stands in for it."""
        try:
            with closing(sqlite3.connect(self._path if create or self._path.exists() else ":memory:")) as database:
                version = database.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise CalaError(f"{self._path} was written by a newer version of cala: upgrade cala.")
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute("PRAGMA secure_delete = ON")
                if not version:
                    database.executescript(_SCHEMA)
                with database:
                    yield database
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise CalaError(f"Cannot use the record of runs, {self._path}: {error}. It may be deleted.") from error
