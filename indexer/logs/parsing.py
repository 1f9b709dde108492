"""The SQL that turns lines into rows of the table `requests`."""

from collections.abc import Iterable

from indexer.logs.formats.layout import Layout, literal
from indexer.text_blocks import LONGEST_LINE

_PRIVATE = (
    r"^(?:::ffff:)?(?:10|127|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\."
    r"|^(?:::1$|f[cd]\w\w:|fe80:|unix:|unknown$|-?$)"
)
# Only a row whose fate is 'page' has the columns from `at` to `agent`, and only a skipped one keeps its `line`.
SCHEMA = rf"""
    CREATE TYPE fate AS ENUM (
        'page', 'asset', 'redirect', 'error', 'method', 'prefetch', 'event', 'anonymous', 'skipped');
    CREATE TABLE requests (
        file INT, fate fate, fingerprint UBIGINT,
        "at" BIGINT, visitor UBIGINT, forwarded_visitor UBIGINT, is_private BOOL,
        host TEXT, request TEXT, referrer TEXT, agent TEXT, line TEXT
    );
    CREATE MACRO is_private(address) AS regexp_matches(address, '{_PRIVATE}');
    CREATE MACRO first_public(addresses) AS
        list_filter(string_split(replace(addresses, ' ', ''), ','), lambda address: NOT is_private(address))[1];
    CREATE MACRO without_port(address) AS
        CASE WHEN contains(address, ':') THEN regexp_replace(address, '^([\d.]+|\[.*\]):\d+$', '\1') ELSE address END;
    -- A count since 1970 may be of seconds, milliseconds, microseconds or nanoseconds: its size tells which.
    CREATE MACRO counted_time(count) AS try((count * pow(1000, 2 - floor((log10(count) - 8) / 3)))::BIGINT);
    CREATE MACRO microseconds(time) AS coalesce(
        epoch_us(try_strptime(time, '%d/%b/%Y:%H:%M:%S %z')),
        counted_time(try_cast(time AS DOUBLE)),
        try(epoch_us(time::TIMESTAMPTZ)),
        epoch_us(try_strptime(trim(time, '[]'), [
            '%d/%b/%Y:%H:%M:%S %z', '%d/%b/%Y:%H:%M:%S.%f %z', '%Y-%m-%d %H:%M:%S %z', '%Y-%m-%d %H:%M:%S.%f %z'])));
"""
# A CDN's addresses are public, and so are visitors' own proxies. But nearly all that a CDN sends is forwarded.
TRUST_FORWARDING = """
    UPDATE requests SET visitor = forwarded_visitor WHERE forwarded_visitor IS NOT NULL
        AND file IN (SELECT file FROM requests GROUP BY file HAVING count(forwarded_visitor) > count(visitor) / 2)
"""
_PLAUSIBLE_TIMES = "631152000000000 AND 4102444800000000"  # 1990 to 2100


def cut_lines(lines: str, layout: Layout) -> str:
    """`lines` is a query for `file` and `line`."""
    # A log that was emptied while its server wrote to it begins with zero bytes.
    tidy = f"""CASE WHEN line < '!' THEN ltrim(line, ' \t' || chr(0))
        WHEN strlen(line) > {LONGEST_LINE} THEN 'A line too long to read' ELSE line END"""
    lines = f"SELECT file, {tidy} AS line FROM ({lines})"
    source = f"SELECT file, line, line AS raw FROM ({lines}) WHERE line <> '' AND NOT starts_with(line, '#')"
    for unwrap in layout.unwrap:
        source = f"SELECT file, {unwrap} AS line, raw FROM ({source})"
    return f"SELECT file, raw, raw AS content, {layout.parts} AS parts FROM ({source})"


def cut_rows(rows: str, file: int) -> str:
    """`rows` is a query for a table's page views. Any of its cells could name a visitor, so none is shown."""
    shown = "A row that is damaged, or has no time or no URL"
    return f"SELECT {file} AS file, '{shown}' AS raw, parts AS content, parts FROM ({rows}) parts"


