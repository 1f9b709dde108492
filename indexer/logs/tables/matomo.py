"""Matomo's visit log (`Live.getLastVisitsDetails`): a row for each visit, with a list of its actions.

{"visitorId": "9f86d081884c7d65", "firstActionTimestamp": 1781035205, "referrerUrl": "https://www.google.com/",
 "actionDetails": [{"type": "action", "url": "https://example.org/", "timestamp": 1781042405}]}

CSV has a column for each field of each action: `url (actionDetails 0)` or `actionDetails_0_url`.
"""

import re

from cala_core.errors import CalaError
from indexer.logs.tables.containers import Table, quoted

SIGN = "actionDetails"
_VISIT = ("visitorId", "idVisit", "firstActionTimestamp", "referrerUrl")
_ACTION = ("type", "url", "timestamp", "siteSearchKeyword")
_NUMBER = re.compile(rf"{SIGN}[ _](\d+)")
_ZONE_STEP = 900  # seconds: every time zone is so many quarters of an hour from UTC


def rows(table: Table) -> str:
    types = dict.fromkeys(_VISIT, "TEXT") | {SIGN: f"STRUCT({', '.join(f'{quoted(name)} TEXT' for name in _ACTION)})[]"}
    visitor, visit, began, referrer = (_cell(table, name) for name in _VISIT)
    actions = _actions_in_columns(table) if table.container == "CSV" else SIGN
    # An action's timestamp is shifted to the site's time zone, and the visit's is not.
    visits = f"""SELECT coalesce({visitor}, {visit}) AS visitor, {referrer} AS arrival, {actions} AS actions,
            list_min([try_cast(action.timestamp AS BIGINT) FOR action IN actions])
                - try_cast({began} AS BIGINT) AS ahead
        FROM {table.scan(types)}"""
    # Matomo keeps the terms of a search in place of its page, and no referrer but the visit's.
    address = """CASE WHEN action.type = 'search'
        THEN '/search?q=' || url_encode(coalesce(action.siteSearchKeyword, '')) ELSE action.url END"""
    # A damaged row has no list of actions. It gets an empty action, to be counted as skipped.
    views = "coalesce(list_filter(actions, lambda action: action.type IN ('action', 'search')), [NULL])"
    return f"""SELECT visitor, url, referrer, NULL AS agent, 'GET' AS method, 200 AS status, true AS is_view,
            try((try_cast(time AS BIGINT) - shift) * 1000000 + place) AS time
        FROM (SELECT visitor, coalesce(round(ahead / {_ZONE_STEP}) * {_ZONE_STEP}, 0)::BIGINT AS shift,
                unnest(urls) AS url, unnest(list_prepend(arrival, urls[:-2])[:len(urls)]) AS referrer,
                unnest([action.timestamp FOR action IN views]) AS time, unnest(range(len(urls))) AS place
            FROM (SELECT *, {views} AS views, [{address} FOR action IN views] AS urls FROM ({visits})))"""


def _cell(table: Table, *names: str) -> str:
    known = [name for name in names if name in table.columns or table.container == "JSON"]
    return f"nullif({quoted(known[0])}::TEXT, '')" if known else "NULL::TEXT"


def _actions_in_columns(table: Table) -> str:
    numbers = sorted({int(found[1]) for column in table.columns if (found := _NUMBER.search(column))})
    if not any(column.startswith("timestamp (") or column.endswith("_timestamp") for column in table.columns):
        raise CalaError(f"{table.name} is a visit log of Matomo without its actions' timestamps. Export it as JSON.")

    def action(number: int) -> str:
        cells = (_cell(table, f"{name} ({SIGN} {number})", f"{SIGN}_{number}_{name}") for name in _ACTION)
        return "{" + ", ".join(f"{quoted(name)}: {cell}" for name, cell in zip(_ACTION, cells, strict=True)) + "}"

    return f"[{', '.join(map(action, numbers))}]"
