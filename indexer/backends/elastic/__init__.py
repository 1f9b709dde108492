"""The back end for Elasticsearch and OpenSearch.

A site is written to a fresh index. One request then moves the alias to it from the site's earlier index, and that is
the only change that a reader can see, so a writer may die at any moment. Writers of different sites never meet.
A layer is put in force in the same way, but the alias goes on naming the indices below it.
"""

import fnmatch
import threading
import time
from base64 import b64decode
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

from msgspec import DecodeError, msgpack, structs

from cala_core.errors import CalaError
from cala_core.model.mined_site import MinedSite
from cala_core.search.indexing.layers import Layer
from cala_core.search.indexing.records import FORMAT
from cala_core.search.layered import LayeredSnapshot
from cala_core.search.snapshot import Superseded
from cala_core.search.text.lexicon import rarity
from indexer.backends.elastic import vector_fields
from indexer.backends.elastic.layout import (
    ABOUT,
    ONLY_PUBLIC_PAGES,
    RECORD,
    About,
    Kind,
    Names,
    VectorField,
    Versioned,
    superseded,
)
from indexer.backends.elastic.snapshot import ClusterSnapshot
from indexer.elastic import Cluster, bulk
from indexer.elastic.connection import Connection, Json, checked_index_name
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
        indices = self._indices(self._names.pattern(site, "pages"))
        return ",".join(sorted(index for index, about in indices.items() if self.index in about["aliases"])) or None

    def holds_as_private(self, site: str) -> bool:
        abouts = self._survey(hurried=False)[0].values()
        return any(about.site == site and about.info and about.info.private for about in abouts)

    def publish(self, site: MinedSite) -> None:
        from indexer.backends.elastic.documents import of_pages  # a search starts faster without it

        self._replace(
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
            raise self._overtaken(key)
        about = About(FORMAT, key, None, {}, level=len(names), replaces=sorted(layer.pages))
        below = superseded({**{name: abouts[name] for name in names}, "": about})
        dimensions = layer.info.model.dimensions if layer.info.model and abouts[names[0]].vector_field else 0
        self._replace(key, "pages", partial(of_layer, StoredSite(later, key), layer, about), dimensions, below)
        self._erase(names, later.gone(key))

    def _erase(self, indices: Sequence[str], ids: Sequence[str]) -> None:
        """The alias hides pages that have left, but whoever names an index would still read them."""
        if ids:
            path, query = f"/{','.join(indices)}/_delete_by_query", {"query": {"ids": {"values": ids}}}
            self.connection.request("POST", path, query, refresh="true", conflicts="proceed")

    def remove(self, site: str) -> bool:
        was_there = any(about.site == site and about.info for about in self._survey(hurried=False)[0].values())
        self._switch(self._names.pattern(site), None)
        return was_there

    def set_learnt_links(self, site: str, links: Mapping[str, Sequence[str]]) -> None:
        from indexer.backends.elastic.documents import of_links

        if site not in self.snapshot().sites:
            raise CalaError(f"There is no site {site!r} in {self.address}.")
        if links:
            self._replace(site, "links", lambda _: of_links(site, links))
        else:
            self._switch(self._names.pattern(site, "links"), None)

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

    def _replace(
        self,
        site: str,
        kind: Kind,
        operations: Callable[[VectorField], Iterable[bytes]],
        dimensions: int = 0,
        below: Mapping[str, Json] = {},
    ) -> None:
        """The indices `below` stay, each without the documents that its query finds."""
        self.check()
        index = self._names.fresh(site, kind)
        try:
            self._fill(index, site, operations(self._create(index, dimensions)))
        except BaseException:
            with suppress(ClusterError):  # the site's next publication deletes it otherwise
                self.connection.request("DELETE", f"/{index}", hurried=True)
            raise
        if not self._switch(self._names.pattern(site, kind), index, below):
            raise self._overtaken(site)

    def _create(self, index: str, dimensions: int) -> VectorField:
        """With the first definition that the server accepts. Returns its type of field for vectors."""
        for field, definition in vector_fields.definitions(dimensions):
            try:
                # Writes go through an alias: were the index deleted meanwhile, one to its name would create it anew.
                self.connection.request("PUT", f"/{index}", {**definition, "aliases": {_draft(index): {}}})
            except ClusterError as error:
                if error.status != 400:
                    raise
                if not self._indices(index):  # else it was made by a try whose answer was lost
                    refusal = error
                    continue
            return field
        raise refusal

    def _fill(self, index: str, site: str, operations: Iterable[bytes]) -> None:
        sent = count()
        counted = (item for item, _ in zip(operations, sent, strict=False))
        for rejection in bulk.send(self.connection, f"/{_draft(index)}/_bulk", counted, require_alias="true"):
            if rejection.status == 404:
                raise self._overtaken(site)
            raise ClusterError(
                f"The cluster at {self.cluster.url} rejected a document of {site} ({rejection.reason}); "
                f"{self.index} is as it was."
            )
        self._confirm(index, site, next(sent))

    def _confirm(self, index: str, site: str, sent: int) -> None:
        try:
            self.connection.request("POST", f"/{index}/_refresh")
            held = self.connection.search([index], {"size": 0, "track_total_hits": True}, hurried=False)
        except ClusterError as error:
            if error.status == 404:
                raise self._overtaken(site) from error
            raise
        if missing := sent - held["hits"]["total"]["value"]:
            raise ClusterError(
                f"The cluster at {self.cluster.url} accepted but did not keep {missing} of the documents of {site}, "
                f"perhaps because of an ingest pipeline; {self.index} is as it was."
            )

    def _switch(self, pattern: str, successor: str | None, below: Mapping[str, Json] = {}) -> bool:
        """Of the indices that fit `pattern`, leave live only `successor` and those `below`. False if one has gone."""
        tried = None
        while indices := self._indices(pattern):
            live = {index for index, about in indices.items() if self.index in about["aliases"]}
            if (successor and successor not in indices) or not live.issuperset(below):
                break
            try:
                if actions := self._switching(indices, successor, below):
                    self.connection.request("POST", "/_aliases", {"actions": actions})
            except ClusterError as error:
                # 404: another run changed one of them, or an earlier try did, whose answer was lost.
                if error.status != 404 or indices == tried:
                    raise
                tried = indices
                continue
            finally:
                self._expire()
            # Only now, so that a reader whose index has gone finds the alias moved.
            try:
                if earlier := indices.keys() - {successor, *below}:
                    self.connection.request("DELETE", f"/{','.join(earlier)}", ignore_unavailable="true")
            except ClusterError:  # as while a backup is being taken
                if not successor:  # otherwise the site is published, and its next publication deletes them
                    raise
            return True
        return False

    def _switching(self, indices: Json, successor: str | None, below: Mapping[str, Json]) -> list[Json]:
        actions: list[Json] = []
        for index, about in indices.items():
            is_live = self.index in about["aliases"]
            if index in below:
                rest = {"bool": {"filter": ONLY_PUBLIC_PAGES, "must_not": below[index]}}
                actions.append({"add": {"index": index, "alias": self.index, "filter": rest}})
            elif index != successor:
                # Deleting a rival's draft in the same step means that of two runs for one site, only one goes live.
                actions.append(
                    {"remove": {"index": index, "alias": self.index}} if is_live else {"remove_index": {"index": index}}
                )
            elif not is_live:
                actions.append({"add": {"index": index, "alias": self.index, "filter": ONLY_PUBLIC_PAGES}})
                actions.append({"remove": {"index": index, "alias": _draft(index)}})
        return actions

    def _indices(self, pattern: str) -> Json:
        """Those that are ours, live or not, each with its aliases."""
        found = self.connection.get(f"/{pattern}/_alias") or {}
        return {index: aliases for index, aliases in found.items() if self._names.is_own(index)}

    def _overtaken(self, site: str) -> CalaError:
        return CalaError(f"Another run published or removed {site} in {self.address} meanwhile; its result stands.")


def _with_places(snapshot: LayeredSnapshot, layer: Layer) -> Layer:
    from cala_core.search.indexing.stored_site import StoredSite
    from indexer.backends.elastic.documents import showing_changes

    before, after = (StoredSite(state, layer.info.key) for state in (snapshot, snapshot.with_layer(layer)))
    return structs.replace(layer, pages=layer.pages | showing_changes(layer, before, after))


def _draft(index: str) -> str:
    return f"{index}-draft"
