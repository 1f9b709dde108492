"""Visits added up by the local hour, which is all that a report is made from and all that a kept study holds of them.

A page view or a click belongs to its own hour, and a session or a search to the one in which it began.
"""

import glob
import os
from pathlib import Path

import duckdb
import msgspec
from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy
from indexer.logs.bookmarks import ReadLog
from indexer.logs.database import Database
from indexer.logs.formats.layout import literal
from indexer.logs.intake import Intake
from indexer.logs.open_visits import LOTS, code, is_among, under_way
from indexer.logs.sessions import DAY, FROM_RESULTS, HOUR
from indexer.logs.time_zones import UTC
from indexer.logs.views import Names, page_id

_ROW_GROUP = 30_000
FEW_LOTS = 8  # enough to notice that one visitor made most of a total, and too few to follow anybody by
SAMPLE = '(hash("at", page) >> 1)::BIGINT'  # each hour keeps its least, by which to know the same traffic again


class Ledger(Struct):
    """What a study has to remember besides its totals."""

    salt: int
    time_zone: str = UTC
    intake: Intake = msgspec.field(default_factory=Intake)
    names: Names = msgspec.field(default_factory=Names)
    logs: list[ReadLog] = []


class _Total(Struct):
    keys: str
    sums: str
    rows: str  # a query for `visitor`, `at`, the keys and what is summed
    unit: int = HOUR

    def query(self, name: str, with_stored: bool, condition: str = "true") -> str:
        """The rows of this run that meet the condition, and those that the study has stored."""
        hour = f'to_local("at") // {self.unit} * {self.unit // HOUR}'
        columns = ", ".join([*self.keys.split(), *self.sums.split()])
        fresh = f"SELECT {hour} AS hour, {columns} FROM ({self.rows}) counted WHERE {condition}"
        return f"{fresh} UNION ALL SELECT hour, {columns} FROM stored WHERE kind = '{name}'" if with_stored else fresh


_BY_LOT = f'SELECT visitor, "at", (visitor % {LOTS})::UTINYINT AS lot'
_BY_FEW_LOTS = f'SELECT visitor, "at", (visitor % {FEW_LOTS})::UTINYINT AS lot'
_TOTALS = {
    "hours": _Total(
        "", "first last sample", f'SELECT visitor, "at", "at" AS first, "at" AS last, {SAMPLE} AS sample FROM steps'
    ),
    "viewed": _Total(
        "page",
        "count from_results",
        f'SELECT visitor, "at", page, 1 AS count, ({FROM_RESULTS} AND NOT is_results)::INT AS from_results FROM steps',
    ),
    "clicked": _Total(
        "lot source page", "count votes", f"{_BY_FEW_LOTS}, source, page, clicks AS count, 1 AS votes FROM clicks"
    ),
    "entered": _Total(
        "origin is_search page next_page",
        "count",
        """SELECT visitor, "at", origin, is_search, CASE WHEN is_search THEN landing END AS page,
            CASE WHEN is_search THEN next_page END AS next_page, 1 AS count FROM sessions""",
    ),
    "searched": _Total(
        "lot term page", "count clicks", f"{_BY_FEW_LOTS}, term, page, 1 AS count, clicks FROM searches"
    ),
    # The measures of `cala_core.study.periods`, for each day and lot.
    "daily_views": _Total("lot", "page_views", f"{_BY_LOT}, 1 AS page_views FROM steps", DAY),
    "daily_sessions": _Total(
        "lot",
        "sessions search_sessions continued",
        f"""{_BY_LOT}, 1 AS sessions, is_search::INT AS search_sessions, (is_search AND continued)::INT AS continued
        FROM sessions""",
        DAY,
    ),
    "daily_clicks": _Total(
        "lot",
        "votes child_votes",
        f"{_BY_LOT}, 1 AS votes, (source = parent)::INT AS child_votes FROM clicks JOIN parents USING (page)",
        DAY,
    ),
    "daily_searches": _Total(
        "lot",
        "searches followed clicks",
        f"{_BY_LOT}, 1 AS searches, (page IS NOT NULL)::INT AS followed, clicks FROM searches",
        DAY,
    ),
}
DAILY = {name: total.sums.split() for name, total in _TOTALS.items() if total.unit == DAY}
_NOT_SUMMED = {"first": "min", "last": "max", "sample": "min"}


def open_totals(db: Database, path: Path) -> Ledger:
    """Make the view `stored` of a kept study."""
    try:
        db.run(f"CREATE VIEW stored AS FROM read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)")
        db.run("SELECT max(hash(stored)) FROM stored")  # so that damage anywhere shows here
        return msgspec.json.decode(db.value("SELECT ledger FROM stored WHERE kind = 'ledger'"), type=Ledger)
    except (duckdb.Error, msgspec.DecodeError) as error:
        raise CalaError(f"The totals in {path} are missing or damaged. Delete the study, and make it anew.") from error


def add_up(db: Database, hierarchy: Hierarchy | None, names: Names, with_stored: bool) -> None:
    """Make a view for each total. A click is on a child link if the tree says so now; without a tree, none is."""
    nodes = hierarchy.nodes if hierarchy else {}
    parents = {
        number: hierarchy.parent_page(nodes[page])
        for number, page in names.pages.items()
        if hierarchy and page in nodes
    }
    rows = ((number, page_id(parent.key) if parent else 0) for number, parent in parents.items())
    db.load("parents", {"page": "BIGINT", "parent": "BIGINT"}, rows)
    for name, total in _TOTALS.items():
        db.run(f"CREATE VIEW {name} AS {total.query(name, with_stored)}")


def write_totals(db: Database, path: Path, ledger: Ledger, with_stored: bool, will_grow: bool) -> None:
    """One Parquet file, in which `kind` names each row's table. Open visits are kept as steps, and in no total."""
    is_open = "false"
    if will_grow:
        end = db.value('SELECT coalesce(max("at"), 0) FROM steps')
        db.run(f"CREATE TABLE open_visits AS {under_way(end)}")
        is_open = is_among("open_visits", "counted")
    tables = [f"SELECT 'open' AS kind, * REPLACE ({code(ledger.salt)} AS visitor) FROM views counted WHERE {is_open}"]
    for name, total in _TOTALS.items():
        sums = [f"{_NOT_SUMMED.get(column, 'sum')}({column})::BIGINT AS {column}" for column in total.sums.split()]
        rows = total.query(name, with_stored, f"NOT {is_open}")
        columns = ", ".join([*total.keys.split(), *sums])
        # Sorted, since the order in which rows were met would tell which came from one visit.
        tables.append(f"SELECT '{name}' AS kind, hour, {columns} FROM ({rows}) GROUP BY ALL ORDER BY ALL")
    shape = " UNION ALL BY NAME ".join(f"({table})" for table in tables)
    db.run(f"SET preserve_insertion_order = true; CREATE TABLE kept AS SELECT *, '' AS ledger FROM ({shape}) LIMIT 0")
    for table in tables:  # one at a time, to stay within the memory
        db.run(f"INSERT INTO kept BY NAME {table}")
    db.run("INSERT INTO kept (kind, ledger) VALUES ('ledger', ?)", msgspec.json.encode(ledger).decode())
    db.run(f"COPY kept TO {literal(str(path))} (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {_ROW_GROUP})")
    with path.open("rb+") as file:  # the totals that these replace are about to be deleted
        os.fsync(file.fileno())
