"""The ways in which people and spreadsheets write the times of a table."""

import re

from cala_core.errors import CalaError
from indexer.logs.database import Database
from indexer.logs.tables import headings
from indexer.logs.tables.containers import Table

ROUNDED = r"\d(?:[.,]\d{1,8})?E\+\d\d$"  # 1.78104E+15, as a spreadsheet saves a long number
_SAMPLE = 100
_NUMERIC_DATE = r"^(\d\d?)([./-])(\d\d?)[./-](\d{4}|\d\d)\b,?"  # 09/06/2026 or 9.6.26
_WORDED_DATES = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d-%b-%y", "%d-%b-%Y", "%Y-%m-%d")
_CLOCKS = ("%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H:%M:%S %z")
_SPREADSHEET_DAYS = r"\d{5}[.,]\d+$"
_SPREADSHEET_1970 = 25569  # spreadsheets count days from 1900
_WITHOUT_ZONE = r"[^:]*\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp][Mm])?$"


class Sample:
    """The first cells of a column. `cells` is a query for all of them."""

    def __init__(self, db: Database, cells: str) -> None:
        self.query = f"(FROM {cells} sampled(cell) WHERE cell IS NOT NULL LIMIT {_SAMPLE})"
        self.cells: list[str] = [cell for (cell,) in db.rows(f"FROM {self.query}")]

    def mostly(self, pattern: str) -> bool:
        return sum(bool(re.match(pattern, cell)) for cell in self.cells) > len(self.cells) / 2


def microseconds(db: Database, table: Table, times: str, date_order: str | None) -> str:
    """SQL over `time`, for the way in which this table writes it. `times` is a query for that column."""
    sample, roles = Sample(db, times), headings.by_role(table.columns)
    if sample.mostly(ROUNDED):
        raise CalaError(
            f"A spreadsheet has rounded the times of {table.name}, as in {sample.cells[0]}. Give the original."
        )
    if sample.mostly(r"[\d.]{9,}$") and not sample.mostly(rf"{_NUMERIC_DATE}|{_SPREADSHEET_DAYS}"):
        return "counted_time(try_cast(time AS DOUBLE))"
    if sample.mostly(_SPREADSHEET_DAYS):
        days = f"try_cast(replace(time, ',', '.') AS DOUBLE) - {_SPREADSHEET_1970}"
        moment = f"try((({days}) * 86400)::BIGINT * 1000000)"
    elif sample.mostly(r".*\d:\d\d") or not sample.cells:
        moment = _written(db, table, times, sample, date_order)
    elif "total" in roles:
        raise CalaError(f"{table.name} {headings.totals(roles['total'][0])}")
    else:
        raise CalaError(f"{table.name} has no time of day, so its page views cannot be put in order.")
    is_utc = re.search("utc|gmt", roles["time"][0], re.IGNORECASE)
    return f"from_local({moment})" if sample.mostly(f"{_WITHOUT_ZONE}|{_SPREADSHEET_DAYS}") and not is_utc else moment


def _written(db: Database, table: Table, times: str, sample: Sample, date_order: str | None) -> str:
    """For a date and a time of day."""
    dates: tuple[str, ...] = _WORDED_DATES
    if sample.mostly(_NUMERIC_DATE):
        day = "%d/%m" if (date_order or _date_order(db, table, times, sample.cells[0])) == "dmy" else "%m/%d"
        dates = (f"{day}/%y", f"{day}/%Y")
    spelt = (
        rf"regexp_replace(regexp_replace(time, '{_NUMERIC_DATE}', '\1/\3/\4'), ',?[\s\x{{a0}}\x{{202f}}]+', ' ', 'g')"
    )
    worded = f"epoch_us(try_strptime({spelt}, {[f'{date} {clock}' for date in dates for clock in _CLOCKS]}))"
    likeliest = "try(epoch_us(time::TIMESTAMPTZ))" if sample.mostly(r"\d{4}") else worded
    moment = f"coalesce({likeliest}, microseconds(time), {worded})"
    if sample.cells and not db.value(f"SELECT count({moment}) FROM {sample.query} sampled(time)"):
        raise CalaError(
            f"The times of {table.name} cannot be read, as in {sample.cells[0][:40]}. "
            "Write them as in 2030-05-13 09:30:05, or with a zone as in 2030-05-13 09:30:05+02:00."
        )
    return moment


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
