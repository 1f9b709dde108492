"""Records by table and key, in a SQLite file that never changes once it is written."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import starmap
from pathlib import Path

import msgspec

from indexer.compression import zstd

RECORDS = "records.sqlite"
LAYER = "layer.msgpack"  # in a layer's folder, in place of that
_BATCH = 500  # SQLite limits the parameters of a statement
_COMPRESSED = range(1024, 32_768)  # bytes: a smaller record would gain little, and ten larger ones slow a search
_WORTH_DECOMPRESSING = 0.85  # of its size; vectors hardly shrink, and a search reads those of some seventy pages

_HOLE = bytes(64)  # no record has so many zeros in a row


@contextmanager
def writing_store(path: Path) -> Iterator[Callable[[Iterable[tuple[str, str, bytes]]], object]]:
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
            "CREATE TABLE records (kind TEXT, key TEXT, compressed INT, value BLOB, PRIMARY KEY (kind, key))"
        )
        compressor = zstd.ZstdCompressor(level=1)

        def row(table: str, key: str, value: bytes) -> tuple[str, str, bool, bytes]:
            smaller = compressor.compress(value, compressor.FLUSH_FRAME) if len(value) in _COMPRESSED else value
            is_compressed = len(smaller) < _WORTH_DECOMPRESSING * len(value)
            return table, key, is_compressed, smaller if is_compressed else value

        yield lambda records: database.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", starmap(row, records))
        database.commit()


class Store:
    """One connection, opened at once and shared: the file may be deleted while it is still being read."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(
            f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False
        )
        self._database.execute("PRAGMA mmap_size = 2000000000")
        self._database.execute("SELECT compressed FROM records LIMIT 1").fetchall()

    def get(self, table: str, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            found |= self._select(f"kind = ? AND key IN ({','.join('?' * len(batch))})", table, *batch)
        return found

    def scan(self, table: str) -> dict[str, bytes]:
        return self._select("kind = ?", table)

    def is_readable(self) -> bool:
        """Whether SQLite finds its structure sound, and each record is well formed."""
        if self._database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            return False
        try:
            for table, compressed, value in self._database.execute("SELECT kind, compressed, value FROM records"):
                decode = msgspec.json.decode if table == "site" else msgspec.msgpack.decode
                decode(zstd.decompress(value) if compressed else value)
                if _HOLE in value:
                    return False
        except (zstd.ZstdError, msgspec.DecodeError, TypeError):
            return False
        return True

    def _select(self, condition: str, *parameters: str) -> dict[str, bytes]:
        with self._lock:
            rows = self._database.execute(f"SELECT key, compressed, value FROM records WHERE {condition}", parameters)
            return {key: zstd.decompress(value) if compressed else value for key, compressed, value in rows}

    def __del__(self) -> None:
        if hasattr(self, "_database"):
            self._database.close()
