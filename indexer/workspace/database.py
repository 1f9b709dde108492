"""The workspace's SQLite file: its lock, its format version, and its failures put into words."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

import msgspec

from cala_core.errors import CalaError
from indexer.disk import DiskFull, check_room
from indexer.workspace.migrations import MIGRATIONS, OLDEST_READABLE

FILE_NAME = "workspace.sqlite"

_PATIENCE = 120  # seconds to wait while another process commits or reads
_COMMAND_PATIENCE = 3  # seconds to wait for another writer, which may have only a page to write
_PATIENCE_WITH_EDITS = 15 * 60  # seconds: an edit may have a large site mined again
_EDITS_LOCK = "edits.lock"


class Busy(CalaError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"Another cala is writing to {folder}; try again when it has finished.")


@contextmanager
def writing(folder: Path, patience: float | None = None) -> Iterator[sqlite3.Connection]:
    """Open the workspace as its only writer, and bring it to the current format.

    Unless `patience` is given, it waits as a command does: briefly for another run, and long for an editor's change.
    """
    if patience is None:
        _wait_for_edits(folder)
        patience = _COMMAND_PATIENCE
    with sole_writer(folder, patience), connect(folder, least_format=len(MIGRATIONS)) as database:
        yield database


@contextmanager
def connect(folder: Path, least_format: int = OLDEST_READABLE) -> Iterator[sqlite3.Connection]:
    """Transactions are the caller's to begin."""
    path = folder / FILE_NAME
    with explained(folder), closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as database:
        if _format(database, folder) < least_format:
            _migrate(database, folder)
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA cache_spill = OFF")  # or readers would be locked out until the next commit
        yield database


def sole_writer(folder: Path, patience: float = 0) -> AbstractContextManager[None]:
    """Hold the workspace's lock, for which it waits so many seconds."""
    return _locked(folder, "lock", patience)


def applying_edits(folder: Path) -> AbstractContextManager[None]:
    """The sole writer holds this too while it applies edits, so that commands wait for it."""
    return _locked(folder, _EDITS_LOCK, _COMMAND_PATIENCE)


def _wait_for_edits(folder: Path) -> None:
    """In short steps, since SQLite's own waiting cannot be interrupted."""
    deadline, has_said = time.monotonic() + _PATIENCE_WITH_EDITS, False
    while (folder / _EDITS_LOCK).exists() and time.monotonic() < deadline:
        with suppress(Busy), applying_edits(folder):
            return
        if not has_said:
            logging.getLogger(__name__).warning("Waiting for the server, which is applying an editor's change.")
            has_said = True


@contextmanager
def _locked(folder: Path, name: str, patience: float) -> Iterator[None]:
    """The lock is SQLite's own, so it works on every system and dies with its process."""
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / name, timeout=patience, isolation_level=None)) as lock:
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise Busy(folder) from None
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
            step(database, folder)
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
