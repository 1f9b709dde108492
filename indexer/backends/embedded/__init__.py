"""The default back end: Tantivy and SQLite files in the workspace's `index` folder.

Files are written once, under new names, and then named in `manifest.json`. Replacing that file is the only change
that a reader can see, so a writer may die at any moment. The manifest holds the files' checksums: readers refuse a
damaged index, and writers replace what is damaged. A small change is a folder of its own, a layer over the site's.
"""

import logging
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import msgpack

from cala_core.errors import CalaError
from cala_core.model.mined_site import MinedSite
from cala_core.search.indexing.layers import Layer
from cala_core.search.indexing.records import FORMAT, pack
from cala_core.search.layered import LayeredSnapshot
from cala_core.search.snapshot import Damaged
from indexer.backends.embedded.integrity import is_intact, take_checksums
from indexer.backends.embedded.manifest import Manifest, Published, read_manifest, write_manifest
from indexer.backends.embedded.snapshot import EmbeddedSnapshot, IndexFolder
from indexer.backends.embedded.store import RECORDS, Store, writing_store
from indexer.disk import check_room

if TYPE_CHECKING:
    from cala_core.search.indexing.amendment import Amendment

_LOCK = "writer.lock"
_MANIFEST = "manifest.json"
_PATIENCE = 24 * 3600  # seconds to wait for another writer


