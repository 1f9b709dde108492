"""The visits that may go on in the next log. A study that is to grow holds their steps, so that they are counted whole.

A visitor is known there only by a code, which is salted for each study and goes when the visit is over.
"""

from indexer.logs.database import Database
from indexer.logs.sessions import IDLE, stays
from indexer.logs.views import COLUMNS

LOTS = 32  # visitors are dealt into so many, by the last bits of their hash
# For any one browser, hundreds of addresses share a code. Fewer codes would mix up a busy site's visitors.
_CODES = 2**24


def code(salt: int) -> str:
    """SQL over `visitor`. The code keeps the visitor's lot, and a visitor who is known only by a code keeps that."""
    salted = f"hash(xor(visitor, {salt}::UBIGINT)) % {_CODES // LOTS} * {LOTS} + visitor % {LOTS}"
    return f"(CASE WHEN visitor < {_CODES} THEN visitor ELSE {salted} END)::UBIGINT"


def under_way(moment: int) -> str:
    """SQL for each `visitor` in `views` who is on the site at this moment, and `since` when."""
    return f"""SELECT visitor, min(stay) AS since FROM ({stays(_around(moment))})
        WHERE "at" >= {moment - IDLE} GROUP BY visitor"""


def is_among(visits: str, row: str) -> str:
    """SQL for whether a row with a `visitor` and an `at` belongs to one of the visits that `under_way` gave."""
    return f'EXISTS (FROM {visits} WHERE {visits}.visitor = {row}.visitor AND since <= {row}."at")'


def carry_over(db: Database, salt: int) -> None:
    """Make the table `carried`, of the stored steps. Those whose visitor is in `views` again get that visitor."""
    columns = ", ".join(f'"{name}"::{kind} AS "{name}"' for name, kind in COLUMNS.items())
    db.run(f"CREATE TABLE carried AS SELECT {columns} FROM stored WHERE kind = 'open'")
    end = db.value('SELECT coalesce(max("at"), 0) FROM carried WHERE page IS NOT NULL')
    db.run(
        f"""UPDATE carried SET visitor = returned.visitor
        FROM (SELECT {code(salt)} AS code, min(visitor) AS visitor FROM ({_around(end)}) GROUP BY ALL) returned
        WHERE carried.visitor = returned.code"""
    )


def _around(moment: int) -> str:
    return f'SELECT visitor FROM views WHERE "at" BETWEEN {moment - IDLE} AND {moment + IDLE}'
