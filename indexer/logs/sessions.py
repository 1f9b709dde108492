"""Page views as sessions and clicks, and those counted by page."""

from collections import Counter
from typing import Any

from msgspec import Struct

from cala_core.study import referrers
from cala_core.study.report import Arrivals
from cala_core.study.traffic import Period, Traffic
from indexer.logs.database import Database
from indexer.logs.views import UNSAID, Views

_IDLE = 30 * 60 * 1_000_000
_EARLIER_SHARE = 0.7  # of page views, to learn from

# Within a second an arrival comes before a click, and the rest of the order only has to be the same in every run.
# Repeated lines tie, and a second sort could part them otherwise, so the second window follows the first's numbers.
_STEPS = f"""
    CREATE TABLE steps AS
    WITH looking_back AS (
        SELECT *,
            row_number() OVER visit AS step,
            lag(page) OVER visit AS page_before,
            coalesce("at" - lag("at") OVER visit > {_IDLE}, true) AS after_idling,
            -- Reloading the landing page, or going back to it, sends the engine's referrer again.
            lag(CASE WHEN is_search THEN page END IGNORE NULLS) OVER visit = page
                AND "at" - lag(CASE WHEN is_search THEN "at" END IGNORE NULLS) OVER visit <= {_IDLE} AS is_landing_again
        FROM views WINDOW visit AS (PARTITION BY visitor ORDER BY "at", source NULLS FIRST, page, origin)),
    started AS (SELECT *, after_idling OR (is_search AND is_landing_again IS NOT TRUE) AS starts FROM looking_back),
    sourced AS (
        SELECT *,
            CASE WHEN source = {UNSAID} THEN CASE WHEN NOT starts THEN page_before END ELSE source END AS came_from,
            hash(visitor, count_if(starts) OVER visit) AS session,
            last_value(CASE WHEN starts THEN page END IGNORE NULLS) OVER visit AS landing
        FROM started WINDOW visit AS (PARTITION BY visitor ORDER BY step ROWS UNBOUNDED PRECEDING))
    SELECT session, "at", page, origin, starts, landing, came_from = page_before AS is_direct,
        -- A reload is no click. Only clicks between pages of the hierarchy are studied.
        CASE WHEN least(came_from, page) > 0 AND came_from <> page AND page IS DISTINCT FROM page_before
            THEN came_from END AS source
    FROM sourced
"""
_SESSIONS = """
    CREATE TABLE sessions AS
    SELECT min("at") AS "at", min(landing) AS landing, min(origin) FILTER (starts) AS origin,
        min(page) <> max(page) AS continued,
        arg_min(page, "at"::HUGEINT * 4294967296 + page) FILTER (source = landing) AS next_page
    FROM steps GROUP BY session
"""
# Going back to a page sends its old referrer again, so a pair repeats only where it follows on its source.
_CLICKS = """
    SELECT "at", source, page, greatest(1, direct) AS clicks
    FROM (SELECT session, source, page, min("at") AS "at", count_if(is_direct) AS direct
        FROM steps WHERE source IS NOT NULL GROUP BY session, source, page)
"""


class Visits(Struct):
    traffic: Traffic
    arrivals: list[Arrivals]
    sessions: int
    search_sessions_continued: int
    site_search_clicks: int
    first_view: str | None
    last_view: str | None


def count_visits(db: Database, views: Views) -> Visits:
    db.run(_STEPS)
    db.run(f"DROP TABLE requests; {_SESSIONS}")
    is_search, is_site_search = (_among(views, channel) for channel in (referrers.SEARCH_ENGINE, referrers.SITE_SEARCH))
    by_origin = db.rows("SELECT origin, count(*) FROM sessions GROUP BY origin")
    named = ((views.origins[origin], count) for origin, count in by_origin)
    arrivals = [Arrivals(channel, name, count) for (channel, name), count in named if channel]
    stamp = "strftime(make_timestamp({}(\"at\")), '%Y-%m-%dT%H:%M:%SZ')"
    site_search_clicks, first_view, last_view = db.rows(
        f"SELECT count(*) FILTER ({is_site_search}), {stamp.format('min')}, {stamp.format('max')} FROM steps"
    )[0]
    return Visits(
        traffic=_traffic(db, views, is_search),
        arrivals=sorted(arrivals, key=lambda entry: (-entry.sessions, entry.channel, entry.name)),
        sessions=sum(count for _, count in by_origin),
        search_sessions_continued=db.value(f"SELECT count(*) FROM sessions WHERE {is_search} AND continued"),
        site_search_clicks=site_search_clicks,
        first_view=first_view,
        last_view=last_view,
    )


def _among(views: Views, channel: str) -> str:
    numbers = [number for number, origin in enumerate(views.origins) if origin[0] == channel]
    return f"origin IN ({', '.join(map(str, [-1, *numbers]))})"


def _traffic(db: Database, views: Views, is_search: str) -> Traffic:
    pages = views.pages
    turn = db.value(
        f"""SELECT coalesce(min(minute), 0) FROM (
            SELECT minute, sum(views) OVER (ORDER BY minute) / sum(views) OVER () AS share
            FROM (SELECT "at" // 60000000 AS minute, count(*) AS views FROM steps GROUP BY minute))
        WHERE share >= {_EARLIER_SHARE}"""
    )

    def counted(keys: str, rows: str, weight: str = "1") -> list[Counter[Any]]:
        """The counts of the whole log, of its earlier part and of its later."""
        whole, earlier, later = (Counter[Any]() for _ in range(3))
        for count, early, *numbers in db.rows(
            f"""SELECT sum({weight})::BIGINT, sum({weight} * ("at" // 60000000 <= {turn})::INT)::BIGINT, {keys}
            FROM {rows} GROUP BY {keys}"""
        ):
            key = (pages[numbers[0]], pages[numbers[1]]) if len(numbers) > 1 else pages[numbers[0]]
            whole[key], earlier[key], later[key] = count, early, count - early
        return [whole, +earlier, +later]

    searches = f"sessions WHERE {is_search}"
    whole, earlier, later = map(
        Period,
        counted("page", "steps"),
        counted("source, page", f"({_CLICKS})", "clicks"),
        counted("landing, next_page", f"{searches} AND next_page IS NOT NULL"),
    )
    return Traffic(whole, earlier, later, counted("landing", searches)[0] if views.has_referrers else None)
