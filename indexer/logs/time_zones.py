"""The time zone in which a study's days begin and end."""

import duckdb

from cala_core.errors import CalaError
from indexer.logs.database import Database
from indexer.logs.formats.layout import literal

UTC = "UTC"


def use_time_zone(db: Database, zone: str) -> None:
    """Make the macros `to_local` and `from_local`, which shift microseconds since 1970 to that zone and back."""
    to_local = from_local = "moment"
    if zone != UTC:
        try:
            db.run("SELECT timezone(?, TIMESTAMP '2030-01-01')", zone)
        except duckdb.Error as error:
            raise CalaError(f"{zone!r} is no time zone. Name one as in Europe/Berlin or America/Chicago.") from error
        to_local = f"epoch_us(timezone({literal(zone)}, make_timestamptz(moment)))"
        from_local = f"try(epoch_us(timezone({literal(zone)}, make_timestamp(moment))))"
    db.run(f"CREATE MACRO to_local(moment) AS {to_local}; CREATE MACRO from_local(moment) AS {from_local}")
