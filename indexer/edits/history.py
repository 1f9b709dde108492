"""Every edit ever made, in a file of its own: nothing can derive it again, and indexing never locks it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from cala_core.errors import CalaError
from indexer.edits import Edit
from indexer.edits.relocation import Relocation
from indexer.edits.search import ChildLinks, Promotion, Synonyms
from indexer.edits.tree import Hide, KindName, Misreading, Move, Rename, Reorder, SiteName

FILE_NAME = "edits.sqlite"
FORMAT = 1

_PATIENCE = 30  # seconds to wait for another editor's commit
_SCHEMA = "CREATE TABLE IF NOT EXISTS history (id INTEGER PRIMARY KEY, time TEXT, summary TEXT, change TEXT)"


class Undo(Struct, frozen=True, tag_field="edit"):
    target: int  # the id of an edit's row
    is_redo: bool = False


Change = Edit | Undo | Relocation


class Row(Struct, frozen=True):
    id: int
    time: datetime
    summary: str  # in the words of that day: pages may have been renamed since
    change: Change

    @property
    def is_edit(self) -> bool:
        """Only an edit can be undone."""
        return isinstance(self.change, Edit)


_EDITS = Synonyms | Promotion | ChildLinks | SiteName | Move | Reorder | Rename | Hide | KindName | Misreading
_decode = msgspec.json.Decoder(_EDITS | Undo | Relocation).decode


class History:
    """Rows are only ever added, so editors who work at once lose nothing. Threads and processes may share it."""

    def __init__(self, data: Path) -> None:
        self._path = data / FILE_NAME
        self._rows: list[Row] = []

    def add(self, change: Change, summary: str) -> int:
        """Return the new row's id, once it is on the disk."""
        row = datetime.now(UTC).isoformat(), summary, msgspec.json.encode(change).decode()
        with self._open() as (database, _), database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(_SCHEMA)
            database.execute(f"PRAGMA user_version = {FORMAT}")
            return database.execute("INSERT INTO history VALUES (NULL, ?, ?, ?)", row).lastrowid or 0

    def rows(self) -> list[Row]:
        """The oldest first. It is the same list until a row is added."""
        if not self._path.exists():
            return self._keep([])
        with self._open() as (database, has_rows):
            if not has_rows:
                return self._keep([])
            known, last = self._rows, database.execute("SELECT time FROM history ORDER BY id DESC LIMIT 1").fetchone()
            if known and (known[-1].time.isoformat(),) == last:
                return known
            stored = database.execute("SELECT * FROM history ORDER BY id").fetchall()
            return self._keep([Row(n, datetime.fromisoformat(at), says, _decode(what)) for n, at, says, what in stored])

    def in_force(self, *coming: Relocation) -> dict[int, Edit]:
        """Those that are not undone, by id, the oldest first, with the addresses that their sites have now."""
        rows = self.rows()
        restored = {row.change.target: row.change.is_redo for row in rows if isinstance(row.change, Undo)}
        edits: dict[int, Edit] = {}
        for number, change in (*((row.id, row.change) for row in rows), *enumerate(coming)):
            if isinstance(change, Relocation):
                edits = {earlier: change.applied_to(edit) for earlier, edit in edits.items()}
            elif isinstance(change, Edit) and restored.get(number, True):
                edits[number] = change
        return edits

    def relocate(self, relocation: Relocation) -> None:
        if self.rows():
            self.add(relocation, f"{relocation.new_site} took the place of {relocation.site}, and took over its edits.")

    def _keep(self, rows: list[Row]) -> list[Row]:
        if rows != self._rows:
            self._rows = rows
        return self._rows

    @contextmanager
    def _open(self) -> Iterator[tuple[sqlite3.Connection, bool]]:
        try:
            with closing(sqlite3.connect(self._path, timeout=_PATIENCE, isolation_level=None)) as database:
                (found,) = database.execute("PRAGMA user_version").fetchone()
                if found > FORMAT:
                    raise CalaError(f"{self._path} was written by a newer version of cala: upgrade cala.")
                yield database, bool(found)
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise CalaError(f"Cannot use the edits in {self._path}: {error}.") from error
