"""The default back end: Tantivy and SQLite files in the workspace's `index` folder.

Files are written once, under new names, and then named in `manifest.json`. Replacing that file is the only change
that a reader can see, so a writer may die at any moment.
"""

import os
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from cala_core.document import Document
from cala_core.errors import CalaError
from cala_core.search.records import FORMAT, pack
from indexer.backends import Structure
from indexer.backends.embedded.snapshot import EmbeddedSnapshot, Manifest, Published
from indexer.backends.embedded.store import writing_store
from indexer.disk import check_room, write_durably

_LOCK = "writer.lock"
_MANIFEST = "manifest.json"
_PATIENCE = 24 * 3600  # seconds to wait for another writer


class _Versioned(msgspec.Struct):
    format: int


class EmbeddedBackend:
    def __init__(self, data: Path) -> None:
        self._data = data
        self._folder = data / "index"
        self._manifest = self._folder / _MANIFEST
        self._opening = threading.Lock()
        self._current: tuple[tuple[int, ...], EmbeddedSnapshot] | None = None

    def publish(self, site: str, documents: Iterable[Document], structure: Structure, *, private: bool = False) -> None:
        from indexer.backends.embedded.writing import write_site  # a search starts faster without it

        with self._changing() as manifest:
            folder = self._folder / f"site-{os.urandom(8).hex()}"
            folder.mkdir()
            publication = write_site(folder, site, documents, structure)
            manifest.sites[site] = Published(folder.name, publication.info(private=private))

    def remove(self, site: str) -> bool:
        if not self._manifest.exists():
            return False
        with self._changing() as manifest:
            manifest.links.pop(site, None)
            return manifest.sites.pop(site, None) is not None

    def set_learnt_links(self, site: str, links: Mapping[str, Sequence[str]]) -> None:
        if site not in self.snapshot().sites:
            raise CalaError(f"There is no site {site!r} in {self._data}.")
        with self._changing() as manifest:
            manifest.links[site] = f"links-{os.urandom(8).hex()}"
            folder = self._folder / manifest.links[site]
            folder.mkdir()
            with writing_store(folder / "records.sqlite") as put:
                put(("links", url, pack(list(targets))) for url, targets in links.items())

    def holds(self, site: str) -> bool:
        """Whether the index has `site`, whole and undamaged. Ask for every site: a lost manifest loses them all."""
        try:
            return site in self.snapshot().sites
        except CalaError:
            return False

    def snapshot(self) -> EmbeddedSnapshot:
        with self._opening:
            while True:
                stamp = self._stamp()
                if self._current and self._current[0] == stamp:
                    return self._current[1]
                try:
                    earlier = self._current[1] if self._current else None
                    self._current = stamp, EmbeddedSnapshot(self._folder, self._read(), earlier)
                except (OSError, ValueError, sqlite3.Error) as error:
                    if self._stamp() == stamp:  # otherwise a writer has just swept those files away: try its own
                        raise self._damaged(error) from error

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = self._manifest.stat()
        except (FileNotFoundError, NotADirectoryError):
            raise CalaError(f"There is no index in {self._data}; make one with `cala index SOURCE`.") from None
        except OSError as error:
            raise CalaError(f"Cannot read {self._manifest}: {error.strerror}.") from error
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _read(self) -> Manifest:
        try:
            data = self._manifest.read_bytes()
            if msgspec.json.decode(data, type=_Versioned).format > FORMAT:
                raise CalaError(f"The index in {self._data} was made by a newer cala; upgrade to use it.")
            return msgspec.json.decode(data, type=Manifest)
        except FileNotFoundError:
            return Manifest(FORMAT)
        except msgspec.DecodeError as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> CalaError:
        return CalaError(f"The index in {self._data} cannot be read ({error}); delete {self._folder} and index again.")

    @contextmanager
    def _changing(self) -> Iterator[Manifest]:
        """Yield the manifest to one writer at a time, put it in force, and delete what it no longer names."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            # SQLite's lock works on every system and dies with its process.
            with closing(sqlite3.connect(self._folder / _LOCK, timeout=_PATIENCE)) as lock:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
                manifest = self._read()
                try:
                    yield manifest
                    draft = self._manifest.with_suffix(".draft")
                    write_durably(draft, msgspec.json.encode(manifest))
                    draft.replace(self._manifest)
                except (OSError, sqlite3.OperationalError) as error:
                    check_room(self._data, error)
                    raise
                finally:
                    self._sweep()
        except (OSError, sqlite3.OperationalError) as error:
            raise CalaError(f"Cannot write the index in {self._data}: {error}.") from error

    def _sweep(self) -> None:
        """Readers keep the files that they have open. Where a system refuses to delete those, a later sweep will."""
        named = self._read().folders()
        for folder in (*self._folder.glob("site-*"), *self._folder.glob("links-*")):
            if folder.name not in named:
                shutil.rmtree(folder, ignore_errors=True)
