"""Where new logs meet what a study holds. They may follow it, repeat part of it, or be another server's."""

from msgspec import Struct

from indexer.logs.database import Database
from indexer.logs.open_visits import carry_over, is_among, under_way
from indexer.logs.sessions import HOUR, IDLE
from indexer.logs.totals import SAMPLE

_LEAST_REPEATED = 1 / 3  # of the study's samples: two busy servers may serve one page in the same second
_IN_A_STORED_HOUR = f"""EXISTS (FROM stored
    WHERE kind = 'hours' AND hour = to_local(views."at") // {HOUR} AND views."at" BETWEEN first AND last)"""


class Seam(Struct):
    counted_before: int = 0  # page views, which were left out
    cuts_visits: bool = False


def join_to_study(db: Database, salt: int) -> Seam:
    """Take out of `views` what the table `stored` has counted, and put in the study's open visits."""
    carry_over(db, salt)
    end = db.value('SELECT coalesce(max(coalesce(last, "at")), 0) FROM stored WHERE coalesce(last, page) IS NOT NULL')
    # A visit that was under way at the end may have earlier steps that the study lacks: Matomo files it by its last.
    db.run(f"CREATE TABLE going_on AS {under_way(end)}")
    has_open_visits = db.value("SELECT count(*) > 0 FROM carried")
    goes_on = is_among("going_on", "views") if has_open_visits else "false"
    new = db.value("SELECT count(page) FROM views")
    if _repeats_the_study(db):
        db.run(f'DELETE FROM views WHERE "at" <= {end} AND {_IN_A_STORED_HOUR} AND NOT {goes_on}')
    db.run(
        """DELETE FROM views USING carried WHERE views.visitor = carried.visitor AND views."at" = carried."at"
            AND views.page IS NOT DISTINCT FROM carried.page AND views.term IS NOT DISTINCT FROM carried.term"""
    )
    joinable_from = end - IDLE if has_open_visits else end + IDLE
    seam = Seam(
        counted_before=new - db.value("SELECT count(page) FROM views"),
        cuts_visits=db.value(f'SELECT count(page) > 0 FROM views WHERE "at" < {joinable_from} AND NOT {goes_on}'),
    )
    db.run("INSERT INTO views BY NAME FROM carried")
    return seam


def _repeats_the_study(db: Database) -> bool:
    """Whether the new logs have the very page views that the study has sampled, in the time that both cover.

    Without a sample in that time it is safer to take it that they do.
    """
    share = db.value(
        f"""WITH samples AS (
            SELECT first, last, sample FROM stored WHERE kind = 'hours'
            UNION ALL SELECT "at", "at", {SAMPLE} FROM carried WHERE page IS NOT NULL)
        SELECT avg((sample IN (SELECT {SAMPLE} FROM views))::INT) FROM samples
        WHERE first >= (SELECT min("at") FROM views) AND last <= (SELECT max("at") FROM views)
            AND first // {HOUR} IN (SELECT "at" // {HOUR} FROM views)"""
    )
    return share is None or share >= _LEAST_REPEATED
