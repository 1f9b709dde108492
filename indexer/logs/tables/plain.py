"""Any table with a row for each page view."""

import re

from cala_core.errors import CalaError
from indexer.logs.database import Database
from indexer.logs.tables import headings
from indexer.logs.tables.containers import Table, quoted

_VIEW_EVENTS = ("pageview", "page", "view", "pageviewed", "viewedpage", "")
_SAMPLE = 100
_NUMERIC_DATE = r"^(\d\d?)([./-])(\d\d?)[./-](\d{4}|\d\d)\b,?"  # 09/06/2026 or 9.6.26
_WORDED_DATES = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d-%b-%y", "%d-%b-%Y", "%Y-%m-%d")
_CLOCKS = ("%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H:%M:%S %z")
_SPREADSHEET_1970 = 25569  # spreadsheets count days from 1900


def rows(db: Database, table: Table, date_order: str | None) -> str:
    if headings.missing(table.columns):
        raise CalaError(f"{table.name} {headings.why_unfit(table.columns) or 'is not a table of page views.'}")
    roles = headings.by_role(table.columns)
    scan = table.scan({column: "TEXT" for columns in roles.values() for column in columns})
    cells = {role: [f"nullif(trim({quoted(name)}::TEXT), '')" for name in names] for role, names in roles.items()}

    def cell(role: str, default: str = "NULL") -> str:
        return f"coalesce({', '.join([*cells.get(role, ()), default])})::TEXT"

    time = cells["time"][0]
    if "date" in cells:
        time = f"CASE WHEN regexp_matches({time}, '^\\d\\d?:') THEN {cell('date')} || ' ' || {time} ELSE {time} END"
    event = f"regexp_replace(lower({cell('event', repr(''))}), '[^a-z]', '', 'g')"
    times = f"(SELECT {time} AS time FROM {scan})"
    return f"""SELECT * REPLACE ({_microseconds(db, table, times, date_order)} AS time) FROM (
        SELECT {cell("visitor")} AS visitor, {time} AS time, {cells["url"][0]} AS url, {cell("referrer")} AS referrer,
            {cell("agent")} AS agent, {cell("method", "'GET'")} AS method, {event} IN {_VIEW_EVENTS} AS is_view,
            coalesce(try_cast({cell("status")} AS USMALLINT), 200) AS status
        FROM {scan}) WHERE coalesce(visitor, time, url) IS NOT NULL"""


def _microseconds(db: Database, table: Table, times: str, date_order: str | None) -> str:
    """SQL over `time`, for the way in which this table writes it."""
    sample = [time for (time,) in db.rows(f"FROM {times} WHERE time IS NOT NULL LIMIT {_SAMPLE}")]

    def mostly(pattern: str) -> bool:
        return sum(bool(re.match(pattern, time)) for time in sample) > len(sample) / 2

    if mostly(r"\d[.,]\d{1,8}E\+\d\d$"):
        raise CalaError(f"A spreadsheet has rounded the times of {table.name}, as in {sample[0]}. Give the original.")
    if mostly(r"\d{5}[.,]\d+$"):
        days = f"try_cast(replace(time, ',', '.') AS DOUBLE) - {_SPREADSHEET_1970}"
        return f"try((({days}) * 86400)::BIGINT * 1000000)"
    if mostly(r"[\d.]{9,}$") and not mostly(_NUMERIC_DATE):
        return "counted_time(try_cast(time AS DOUBLE))"
    if sample and not mostly(r".*\d:\d\d"):
        total = headings.by_role(table.columns).get("total")
        reason = headings.totals(total[0]) if total else "has no time of day, so its page views cannot be put in order."
        raise CalaError(f"{table.name} {reason}")
    dates: tuple[str, ...] = _WORDED_DATES
    if mostly(_NUMERIC_DATE):
        day = "%d/%m" if (date_order or _date_order(db, table, times, sample[0])) == "dmy" else "%m/%d"
        dates = (f"{day}/%y", f"{day}/%Y")
    spelt = (
        rf"regexp_replace(regexp_replace(time, '{_NUMERIC_DATE}', '\1/\3/\4'), ',?[\s\x{{a0}}\x{{202f}}]+', ' ', 'g')"
    )
    worded = f"epoch_us(try_strptime({spelt}, {[f'{date} {clock}' for date in dates for clock in _CLOCKS]}))"
    likeliest = "try(epoch_us(time::TIMESTAMPTZ))" if mostly(r"\d{4}") else worded
    return f"coalesce({likeliest}, microseconds(time), {worded})"


def _date_order(db: Database, table: Table, times: str, example: str) -> str:
    """Only a number above 12 tells the day from the month, or else the dots of `9.6.2026`."""
    first, separator, second = (f"regexp_extract(time, '{_NUMERIC_DATE}', {group})" for group in (1, 2, 3))
    day_first, month_first = db.rows(
        f"""SELECT bool_or(try_cast({first} AS INT) > 12 OR {separator} = '.'), bool_or(try_cast({second} AS INT) > 12)
        FROM {times}"""
    )[0]
    if day_first == month_first:
        raise CalaError(
            f"In {table.name}, {example[:30]} may begin with the day or with the month. "
            "Say which with --date-order dmy or mdy, or with date_order under [logs] in cala.toml."
        )
    return "dmy" if day_first else "mdy"
