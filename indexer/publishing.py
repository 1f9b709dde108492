"""From the workspace to the search back ends."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from sqlite3 import Connection
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.errors import CalaError
from indexer.backends import Backend
from indexer.backends.embedded import EmbeddedBackend
from indexer.clusters import Clusters, Links
from indexer.collector import collecting_rarely
from indexer.config import Config
from indexer.digests import code_version, digest
from indexer.own_classes import load_own_classes
from indexer.pins import load_pins
from indexer.withheld import note_removed
from indexer.workspace import read_sites, require_workspace
from indexer.workspace.database import connect, sole_writer
from indexer.workspace.records import EMBEDDED, Contents, SiteRecord
from indexer.workspace.store import SiteStore

if TYPE_CHECKING:
    from indexer.backends.cluster import ClusterBackend
    from indexer.mined_site import MinedSite

Named = Mapping[str, "ClusterBackend"]  # the clusters that a command was given, by address
NO_CLUSTERS: Named = MappingProxyType({})


class Decisions(NamedTuple):
    """What the owner has fixed in `cala.toml`."""

    pins: dict[str, str | None]
    classes: dict[str, list[str]]

    @classmethod
    def load(cls, config: Config) -> "Decisions":
        return cls(load_pins(config), load_own_classes(config))


class Publisher:
    """The embedded index changes with the workspace. Clusters follow, and one that cannot holds up nothing else."""

    def __init__(self, data: Path, database: Connection, decisions: Decisions, named: Named) -> None:
        self.database = database
        self.embedded = EmbeddedBackend(data)
        self.clusters = Clusters(data, read_sites(database), named)
        self._data = data
        self._decisions = decisions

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
        is_stale = force or record.published.get(EMBEDDED) != fingerprint or not self.embedded.holds(record.key)
        record = replace(record, published={EMBEDDED: fingerprint})
        if closed := [url for url, copy in store.live.items() if copy.private and url not in contents.copies]:
            note_removed(self._data, record.key, closed, private=True)

        with ExitStack() as stack:
            site = cache(lambda: stack.enter_context(self._mine(store, record, contents, classes)))

            def send(backend: Backend) -> None:
                backend.publish(record.key, site().documents(), site().structure, private=record.private)

            if is_stale:
                if store.record:  # if this process dies now, what the index holds is unknown
                    store.save_record(replace(store.record, published={}))
                store.save()
                send(self.embedded)
                store.commit(replace(record, outline=site().outline()), contents, site().encoded())
            else:
                store.commit(record, contents, {})
            has_sent = self.clusters.update(record, send, lambda: self._learnt_links(record.key, contents), force=force)
        store.save()
        return is_stale or has_sent

    def publish_stored(self, store: SiteStore, contents: Contents, force: bool = False) -> SiteRecord:
        """Publish a site again from what the workspace holds."""
        assert store.record
        self.publish(store, store.record, contents, store.mined("url_classes") if store.record.focused else None, force)
        return store.record

    def withdraw(self, site: str) -> None:
        """Take a site out of the workspace and the embedded index. `finish` takes it out of the clusters."""
        store = SiteStore(self.database, site)
        self.clusters.withdraw(site)
        if store.record and store.record.private:
            note_removed(self._data, site, None, private=True)
        self.embedded.remove(site)
        store.delete()

    def finish(self) -> list[str]:
        """Clear the clusters of withdrawn sites. Returns a sentence for each cluster that is not as it should be."""
        self.clusters.clear()
        return self.clusters.take_faults()

    def _mine(self, store: SiteStore, record: SiteRecord, contents: Contents, classes: bytes | None) -> "MinedSite":
        from indexer.mined_site import MinedSite

        pages = store.pages(contents)
        if record.ignore_noindex:
            pages = [replace(page, noindex=False) for page in pages]
        return MinedSite(pages, contents, record.start, *self._decisions, classes)

    def _learnt_links(self, site: str, contents: Contents) -> Links:
        return self.embedded.learnt_links(site, [*contents.copies, *contents.redirects])

    def _fingerprint(self, record: SiteRecord, contents: Contents, classes: bytes | None) -> bytes:
        pages = sorted((url, copy.digest) for url, copy in contents.copies.items())
        site = (record.start, record.private, pages, sorted(contents.redirects.items()), sorted(contents.hidden))
        return digest(code_version(), msgpack.encode((site, record.ignore_noindex, self._decisions, classes)))


@contextmanager
def changing(data: Path, config: Config | None, named: Named) -> Iterator[Publisher]:
    """Open an existing workspace as its only writer. It may hold no site any more, while a cluster still does."""
    decisions = Decisions.load(config or Config())
    require_workspace(data)
    with sole_writer(data), connect(data) as database, collecting_rarely():
        yield Publisher(data, database, decisions, named)


def republish(
    data: Path | str = "cala-data",
    config: Config | None = None,
    clusters: Named = NO_CLUSTERS,
    forget: Sequence[str] = (),
) -> list[SiteRecord]:
    """Mine and publish every site again, fetching nothing, and take out those that the workspace no longer has."""
    with changing(Path(data), config, clusters) as publisher:
        for address in forget:
            publisher.clusters.forget(address)
        keys, records = [site.key for site in read_sites(publisher.database)], []
        for key in (publisher.clusters.sites() | publisher.embedded.sites()).difference(keys):
            publisher.withdraw(key)
        for key in keys:
            store = SiteStore(publisher.database, key)
            publisher.clusters.add(key)
            records.append(publisher.publish_stored(store, store.contents(), force=True))
        if faults := publisher.finish():
            raise CalaError("\n".join(faults))
        return records
