"""The back end for Elasticsearch and OpenSearch."""

import fnmatch
import threading
import time
from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import DecodeError, msgpack, structs

from cala_core.errors import CalaError
from cala_core.model.mined_site import MinedSite
from cala_core.search.indexing.layers import Layer
from cala_core.search.indexing.records import FORMAT
from cala_core.search.layered import LayeredSnapshot
from cala_core.search.snapshot import Superseded
from cala_core.search.text.lexicon import rarity
from indexer.backends.elastic.layout import ABOUT, RECORD, About, Names, Versioned, superseded
from indexer.backends.elastic.snapshot import ClusterSnapshot
from indexer.backends.elastic.writing import IndexWriter
from indexer.elastic import Cluster
from indexer.elastic.connection import Connection, checked_index_name
from indexer.elastic.failures import ClusterError

if TYPE_CHECKING:
    from cala_core.search.indexing.amendment import Amendment

_FRESH_SECONDS = 1.0  # for this long, a reader does not ask whether the alias has moved


class ClusterBackend:
    """`index` is the alias. Connects on first use, and can be pickled."""

    def __init__(self, cluster: Cluster, index: str = "cala") -> None:
        self.cluster = cluster
        self.index = checked_index_name(index)
        self.address = f"{cluster.url}/{index}"
        self.connection = Connection(cluster)
        self._names = Names(index)
        self._writer = IndexWriter(self.connection, cluster.url, index, self.check, self._expire)
        self._opening = threading.RLock()
        self._current: LayeredSnapshot | None = None
        self._abouts: dict[str, About] = {}  # of the indices that it reads
        self._fresh_until = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cluster, self.index)

    def check(self) -> None:
        """Raise what would stop `publish` at its start. A long crawl should not be the way to find out."""
        self._survey(hurried=False)

    def is_foreign(self) -> bool:
        """Whether the name is taken by an index that cala did not publish."""
        return not all(map(self._names.is_own, self._named(hurried=True)))

    def index_of(self, site: str) -> str | None:
        """The names of the indices that hold the site's pages now, with commas. Each change brings a new one."""
        indices = self._writer.indices(self._names.pattern(site, "pages"))
        return ",".join(sorted(index for index, about in indices.items() if self.index in about["aliases"])) or None

    def holds_as_private(self, site: str) -> bool:
        abouts = self._survey(hurried=False)[0].values()
        return any(about.site == site and about.info and about.info.private for about in abouts)

    def publish(self, site: MinedSite) -> None:
        from indexer.backends.elastic.documents import of_pages  # a search starts faster without it

        self._writer.replace(
            site.key, "pages", partial(of_pages, site), site.embedding.encoder.model.dimensions if site.embedding else 0
        )

    def update(self, site: MinedSite) -> None:
        from cala_core.search.indexing.difference import difference, is_small

        self._expire()
        if self.index_of(site.key) and (layer := difference(snapshot := self.snapshot(), site)):
            layer = _with_places(snapshot, layer)
            if is_small(snapshot, layer):
                return self._add_layer(snapshot, layer)
        return self.publish(site)

    def amend(self, amendment: "Amendment") -> None:
        from cala_core.search.indexing.amendment import amending_layer

        self._expire()
        snapshot = self.snapshot()
        self._add_layer(snapshot, _with_places(snapshot, amending_layer(snapshot, amendment)))

    def _add_layer(self, snapshot: LayeredSnapshot, layer: Layer) -> None:
        from cala_core.search.indexing.stored_site import StoredSite
        from indexer.backends.elastic.documents import of_layer

        later, key, abouts = snapshot.with_layer(layer), layer.info.key, self._abouts
        names, layer = snapshot.stacked(layer)
        if not abouts.keys() >= set(names):
            raise self._writer.overtaken(key)
        about = About(FORMAT, key, None, {}, level=len(names), replaces=sorted(layer.pages))
        below = superseded({**{name: abouts[name] for name in names}, "": about})
        dimensions = layer.info.model.dimensions if layer.info.model and abouts[names[0]].vector_field else 0
        self._writer.replace(key, "pages", partial(of_layer, StoredSite(later, key), layer, about), dimensions, below)
        self._erase(names, later.gone(key))

    def _erase(self, indices: Sequence[str], ids: Sequence[str]) -> None:
        """The alias hides pages that have left, but whoever names an index would still read them."""
        if ids:
            path, query = f"/{','.join(indices)}/_delete_by_query", {"query": {"ids": {"values": ids}}}
            self.connection.request("POST", path, query, refresh="true", conflicts="proceed")

    def remove(self, site: str) -> bool:
        was_there = any(about.site == site and about.info for about in self._survey(hurried=False)[0].values())
        self._writer.switch(self._names.pattern(site), None)
        return was_there

    def set_learnt_links(self, site: str, links: Mapping[str, Sequence[str]]) -> None:
        from indexer.backends.elastic.documents import of_links

        if site not in self.snapshot().sites:
            raise CalaError(f"There is no site {site!r} in {self.address}.")
        if links:
            self._writer.replace(site, "links", lambda _: of_links(site, links))
        else:
            self._writer.switch(self._names.pattern(site, "links"), None)

    def snapshot(self) -> LayeredSnapshot:
        while True:
            with suppress(Superseded):  # a layer went before it was read
                return self._snapshot()

    def _snapshot(self) -> LayeredSnapshot:
        current, asked = self._current, time.monotonic()
        if current and asked < self._fresh_until:
            return current
        live = self._live()  # outside the lock: if the cluster is down, each caller waits only for its own answer
        with self._opening:
            if self._current is None or self._abouts.keys() != live:
                indices, bm25_scale = self._survey(hurried=True)
                if not indices:
                    self._current = None
                    raise CalaError(f"There is no index {self.address}; make one with `cala index SOURCE --to URL`.")
                engine = ClusterSnapshot(self.connection, indices, bm25_scale, self._is_superseded)
                self._current = LayeredSnapshot(engine, engine.stacks, engine.layer, self._current)
                self._abouts = indices
            self._fresh_until = asked + _FRESH_SECONDS
            return self._current

    def _expire(self) -> None:
        with self._opening:
            self._fresh_until = 0.0

    def _is_superseded(self, snapshot: ClusterSnapshot, site: str | None) -> bool:
        self._expire()
        changed = snapshot.indices.keys() ^ self._live()
        return bool(fnmatch.filter(changed, self._names.pattern(site, "pages")) if site else changed)

    def _named(self, *, hurried: bool) -> set[str]:
        return set(self.connection.get(f"/{self.index}/_alias", hurried=hurried) or ())

    def _live(self, *, hurried: bool = True) -> set[str]:
        live = self._named(hurried=hurried)
        if not all(map(self._names.is_own, live)):
            raise CalaError(
                f"{self.address} was not published by cala. Choose another --index, or add to it with `cala augment`."
            )
        return live

    def _survey(self, *, hurried: bool) -> tuple[dict[str, About], float]:
        """What each live index holds, and the factor that brings this server's BM25 to the scale of our weights.

        Some servers leave out BM25's constant factor k1 + 1. With it, the only word of a field scores its rarity.
        """
        while live := self._live(hurried=hurried):
            try:
                body = {"query": {"term": {ABOUT: ABOUT}}, "size": len(live), "_source": [RECORD]}
                hits = self.connection.search(sorted(live), body, hurried=hurried)["hits"]["hits"]
            except ClusterError:
                if self._live(hurried=hurried) == live:
                    raise
                continue
            records = {hit["_index"]: b64decode(hit["_source"][RECORD]) for hit in hits}
            indices = {index: self._about(index, records.get(index, b"")) for index in live}
            return indices, rarity(1, 1) / hits[0]["_score"]
        return {}, 1.0

    def _about(self, index: str, record: bytes) -> About:
        try:
            if msgpack.decode(record, type=Versioned).format > FORMAT:
                raise CalaError(f"The index {self.address} was made by a newer cala; upgrade to use it.")
            return msgpack.decode(record, type=About)
        except DecodeError as error:
            raise CalaError(
                f"The index {index} at {self.cluster.url} is damaged; delete it and publish again."
            ) from error


def _with_places(snapshot: LayeredSnapshot, layer: Layer) -> Layer:
    from cala_core.search.indexing.stored_site import StoredSite
    from indexer.backends.elastic.documents import showing_changes

    before, after = (StoredSite(state, layer.info.key) for state in (snapshot, snapshot.with_layer(layer)))
    return structs.replace(layer, pages=layer.pages | showing_changes(layer, before, after))
