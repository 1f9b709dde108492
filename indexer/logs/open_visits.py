"""The visits that may go on in the next log. A kept study holds their steps, so that they are counted whole.

A visitor is known there only by a code of 32 bits, which is salted for each study. That is enough to meet them again
among one hour's visitors, and fits very many addresses and browsers. It goes when the visit is over.
"""

from msgspec import Struct

from indexer.logs.database import Database
from indexer.logs.sessions import HOUR, IDLE, stays
from indexer.logs.views import COLUMNS

LOTS = 32  # visitors are dealt into so many, by the last bits of their hash
_LONGEST_LULL = 12 * HOUR  # after so long without a page view, a log is taken to be missing


class Seam(Struct):
    """Where new logs meet what a study holds."""

    counted_before: int = 0  # page views, which were left out
    is_earlier: bool = False


def code(salt: int) -> str:
    """SQL over `visitor`. The code keeps the visitor's lot, and is its own code."""
    salted = f"hash(xor(visitor, {salt}::UBIGINT)) % {2**32 // LOTS} * {LOTS} + visitor % {LOTS}"
    return f"(CASE WHEN visitor < {2**32} THEN visitor ELSE {salted} END)::UBIGINT"


def note_open_visits(db: Database) -> None:
    """Make the table `open_visits`, of who was still there at the end, and since when."""
    end = db.value('SELECT coalesce(max("at"), 0) FROM steps')
    db.run(f"CREATE TABLE open_visits AS {_under_way(end)}")


def resume_visits(db: Database, salt: int) -> Seam:
    """Put the study's open visits into `views`, and take out of it what the table `stored` has counted."""
    columns = ", ".join(f'"{name}"::{kind} AS "{name}"' for name, kind in COLUMNS.items())
    db.run(f"CREATE TABLE carried AS SELECT {columns} FROM stored WHERE kind = 'open'")
    end = db.value('SELECT coalesce(max("at"), 0) FROM carried WHERE page IS NOT NULL')
    count = "SELECT count(page) FROM views"
    new, covered = db.value(count), _covered(db)
    is_earlier = db.value(f'SELECT count(*) > 0 FROM views WHERE "at" < {end - IDLE} AND NOT ({covered})')
    # A visit that was under way at the end may have earlier steps that the study lacks: Matomo files it by its last.
    db.run(
        f"""UPDATE carried SET visitor = returned.visitor
        FROM (SELECT {code(salt)} AS code, min(visitor) AS visitor FROM ({_around(end)}) GROUP BY ALL) returned
        WHERE carried.visitor = returned.code;
        CREATE TABLE under_way AS {_under_way(end)};
        DELETE FROM views WHERE ({covered})
            AND NOT EXISTS (FROM under_way WHERE under_way.visitor = views.visitor AND since <= views."at");
        DELETE FROM views USING carried WHERE views.visitor = carried.visitor AND views."at" = carried."at"
            AND views.page IS NOT DISTINCT FROM carried.page AND views.term IS NOT DISTINCT FROM carried.term"""
    )
    seam = Seam(new - db.value(count), is_earlier)
    db.run("INSERT INTO views BY NAME FROM carried")
    return seam


def _around(moment: int) -> str:
    return f'SELECT visitor FROM views WHERE "at" BETWEEN {moment - IDLE} AND {moment + IDLE}'


def _under_way(moment: int) -> str:
    return f"""SELECT visitor, min(stay) AS since FROM ({stays(_around(moment))})
        WHERE "at" >= {moment - IDLE} GROUP BY visitor"""


def _covered(db: Database) -> str:
    """SQL over `at`, for the stretches of time that the study has seen."""
    spans: list[list[int]] = []
    for first, last in db.rows(
        """SELECT first, last FROM stored WHERE kind = 'hours' UNION
        SELECT min("at"), max("at") FROM carried WHERE page IS NOT NULL GROUP BY visitor ORDER BY ALL"""
    ):
        if spans and first - spans[-1][1] <= _LONGEST_LULL:
            spans[-1][1] = max(spans[-1][1], last)
        else:
            spans.append([first, last])
    return " OR ".join(f'"at" BETWEEN {first} AND {last}' for first, last in spans) or "false"
