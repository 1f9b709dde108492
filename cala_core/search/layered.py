"""A back end's snapshot with each site's layers applied. The engine itself knows only which pages they replace."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from itertools import takewhile
from typing import TYPE_CHECKING, Any, TypeVar

from cala_core.search.indexing.layers import Layer, unpack_layer
from cala_core.search.snapshot import Snapshot

if TYPE_CHECKING:
    from cala_core.search.semantic.vectors import VectorScan

T = TypeVar("T")

_SMALL_LAYER = 32  # pages; such a layer is merged with the next however small that is
_MOST_SPARE_NEIGHBOURS = 500


class LayeredSnapshot:
    """`stacks` has for each site the name of what was written whole, and then those of its layers, the oldest first.

    What the `previous` snapshot has read is not read again, so a server takes up a layer at the cost of that layer.
    """

    def __init__(
        self,
        engine: Snapshot,
        stacks: Mapping[str, Sequence[str]],
        read_layer: Callable[[str], bytes],
        previous: "LayeredSnapshot | None",
    ) -> None:
        self.stacks = stacks
        self._engine = engine
        self.verify, self.learnt_links = engine.verify, engine.learnt_links
        self.top, self.latest, self.count = engine.top, engine.latest, engine.count
        known = previous._by_name if previous else {}
        self._by_name: dict[str, Layer] = {
            name: known.get(name) or unpack_layer(read_layer(name)) for names in stacks.values() for name in names[1:]
        }
        self._layers = {site: [self._by_name[name] for name in names[1:]] for site, names in stacks.items()}
        self.sites = {**engine.sites, **{site: layers[-1].info for site, layers in self._layers.items() if layers}}
        scans = previous._scans if previous else {}
        self._scans: dict[str, VectorScan] = {base: scans[base] for base, *_ in stacks.values() if base in scans}
        decoded = previous._decoded if previous else {}
        self._decoded: dict[str, dict[str, Any]] = {base: decoded.get(base, {}) for base, *_ in stacks.values()}
        self._changed_words: dict[str, list[str]] = {}
        self._changed_vectors: dict[str, tuple[set[int], VectorScan]] = {}

    def layers(self, site: str) -> Sequence[Layer]:
        return self._layers[site]

    def gone(self, site: str) -> list[str]:
        """The ids of the pages that layers have taken out of the results."""
        return [page_id for page_id, text in self._changed(site, "text").items() if not text]

    def with_layer(self, layer: Layer) -> "LayeredSnapshot":
        """Its records as they will be. Its engine is still this one's."""
        later, site = copy(self), layer.info.key
        later._layers = self._layers | {site: [*self._layers[site], layer]}
        later.sites = self.sites | {site: layer.info}
        return later

    def stacked(self, layer: Layer) -> tuple[Sequence[str], Layer]:
        """The names of what is to stay, and `layer` merged with the rest.

        A layer stays only below one of less than half its size. So there are few, and a page is seldom written again.
        """
        below = list(self._layers[layer.info.key])
        while below and below[-1].size <= max(_SMALL_LAYER, 2 * layer.size):
            layer = below.pop().merged(layer)
        return self.stacks[layer.info.key][: 1 + len(below)], layer

    def records(self, site: str, table: str, keys: Sequence[str]) -> Mapping[str, bytes]:
        changed: dict[str, bytes] = {}
        for layer in self._layers[site]:
            records = layer.records.get(table, {})
            changed |= {key: records[key] for key in keys if key in records}
        found = self._engine.records(site, table, [key for key in keys if key not in changed])
        return {**found, **{key: value for key, value in changed.items() if value}}

    def scan(self, site: str, table: str) -> Iterator[bytes]:
        changed = self._changed(site, table)
        superseded = set(self._engine.records(site, table, list(changed)).values())
        yield from (value for value in self._engine.scan(site, table) if value not in superseded)
        yield from filter(None, changed.values())

    def decoded(self, site: str, table: str, decode: Callable[[bytes], tuple[str, T]]) -> list[T]:
        """Every record of a table, which `decode` turns into its key and a value. A table has only one `decode`."""
        tables = self._decoded[self.stacks[site][0]]
        if table not in tables:
            tables[table] = dict(map(decode, self._engine.scan(site, table)))
        changed = self._changed(site, table)
        kept = (value for key, value in tables[table].items() if key not in changed)
        return [*kept, *(decode(record)[1] for record in changed.values() if record)]

    def words(self, site: str, prefix: str) -> Mapping[str, int]:
        if not (layers := self._layers[site]):
            return self._engine.words(site, prefix)
        if site not in self._changed_words:
            self._changed_words[site] = sorted({word for layer in layers for word in layer.words})
        changed, counts = self._changed_words[site], dict(self._engine.words(site, prefix))
        later = map(changed.__getitem__, range(bisect_left(changed, prefix), len(changed)))
        for word in takewhile(lambda word: word.startswith(prefix), later):
            counts[word] = counts.get(word, 0) + sum(layer.words.get(word, 0) for layer in layers)
        return {word: count for word, count in sorted(counts.items()) if count > 0}

    def nearest(self, site: str, vector: Sequence[float], limit: int) -> list[int]:
        from cala_core.search.semantic.vectors import PASSAGE_VECTORS, VectorScan  # it needs NumPy

        if not self._layers[site]:
            return self._nearest_as_written(site, vector, limit)
        if site not in self._changed_vectors:
            changed = self._changed(site, PASSAGE_VECTORS)
            self._changed_vectors[site] = set(map(int, changed)), VectorScan.of_pages(changed, len(vector))
        superseded, later = self._changed_vectors[site]
        earlier = self._nearest_as_written(site, vector, limit + min(len(superseded), _MOST_SPARE_NEIGHBOURS))
        both = [*(page for page in earlier if page not in superseded), *later.nearest(vector, limit)]
        candidates = self.records(site, PASSAGE_VECTORS, list(map(str, both)))
        return VectorScan.of_pages(candidates, len(vector)).nearest(vector, limit)

    def _nearest_as_written(self, site: str, vector: Sequence[float], limit: int) -> list[int]:
        from cala_core.search.semantic.vectors import PAGE_VECTORS, VectorScan

        if (found := self._engine.nearest(site, vector, limit)) is not None:
            return found
        if (base := self.stacks[site][0]) not in self._scans:
            self._scans[base] = VectorScan.of_batches(self._engine.scan(site, PAGE_VECTORS), len(vector))
        return self._scans[base].nearest(vector, limit)

    def _changed(self, site: str, table: str) -> dict[str, bytes]:
        return {key: value for layer in self._layers[site] for key, value in layer.records.get(table, {}).items()}
