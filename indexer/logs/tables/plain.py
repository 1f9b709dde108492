"""Any table with a row for each page view."""

from cala_core.errors import CalaError
from indexer.logs.database import Database
from indexer.logs.tables import headings
from indexer.logs.tables.containers import Table, quoted
from indexer.logs.tables.times import ROUNDED, Sample, microseconds

_VIEW_EVENTS = ("pageview", "page", "view", "pageviewed", "viewedpage", "")
# What databases, spreadsheets and analytics tools write for an empty cell.
_BLANKS = ["", "null", "none", "nan", "n/a", "#n/a", "undefined", "(not set)", "(none)", "(direct)"]


def rows(db: Database, table: Table, date_order: str | None) -> str:
    if headings.missing(table.columns):
        raise CalaError(f"{table.name} {headings.why_unfit(table.columns) or 'is not a table of page views.'}")
    roles = headings.by_role(table.columns)
    scan = table.scan({column: "TEXT" for columns in roles.values() for column in columns})
    cells = {role: [_filled(name) for name in names] for role, names in roles.items()}

    def cell(role: str, default: str = "NULL") -> str:
        return f"coalesce({', '.join([*cells.get(role, ()), default])})::TEXT"

    if (visitors := Sample(db, f"(SELECT {cell('visitor')} FROM {scan})")).mostly(ROUNDED):
        raise CalaError(
            f"A spreadsheet has rounded the visitors of {table.name}, as in {visitors.cells[0]}. Give the original."
        )
    time = cells["time"][0]
    if "date" in cells:
        time = f"CASE WHEN regexp_matches({time}, '^\\d\\d?:') THEN {cell('date')} || ' ' || {time} ELSE {time} END"
    event = f"regexp_replace(lower({cell('event', repr(''))}), '[^a-z]', '', 'g')"
    times = f"(SELECT {time} AS time FROM {scan})"
    # A spreadsheet saves its empty rows. In JSON, a row without values is a damaged one.
    counts = "coalesce(visitor, time, url) IS NOT NULL" if table.container == "CSV" else "true"
    return f"""SELECT * REPLACE ({microseconds(db, table, times, date_order)} AS time) FROM (
        SELECT {cell("visitor")} AS visitor, {time} AS time, {cells["url"][0]} AS url, {cell("referrer")} AS referrer,
            {cell("agent")} AS agent, {cell("method", "'GET'")} AS method, {event} IN {_VIEW_EVENTS} AS is_view,
            coalesce(try_cast({cell("status")} AS USMALLINT), 200) AS status
        FROM {scan}) WHERE {counts}"""


def _filled(column: str) -> str:
    text = f"trim({quoted(column)}::TEXT)"
    return f"CASE WHEN lower({text}) NOT IN {_BLANKS} THEN {text} END"
