"""Tables of page views, as analytics tools export them and people save them: CSV, JSON or Parquet.

Each kind becomes a query for `visitor`, `time`, `url`, `referrer`, `agent`, `method`, `status` and `is_view`.
"""

from msgspec import Struct
from msgspec.structs import replace

from indexer.logs.database import Database
from indexer.logs.formats.layout import Layout, LogFields
from indexer.logs.tables import ga4, matomo, plain
from indexer.logs.tables.containers import Table

# Spreadsheets often lack the scheme: `www.example.org/a`.
_WITH_SCHEME = """CASE WHEN contains({0}, '://') OR starts_with({0}, '/') OR {0} IN ('', '-')
    THEN {0} ELSE 'https://' || {0} END"""
_TARGET = f"replace({_WITH_SCHEME.format('parts.url')}, ' ', '%20')"
_FIELDS = LogFields(
    time="parts.time",
    status="parts.status",
    request=f"CASE WHEN parts.is_view THEN parts.method || ' ' || {_TARGET} ELSE 'GET /' END",
    address="replace(parts.visitor, ',', '.')",  # a spreadsheet takes `17.42` for a number
    referrer=_WITH_SCHEME.format("parts.referrer"),
    agent="parts.agent",
    aside="CASE WHEN NOT parts.is_view THEN 'event' WHEN coalesce(parts.visitor, '') = '' THEN 'anonymous' END",
)


class PageViews(Struct):
    layout: Layout
    rows: str  # SQL


def page_views(db: Database, table: Table, date_order: str | None) -> PageViews:
    """The time of each row is in microseconds."""
    if table.container == "Parquet":
        table = replace(table, columns=tuple(column for column, *_ in db.rows(f"DESCRIBE FROM {table.scan()}")))
    if ga4.SIGN in table.columns:
        name, rows = "Google Analytics 4", ga4.rows(table)
    elif any(matomo.SIGN in column for column in table.columns):
        name, rows = "Matomo's visit log", matomo.rows(table)
    else:
        name, rows = "a table of page views", plain.rows(db, table, date_order)
    return PageViews(Layout(f"{name}, as {table.container}", "", "true", _FIELDS, is_timed=True), rows)
