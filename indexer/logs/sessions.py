"""Follows each visitor through the table `views`, to make the tables `steps`, `sessions`, `clicks` and `searches`."""

from cala_core.study import referrers
from indexer.logs.database import Database
from indexer.logs.views import UNSAID, origin_id

MINUTE = 60_000_000
HOUR, DAY = 60 * MINUTE, 1440 * MINUTE
IDLE = 30 * MINUTE
_CLOCKS_APART = 2 * MINUTE  # at most, between a site's servers
FROM_RESULTS = f"origin = {origin_id(referrers.SITE_SEARCH)}"

# Within a second an arrival comes before a click, and the rest of the order only has to be the same in every run.
_TIES = "source NULLS FIRST, page, origin, term"
# Repeated lines tie, and a second sort could part them otherwise, so the second window follows the first's numbers.
# `arg_max` stands for `last_value(… IGNORE NULLS)`, which takes quadratic time on one visitor's long run of nulls.
_STEPS = f"""
    WITH looking_back AS (
        SELECT *,
            row_number() OVER visit AS step,
            lag(page) OVER visit AS page_before,
            coalesce("at" - lag("at") OVER visit > {IDLE}, true) AS after_idling,
            -- Reloading the landing page, or going back to it, sends the engine's referrer again.
            arg_max(CASE WHEN is_search THEN page END, "at") OVER earlier = page
                AND "at" - max(CASE WHEN is_search THEN "at" END) OVER earlier <= {IDLE} AS is_landing_again
        FROM {{views}} WHERE page IS NOT NULL
        WINDOW visit AS (PARTITION BY {{visitor}} ORDER BY {{turn}}, {_TIES}),
            earlier AS (visit ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)),
    started AS (SELECT *, after_idling OR (is_search AND is_landing_again IS NOT TRUE) AS starts FROM looking_back),
    sourced AS (
        SELECT *,
            CASE WHEN source = {UNSAID} THEN CASE WHEN NOT starts THEN page_before END ELSE source END AS came_from,
            hash({{visitor}}, count_if(starts) OVER visit) AS session,
            arg_max(CASE WHEN starts THEN page END, step) OVER visit AS landing
        FROM started WINDOW visit AS (PARTITION BY {{visitor}} ORDER BY step ROWS UNBOUNDED PRECEDING))
    SELECT visitor, session, step, "at", page, origin, is_search, term, is_results, after_idling, starts, landing,
        came_from IS NOT NULL AS is_from_a_page, came_from = page_before AS is_direct,
        -- A reload is no click. Only clicks between pages of the hierarchy are studied.
        CASE WHEN least(came_from, page) > 0 AND came_from <> page AND page IS DISTINCT FROM page_before
            THEN came_from END AS source
    FROM sourced
"""
# Few visitors begin with a click, or pass midnight with steps enough to fill a day. Only they need the slower look.
_UNUSUAL = f"""
    CREATE TABLE unusual AS SELECT DISTINCT visitor FROM steps
    WHERE CASE WHEN after_idling THEN is_from_a_page ELSE "at" % {DAY} <= {IDLE} AND step >= {DAY // IDLE} END
"""
_SESSIONS = """
    CREATE TABLE sessions AS
    SELECT visitor, min("at") AS "at", min(landing) AS landing, min(origin) FILTER (starts) AS origin,
        bool_or(starts AND is_search) AS is_search, min(page) <> max(page) AS continued,
        arg_min(page, step) FILTER (source = landing) AS next_page
    FROM steps GROUP BY session, visitor
"""
# Going back to a page sends its old referrer again, so a pair repeats only where it follows on its source.
_CLICKS = """
    CREATE TABLE clicks AS
    SELECT visitor, min("at") AS "at", source, page, greatest(1, count_if(is_direct))::INT AS clicks
    FROM steps WHERE source IS NOT NULL GROUP BY session, visitor, source, page
"""
# A search is one term in one session. It leads on until another term, or until the visitor comes from elsewhere.
_SEARCHES = f"""
    CREATE TABLE searches AS
    WITH walks AS MATERIALIZED (
        SELECT visitor, session, step, "at", page, term, is_results, is_from_a_page OR {FROM_RESULTS} AS leads_on
        FROM steps WHERE visitor IN (SELECT visitor FROM views WHERE term IS NOT NULL)),
    shown AS (SELECT visitor, "at", arg_max(session, step) AS session, max(step) AS step FROM walks GROUP BY ALL),
    typing AS (
        SELECT visitor, session, step, typed."at", term, true AS is_results
        FROM (FROM views WHERE page IS NULL) typed ASOF JOIN shown USING (visitor, "at")
        WHERE typed."at" - shown."at" <= {IDLE}),
    finished AS (
        SELECT *, row_number() OVER walk AS place FROM (FROM walks UNION ALL BY NAME FROM typing)
        WINDOW walk AS (PARTITION BY session ORDER BY step, page IS NULL, "at", term)
        QUALIFY page IS NOT NULL OR lead(is_results) OVER walk IS NOT TRUE),
    led AS (
        SELECT *, arg_max(term, place) OVER walk AS sought FROM finished
        WINDOW walk AS (PARTITION BY session ORDER BY place ROWS UNBOUNDED PRECEDING)
        QUALIFY arg_max(CASE WHEN term IS NOT NULL THEN true WHEN NOT leads_on THEN false END, place) OVER walk)
    SELECT visitor, min("at") AS "at", sought AS term, arg_max(page, place) FILTER (NOT is_results) AS page,
        count(*) FILTER (NOT is_results) AS clicks
    FROM led GROUP BY session, visitor, sought
"""


