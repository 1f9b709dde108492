"""Google Analytics 4's BigQuery export: a row for each event, with its page in a list of parameters.

{"event_timestamp": "1781035205000000", "event_name": "page_view", "user_pseudo_id": "17.42",
 "event_params": [{"key": "page_location", "value": {"string_value": "https://example.org/"}}]}
"""

from cala_core.errors import CalaError
from cala_core.study.pages import RESULTS_AS_TYPED
from indexer.logs.tables.containers import Table

SIGN = "event_params"
_PARAMETERS = "STRUCT(key TEXT, value STRUCT(string_value TEXT))[]"
_COLUMNS = {"event_timestamp": "TEXT", "event_name": "TEXT", "user_pseudo_id": "TEXT", SIGN: _PARAMETERS}
_SEARCHES = ("view_search_results", "search")


def rows(table: Table) -> str:
    if table.container != "JSON" and (lacking := _COLUMNS.keys() - set(table.columns)):
        raise CalaError(f"{table.name} is an export of Google Analytics without the column {min(lacking)}.")
    parameters = SIGN
    if table.container == "CSV":  # the cell holds JSON, which BigQuery's console wraps in {"event_params": …}
        shape = '[{"key": "TEXT", "value": {"string_value": "TEXT"}}]'
        parameters = f"""try(CASE WHEN starts_with({SIGN}, '[') THEN from_json({SIGN}, '{shape}')
            ELSE from_json({SIGN}, '{{"{SIGN}": {shape}}}').{SIGN} END)"""
    value = "list_filter(parameters, lambda each: each.key = '{}')[1].value.string_value".format
    # A search need not have its term in a page's URL. Its event stands for a request that is no page view.
    return f"""SELECT user_pseudo_id::TEXT AS visitor,
            CASE WHEN event_name IS NOT NULL THEN try_cast(event_timestamp AS BIGINT) END AS time,
            CASE WHEN event_name = 'page_view' THEN {value("page_location")}
                ELSE '{RESULTS_AS_TYPED}?q=' || url_encode(coalesce({value("search_term")}, '')) END AS url,
            {value("page_referrer")} AS referrer, NULL AS agent, 'GET' AS method, 200 AS status, is_view
        FROM (SELECT *, event_name IN {("page_view", *_SEARCHES)} AS is_view,
                CASE WHEN is_view THEN {parameters} END AS parameters
            FROM {table.scan(_COLUMNS)})"""