def insert_requests(cut: str, layout: Layout, asset_endings: Iterable[str], fingerprints: bool) -> str:
    """Most lines of a log are for assets. Their request is all that is looked at, which halves the work."""
    fields = layout.fields
    asset = literal(rf"^\w+ [^? ]*\.(?:{'|'.join(asset_endings)})(?:[? ]|$)")
    time = "time" if layout.is_timed else "microseconds(time)"
    if layout.time_format:
        time = f"epoch_us(try_strptime(time, {literal(layout.time_format)}))"
    return f"""
        INSERT INTO requests
        WITH cut AS ({cut}),
        outlined AS (SELECT *, CASE WHEN {layout.fits} THEN {fields.request} END AS request FROM cut),
        sorted AS (SELECT *, NOT regexp_matches(request, {asset}) AS wanted FROM outlined),
        fields AS (
            SELECT file, raw, content, request, wanted, parts,
                CASE WHEN wanted THEN {fields.time} END AS time,
                CASE WHEN wanted THEN try_cast({fields.status} AS USMALLINT) END AS status,
                CASE WHEN wanted THEN {fields.address} END::TEXT AS address
            FROM sorted),
        timed AS (SELECT *, CASE WHEN wanted THEN {time} END AS "at" FROM fields),
        fated AS (
            SELECT *, CASE
                WHEN NOT wanted THEN 'asset'::fate
                WHEN ("at" BETWEEN {_PLAUSIBLE_TIMES} AND status < 1000) IS NOT TRUE THEN 'skipped'::fate
                WHEN status BETWEEN 300 AND 399 AND status <> 304 THEN 'redirect'::fate
                WHEN status NOT BETWEEN 100 AND 399 THEN 'error'::fate
                WHEN status NOT IN (200, 304) OR NOT starts_with(request, 'GET ') THEN 'method'::fate
                ELSE coalesce(({fields.aside})::fate, 'page'::fate) END AS fate
            FROM timed),
        flagged AS (SELECT *, fate = 'page'::fate AS is_page FROM fated),
        pages AS (
            SELECT *,
                CASE WHEN is_page THEN {_client(layout)} END AS client,
                CASE WHEN is_page THEN coalesce({fields.agent}, '') END::TEXT AS agent
            FROM flagged)
        SELECT file, fate, {"hash(content)" if fingerprints else "NULL"},
            "at",
            CASE WHEN is_page THEN hash(client, agent) END,
            CASE WHEN is_page THEN {_forwarded_visitor(layout)} END,
            is_private(client),
            CASE WHEN is_page THEN coalesce({fields.host},
                CASE WHEN starts_with(request, 'GET http') THEN split_part(request, '/', 3) END) END,
            CASE WHEN is_page THEN request END,
            CASE WHEN is_page THEN coalesce({fields.referrer}, '') END,
            agent,
            CASE WHEN fate = 'skipped'::fate THEN raw END
        FROM pages
    """


def _forwarded_visitor(layout: Layout) -> str:
    forwarded = layout.fields.forwarded
    if forwarded == "NULL":
        return "NULL"
    return f"""CASE WHEN {forwarded} NOT IN ('', '-') AND NOT is_private(address)
        THEN hash(without_port(coalesce(first_public({forwarded}), client)), agent) END"""


def _client(layout: Layout) -> str:
    """Behind a proxy the logged address is the proxy's own, and the visitor is the client that it forwarded."""
    direct = "CASE WHEN contains(address, ',') THEN split_part(address, ',', 1) ELSE address END"
    forwarded = layout.fields.forwarded
    if forwarded == "NULL":
        return f"without_port({direct})"
    return f"""without_port(CASE WHEN is_private(address) AND {forwarded} NOT IN ('', '-')
        THEN coalesce(first_public({forwarded}), {forwarded}) ELSE {direct} END)"""
