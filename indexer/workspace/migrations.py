"""How a workspace gets from one format to the next. A new one goes through every step.

A change to a table, or to a struct stored in one, adds a step. A step that has been released never changes.
"""

from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection

from msgspec import msgpack

from indexer.workspace.cluster_ledger import ClusterLedger, KnownCluster, SentSite


def _to_format_1(database: Connection, folder: Path) -> None:
    for statement in (
        "CREATE TABLE sites (site TEXT PRIMARY KEY, record BLOB NOT NULL)",
        "CREATE TABLE mined (site TEXT, name TEXT, value BLOB NOT NULL, PRIMARY KEY (site, name))",
        # `run` is above the site's own while the run that fetched the page has not been published.
        "CREATE TABLE copies (id INTEGER PRIMARY KEY, site TEXT, run INTEGER, url TEXT, record BLOB NOT NULL)",
        "CREATE INDEX copies_of_site ON copies (site, run)",
        "CREATE INDEX copies_of_url ON copies (url)",
        "CREATE TABLE pages (id INTEGER PRIMARY KEY REFERENCES copies ON DELETE CASCADE, page BLOB NOT NULL)",
        "CREATE TABLE blocks (site TEXT, digest BLOB, packed BLOB NOT NULL, PRIMARY KEY (site, digest))",
    ):
        database.execute(statement)


def _to_format_2(database: Connection, folder: Path) -> None:
    """Makes room for fetched bytes and decisions, and moves the clusters from the sites' records to the ledger.

    The pages stay as they were extracted. Their bytes come with the next `cala index`.
    """
    database.execute("CREATE TABLE bodies (site TEXT, checksum BLOB, body BLOB NOT NULL, PRIMARY KEY (site, checksum))")
    database.execute("CREATE TABLE decisions (site TEXT PRIMARY KEY, value BLOB NOT NULL)")
    ledger = ClusterLedger(folder)
    for site, stored in database.execute("SELECT site, record FROM sites").fetchall():
        record = msgpack.decode(stored)
        for address in filter(None, record.pop("published")):  # the embedded index had the empty address
            ledger.clusters.setdefault(address, KnownCluster()).sites.setdefault(site, SentSite())
        database.execute("UPDATE sites SET record=? WHERE site=?", (msgpack.encode(record), site))
    ledger.save()


MIGRATIONS: tuple[Callable[[Connection, Path], None], ...] = (_to_format_1, _to_format_2)
OLDEST_READABLE = 1  # from this format on, only a command that writes has to migrate