def follow_visitors(db: Database) -> None:
    db.run("CREATE TABLE steps AS " + _STEPS.format(views="views", visitor="visitor", turn='"at"'))
    if db.value(_UNUSUAL):
        again = _STEPS.format(views=f"({_in_true_order('FROM unusual')})", visitor="visitor, stay", turn="turn")
        db.run(f"DELETE FROM steps WHERE visitor IN (FROM unusual); INSERT INTO steps {again}")
    for table in (_SESSIONS, _CLICKS, _SEARCHES):
        db.run(table)


def stays(visitors: str) -> str:
    """SQL for these visitors' page views, each with the time at which its `stay` began.

    A stay lasts until the visitor idles, or until its second midnight: only a program goes on for so long, and a kept
    study would have to hold all its steps.
    """
    return f"""
        SELECT * EXCLUDE (after_idling, woke),
            greatest(woke, (woke // {DAY} + ("at" // {DAY} - woke // {DAY}) // 2 * 2) * {DAY}) AS stay
        FROM (SELECT *, max(CASE WHEN after_idling THEN "at" END) OVER (PARTITION BY visitor ORDER BY "at") AS woke
            FROM (SELECT *, coalesce("at" - lag("at") OVER (PARTITION BY visitor ORDER BY "at") > {IDLE}, true)
                    AS after_idling
                FROM views WHERE page IS NOT NULL AND visitor IN ({visitors})))"""


def _in_true_order(visitors: str) -> str:
    """A stay may begin with a click from a page that is only viewed a moment later. Then a server's clock is slow,
    and the arrival from outside takes its `turn` first.
    """
    return f"""
        WITH staying AS MATERIALIZED ({stays(visitors)}),
        openings AS (
            SELECT visitor, stay, min("at") FILTER (source IS NULL) AS arrival
            FROM staying WHERE "at" <= stay + {_CLOCKS_APART} GROUP BY ALL
            HAVING arrival > stay
                AND list_contains(list(page) FILTER ("at" > stay), min(source) FILTER ("at" = stay AND source <> page)))
        SELECT staying.*, CASE WHEN "at" = arrival AND source IS NULL THEN stay - 1 ELSE "at" END AS turn
        FROM staying LEFT JOIN openings USING (visitor, stay)"""
