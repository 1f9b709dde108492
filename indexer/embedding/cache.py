"""The workspace's vectors by their text, so that no text is embedded twice."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from cala_core.search.semantic import Encoder
from indexer.digests import digest

_FILE = "vectors.sqlite"
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS vectors (text BLOB, site TEXT, vector BLOB, PRIMARY KEY (text, site));
    CREATE INDEX IF NOT EXISTS by_site ON vectors (site)
"""


class CachedEncoder:
    """For the pages of one site, on one thread."""

    def __init__(self, data: Path, site: str, encoder: Encoder) -> None:
        self.model = encoder.model
        self._site = site
        self._encoder = encoder
        self._database = _open(data / _FILE)
        self._used: set[bytes] = set()

    def encode(self, text: str) -> bytes:
        vector = self._stored(text) or self._encoder.encode(text)
        self._used.add(self._key(text))
        self._put(text, vector)
        return vector

    def lacks(self, text: str) -> bool:
        return not self._stored(text)

    def keep(self, vectors: Iterable[tuple[str, bytes]]) -> None:
        """Texts with their vectors. They outlast an interruption."""
        for text, vector in vectors:
            self._put(text, vector)
        self._database.commit()

    def drop_unused(self) -> None:
        """Keep only what `encode` was asked for."""
        stored = self._database.execute("SELECT text, site FROM vectors WHERE site=?", (self._site,)).fetchall()
        unused = (row for row in stored if row[0] not in self._used)
        self._database.executemany("DELETE FROM vectors WHERE text=? AND site=?", unused)
        self._database.commit()

    def close(self) -> None:
        self._database.close()

    def _key(self, text: str) -> bytes:
        return digest(self.model.digest.encode(), text.encode(errors="replace"))

    def _stored(self, text: str) -> bytes | None:
        row = self._database.execute("SELECT vector FROM vectors WHERE text=?", (self._key(text),)).fetchone()
        return row[0] if row else None

    def _put(self, text: str, vector: bytes) -> None:
        self._database.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", (self._key(text), self._site, vector))


def forget_site(data: Path, site: str) -> None:
    if (data / _FILE).exists():
        with closing(_open(data / _FILE)) as database, database:
            database.execute("DELETE FROM vectors WHERE site=?", (site,))


def _open(path: Path) -> sqlite3.Connection:
    if not _is_sound(path):
        path.unlink()  # all of it can be made again
    database = sqlite3.connect(path)
    database.executescript(_SCHEMA)
    return database


def _is_sound(path: Path) -> bool:
    with closing(sqlite3.connect(path)) as database:
        try:
            return bool(database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
        except sqlite3.OperationalError:  # a full disk or a lock, which is no damage
            raise
        except sqlite3.DatabaseError:
            return False
