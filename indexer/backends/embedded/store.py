"""Records by table and key, in a SQLite file that never changes once it is written."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

_BATCH = 500  # SQLite limits the parameters of a statement


@contextmanager
def writing_store(path: Path) -> Iterator[Callable[[Iterable[tuple[str, str, bytes]]], object]]:
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
            "CREATE TABLE records (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key))"
        )
        yield lambda records: database.executemany("INSERT INTO records VALUES (?, ?, ?)", records)
        database.commit()


class Store:
    """One connection, opened at once and shared: the file may be deleted while it is still being read."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(
            f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False
        )
        self._database.execute("PRAGMA mmap_size = 2000000000")
        self._database.execute("SELECT 1 FROM records LIMIT 1").fetchall()

    def get(self, table: str, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            statement = f"SELECT key, value FROM records WHERE kind = ? AND key IN ({','.join('?' * len(batch))})"
            with self._lock:
                found.update(self._database.execute(statement, (table, *batch)))
        return found

    def scan(self, table: str) -> list[bytes]:
        with self._lock:
            return [value for (value,) in self._database.execute("SELECT value FROM records WHERE kind = ?", (table,))]

    def __del__(self) -> None:
        if hasattr(self, "_database"):
            self._database.close()
