"""The workspace's SQLite file: its tables, its format version, and its failures put into words."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from cala_core.errors import CalaError
from indexer.disk import DiskFull, check_room

FILE_NAME = "workspace.sqlite"

# Step n takes a workspace from format n to n + 1, and a new one goes through them all. A change to a table, or to a
# struct stored in one, adds a step; a step that has been released never changes.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE sites (site TEXT PRIMARY KEY, record BLOB NOT NULL)",
        "CREATE TABLE mined (site TEXT, name TEXT, value BLOB NOT NULL, PRIMARY KEY (site, name))",
        # `run` is above the site's own while the run that fetched the page has not been published.
        "CREATE TABLE copies (id INTEGER PRIMARY KEY, site TEXT, run INTEGER, url TEXT, record BLOB NOT NULL)",
        "CREATE INDEX copies_of_site ON copies (site, run)",
        "CREATE INDEX copies_of_url ON copies (url)",
        "CREATE TABLE pages (id INTEGER PRIMARY KEY REFERENCES copies ON DELETE CASCADE, page BLOB NOT NULL)",
        "CREATE TABLE blocks (site TEXT, digest BLOB, packed BLOB NOT NULL, PRIMARY KEY (site, digest))",
    ),
)
_PATIENCE = 120  # seconds to wait while another process commits or reads


@contextmanager
def connect(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open the workspace in `folder`, bringing it to the current format. Transactions are the caller's to begin."""
    path = folder / FILE_NAME
    with explained(folder), closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as database:
        if _format(database, folder) < len(MIGRATIONS):
            _migrate(database, folder)
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA cache_spill = OFF")  # or readers would be locked out until the next commit
        yield database


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold the workspace's lock. It is SQLite's own, so it works on every system and dies with its process."""
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / "lock", timeout=0, isolation_level=None)) as lock:
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise CalaError(f"Another cala is writing to {folder}; try again when it has finished.") from None
            yield


def _format(database: sqlite3.Connection, folder: Path) -> int:
    found: int = database.execute("PRAGMA user_version").fetchone()[0]
    if found > len(MIGRATIONS):
        raise CalaError(
            f"{folder} was written by a newer cala (format {found}; this one reads {len(MIGRATIONS)}): upgrade cala."
        )
    return found


def _migrate(database: sqlite3.Connection, folder: Path) -> None:
    database.execute("PRAGMA page_size = 16384")
    with database:
        database.execute("BEGIN IMMEDIATE")
        for step in MIGRATIONS[_format(database, folder) :]:
            for statement in step:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn the failures of files and of SQLite into a `CalaError`."""
    damaged = f"{folder / FILE_NAME} is damaged; delete it and index again."
    try:
        yield
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL:
                raise DiskFull(folder) from error
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise CalaError(damaged) from error
            case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN:
                check_room(folder, error)
        raise CalaError(f"Cannot use the workspace {folder}: {error}.") from error
    except msgspec.DecodeError as error:
        raise CalaError(damaged) from error
    except OSError as error:
        if not error.strerror or isinstance(error, BrokenPipeError):
            raise
        check_room(folder, error)
        raise CalaError(f"Cannot use {error.filename or folder}: {error.strerror}.") from error
