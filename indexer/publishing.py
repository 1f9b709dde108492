"""From the workspace to the search back ends."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from sqlite3 import Connection

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.errors import CalaError
from indexer.backends import Backend
from indexer.backends.embedded import EmbeddedBackend
from indexer.collector import collecting_rarely
from indexer.config import Config
from indexer.digests import code_version, digest
from indexer.own_classes import load_own_classes
from indexer.pins import load_pins
from indexer.workspace import Workspace, read_sites
from indexer.workspace.database import connect, sole_writer
from indexer.workspace.records import Contents, SiteRecord
from indexer.workspace.store import SiteStore

EMBEDDED = ""  # its address among the back ends


class Publisher:
    """Publishes to the embedded index and to `clusters`, each named by an address that holds no secret."""

    def __init__(self, data: Path, config: Config, clusters: Mapping[str, Backend] = {}) -> None:
        self._backends: dict[str, Backend] = {**clusters, EMBEDDED: EmbeddedBackend(data)}
        self._pins = load_pins(config)
        self._own_classes = load_own_classes(config)

    def warm_up(self) -> None:
        """Import the miners now, while the other cores are extracting, rather than later with those cores idle."""
        import_module("indexer.mined_site")
        import_module("indexer.backends.embedded.writing")

    def publish(
        self,
        store: SiteStore,
        record: SiteRecord,
        contents: Contents,
        classes: bytes | None = None,
        force: bool = False,
    ) -> bool:
        """Make `contents` the site. Returns False if every back end had it already, and so nothing was mined.

        `classes` stands in for learning them.
        """
        record = replace(record, private=any(copy.private for copy in contents.copies.values()))
        fingerprint = self._fingerprint(record, contents, classes)
        stale = [address for address in self._backends if force or not self._holds(address, record, fingerprint)]
        if not stale:
            store.commit(record, contents, {})
            return False
        if store.record:  # if this process dies now, what those back ends hold is unknown
            store.save_record(replace(store.record, published=record.published | dict.fromkeys(stale, b"")))
        store.save()

        from indexer.mined_site import MinedSite

        with MinedSite(store.pages(contents), contents, record.start, self._pins, self._own_classes, classes) as site:
            for address in stale:
                self._backends[address].publish(record.key, site.documents(), site.structure, private=record.private)
        published = record.published | dict.fromkeys(stale, fingerprint)
        store.commit(replace(record, outline=site.outline(), published=published), contents, site.encoded())
        return True

    def withdraw(self, store: SiteStore) -> None:
        for backend in self._backends.values():
            backend.remove(store.key)
        store.delete()

    def _holds(self, address: str, record: SiteRecord, fingerprint: bytes) -> bool:
        with suppress(CalaError):  # there is no index, or none that can be read
            return (
                record.published.get(address) == fingerprint and record.key in self._backends[address].snapshot().sites
            )
        return False

    def _fingerprint(self, record: SiteRecord, contents: Contents, classes: bytes | None) -> bytes:
        pages = sorted((url, copy.digest) for url, copy in contents.copies.items())
        site = (record.start, record.private, pages, sorted(contents.redirects.items()), sorted(contents.hidden))
        return digest(code_version(), msgpack.encode((site, self._pins, self._own_classes, classes)))


@contextmanager
def changing(data: Path) -> Iterator[Connection]:
    """Open an existing workspace as its only writer."""
    Workspace(data).sites()
    with sole_writer(data), connect(data) as database, collecting_rarely():
        yield database


def publish_stored(publisher: Publisher, store: SiteStore, contents: Contents, force: bool = False) -> SiteRecord:
    """Publish a site again from what the workspace holds."""
    assert store.record
    publisher.publish(
        store, store.record, contents, store.mined("url_classes") if store.record.focused else None, force
    )
    return store.record


def republish(
    data: Path | str = "cala-data", config: Config | None = None, clusters: Mapping[str, Backend] = {}
) -> list[SiteRecord]:
    """Mine and publish every site again from the workspace, fetching nothing."""
    publisher = Publisher(Path(data), config or Config(), clusters)
    with changing(Path(data)) as database:
        stores = (SiteStore(database, site.key) for site in read_sites(database))
        return [publish_stored(publisher, store, store.contents(), force=True) for store in stores]