class EmbeddedBackend:
    def __init__(self, data: Path) -> None:
        self._data = data
        self._folder = data / "index"
        self._manifest = self._folder / _MANIFEST
        self._opening = threading.Lock()
        self._seen: tuple[tuple[int, ...], Manifest] | None = None
        self._folders: dict[str, IndexFolder] = {}
        self._snapshot: LayeredSnapshot | None = None
        self._is_current = False  # whether that snapshot is of those folders

    def publish(self, site: MinedSite) -> None:
        from indexer.backends.embedded.writing import write_site  # a search starts faster without it

        with self._changing() as manifest:
            folder = self._folder / f"site-{os.urandom(8).hex()}"
            folder.mkdir()
            manifest.sites[site.key] = Published(folder.name, write_site(folder, site))
            manifest.checksums[folder.name] = take_checksums(folder)
            self._mend_links(manifest, site.key)

    def update(self, site: MinedSite) -> None:
        from cala_core.search.indexing.difference import difference, is_small

        with self._changing() as manifest:
            snapshot = None
            with suppress(CalaError):  # another site may be damaged
                snapshot = self.snapshot() if self.holds(site.key) else None
            if snapshot and (layer := difference(snapshot, site)) and is_small(snapshot, layer):
                self._add_layer(manifest, snapshot, layer)
                return
        self.publish(site)

    def amend(self, amendment: "Amendment") -> None:
        from cala_core.search.indexing.amendment import amending_layer

        self.snapshot()  # raises if there is no index
        with self._changing() as manifest:
            snapshot = self.snapshot()
            self._add_layer(manifest, snapshot, amending_layer(snapshot, amendment))

    def _add_layer(self, manifest: Manifest, snapshot: LayeredSnapshot, layer: Layer) -> None:
        from cala_core.search.indexing.stored_site import StoredSite
        from indexer.backends.embedded.writing import write_layer

        site = StoredSite(snapshot.with_layer(layer), layer.info.key)
        below, layer = snapshot.stacked(layer)
        folder = self._folder / f"layer-{os.urandom(8).hex()}"
        folder.mkdir()
        write_layer(folder, self._folder / below[-1], layer, site.pages(layer.pages))
        manifest.sites[layer.info.key] = Published(below[0], layer.info, [*below[1:], folder.name])
        manifest.checksums[folder.name] = take_checksums(folder, manifest.checksums[below[-1]])

    def remove(self, site: str) -> bool:
        if not self._folder.is_dir():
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
            with writing_store(folder / RECORDS) as put:
                put(("links", url, pack(list(targets))) for url, targets in links.items())
            manifest.checksums[folder.name] = take_checksums(folder)

    def holds(self, site: str) -> bool:
        """Whether the index has `site`, whole and undamaged. Ask for every site: a lost manifest loses them all."""
        try:
            manifest = read_manifest(self._manifest)
            return site in manifest.sites and all(
                self._is_intact(manifest, name)
                for name in (*manifest.sites[site].folders, manifest.links.get(site))
                if name
            )
        except (CalaError, OSError):
            return False

    def sites(self) -> set[str]:
        """Their keys, be their files whole or not."""
        return set(self._salvage().sites)

    def learnt_links(self, site: str, urls: Sequence[str]) -> Mapping[str, Sequence[str]]:
        """As a snapshot has them, but whatever has become of other sites."""
        name = self._salvage().links.get(site)
        records = Store(self._folder / name / RECORDS).get("links", urls) if name else {}
        return {url: msgpack.decode(record) for url, record in records.items()}

    def snapshot(self) -> LayeredSnapshot:
        with self._opening:
            while True:
                stamp = self._stamp()
                try:
                    return self._open(stamp)
                except (Damaged, OSError, ValueError, sqlite3.Error) as error:
                    if self._stamp() != stamp:
                        continue  # a writer has just swept those files away: try its own
                    if isinstance(error, Damaged):
                        raise
                    for folder in self._folders.values():
                        with suppress(OSError):
                            folder.check(thorough=True)
                    raise CalaError(f"Cannot read the index in {self._data}: {error}.") from error

    def _open(self, stamp: tuple[int, ...]) -> LayeredSnapshot:
        """Reads only what has changed since the last call, be it whole or damaged."""
        if not self._seen or self._seen[0] != stamp:
            self._seen, self._is_current = (stamp, read_manifest(self._manifest)), False
        manifest = self._seen[1]
        kept = {name: folder for name, folder in self._folders.items() if not folder.has_changed()}
        folders = {
            name: kept.get(name) or IndexFolder(self._folder / name, manifest.checksums.get(name))
            for name in manifest.folders()
        }
        if folders != self._folders:
            self._folders, self._is_current = folders, False
        for folder in folders.values():
            folder.check()
        if not (self._snapshot and self._is_current):
            engine = EmbeddedSnapshot(manifest, folders)
            stacks = {key: site.folders for key, site in manifest.sites.items()}
            self._snapshot = LayeredSnapshot(engine, stacks, lambda name: folders[name].layer(), self._snapshot)
            self._is_current = True
        return self._snapshot

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = self._manifest.stat()
        except (FileNotFoundError, NotADirectoryError):
            raise CalaError(f"There is no index in {self._data}; make one with `cala index SOURCE`.") from None
        except OSError as error:
            raise CalaError(f"Cannot read {self._manifest}: {error.strerror}.") from error
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _is_intact(self, manifest: Manifest, name: str) -> bool:
        return is_intact(self._folder / name, manifest.checksums.get(name), thorough=True)

    def _salvage(self) -> Manifest:
        """The manifest. If that is lost, sites can be published again, but their learnt links are only here."""
        try:
            return read_manifest(self._manifest)
        except (FileNotFoundError, Damaged):
            return Manifest(FORMAT, stray_links=[folder.name for folder in self._folder.glob("links-*")])

    def _mend_links(self, manifest: Manifest, site: str) -> None:
        """Give a site just published those stray links that are about its pages, and drop links that are damaged."""
        for name in list(manifest.stray_links):
            urls = list(Store(self._folder / name / RECORDS).scan("links")) if self._is_intact(manifest, name) else []
            known = Store(self._folder / manifest.sites[site].folder / RECORDS).get("address", urls)
            if len(known) * 2 >= len(urls):
                manifest.stray_links.remove(name)
                if urls:
                    manifest.links.setdefault(site, name)
        if site not in manifest.links:
            return
        name = manifest.links[site]
        if self._is_intact(manifest, name):
            manifest.checksums[name] = take_checksums(self._folder / name)
        else:
            del manifest.links[site]
            logging.getLogger(__name__).warning(
                "The learnt links of %s were damaged and are gone; `cala logs --apply` makes them again.", site
            )

    @contextmanager
    def _changing(self) -> Iterator[Manifest]:
        """Yield the manifest to one writer at a time, put it in force, and delete what it no longer names."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                os.truncate(self._folder / _LOCK, 0)  # whatever is in it is damage, which SQLite would refuse
            # SQLite's lock works on every system and dies with its process.
            with closing(sqlite3.connect(self._folder / _LOCK, timeout=_PATIENCE)) as lock:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
                manifest = self._salvage()
                try:
                    yield manifest
                    write_manifest(self._manifest, manifest)
                except (OSError, sqlite3.OperationalError) as error:
                    check_room(self._data, error)
                    raise
                finally:
                    self._sweep()
        except (OSError, sqlite3.OperationalError) as error:
            raise CalaError(f"Cannot write the index in {self._data}: {error}.") from error

    def _sweep(self) -> None:
        """Readers keep the files that they have open. Where a system refuses to delete those, a later sweep will."""
        manifest = self._salvage()
        named = {*manifest.folders(), *manifest.stray_links}
        for folder in (path for kind in ("site", "layer", "links") for path in self._folder.glob(f"{kind}-*")):
            if folder.name not in named:
                shutil.rmtree(folder, ignore_errors=True)
