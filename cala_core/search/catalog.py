"""A snapshot's records as values, read in batches as they are needed."""

from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from operator import itemgetter
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cala_core.estate.sites import as_joined, join_sites, may_hang_in, without_loops
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.indexing import format_1
from cala_core.search.indexing.records import NodeRecord, PageText, unpack_id, unpack_node, unpack_text
from cala_core.search.layered import LayeredSnapshot
from cala_core.search.results import Crumb
from cala_core.search.semantic import Encoder, Encoders
from cala_core.search.snapshot import SiteInfo, Snapshot
from cala_core.search.text.lexicon import Lexicon
from cala_core.urls import normalize, page_key

if TYPE_CHECKING:
    from cala_core.search.semantic.whitening import Vector

Ref = tuple[str, int]  # a site's key and a node's id


class Catalog:
    def __init__(
        self, snapshot: Snapshot, encoders: Encoders | None = None, least_similarity: float | None = None
    ) -> None:
        self.least_similarity = least_similarity
        self._encoders = encoders
        self.snapshot = snapshot
        self.sites = snapshot.sites
        self._records: dict[Ref, NodeRecord] = {}
        # Caching methods would make a cycle, and a replaced index would stay on disk until it was collected.
        self.lexicon = lru_cache(maxsize=64)(partial(Lexicon, snapshot))
        self.hierarchy = cache(partial(_hierarchy, snapshot))
        self.site_record = cache(partial(_site_record, snapshot))
        self._estates: dict[tuple[str, ...], dict[str, Hierarchy]] = {}

    def encoders(self, sites: Iterable[str]) -> dict[str, Encoder]:
        """Of those sites that can be searched by meaning."""
        models = {site: self.sites[site].model for site in sites}
        found = {site: self._encoders(site, model) for site, model in models.items() if model and self._encoders}
        return {site: encoder for site, encoder in found.items() if encoder}

    def nearest(self, site: str, vector: "Vector", limit: int) -> list[int]:
        return self.snapshot.nearest(site, vector.tolist(), limit) or []

    def nodes(self, refs: Sequence[Ref]) -> list[NodeRecord]:
        unread = [ref for ref in refs if ref not in self._records]
        for site, keys in by_site(unread).items() if unread else ():
            table, unpack = _node_table(self.sites[site])
            for record in map(unpack, self.snapshot.records(site, table, keys).values()):
                self._records[site, record.id] = record
        return [self._records[ref] for ref in refs]

    def texts(self, refs: Sequence[Ref]) -> list[PageText]:
        records = {site: self.snapshot.records(site, "text", keys) for site, keys in by_site(refs).items()}
        return [unpack_text(records[site][str(page_id)]) for site, page_id in refs]

    def trails(self, refs: Sequence[Ref]) -> list[list[NodeRecord]]:
        """The ancestors of each, root first. They go on into the site that its own hangs in."""
        return list(map(self.nodes, self.ancestors(refs)))

    def ancestors(self, refs: Sequence[Ref]) -> list[list[Ref]]:
        return self._climb(refs, self.joins)

    def with_joined_children(self, refs: Sequence[Ref], sites: Container[str]) -> list[NodeRecord]:
        """Their records, whose children end with those that hang below them from any of `sites`."""
        records = dict(zip(refs, self.nodes(refs), strict=True))
        for child, parent in self.joins.items():
            if parent in records and child[0] in sites and (node := self._records[child].node).indexed:
                children = [*records[parent].children, (child[1], node.key, node.name)]
                records[parent] = replace(records[parent], children=children)
        return [records[ref] for ref in refs]

    def estate(self, site: str, sites: Collection[str]) -> Hierarchy:
        """The whole tree that `site` is in, as far as that consists of `sites`."""
        joined = {ref[0] for pair in self.joins.items() for ref in pair if pair[0][0] in sites}
        if site not in joined:
            return self.hierarchy(site)
        if (keys := tuple(sorted(joined))) not in self._estates:
            private = [key for key in keys if self.sites[key].private]
            self._estates[keys] = join_sites({key: self.hierarchy(key) for key in keys}, private)
        return self._estates[keys][site]

    @cached_property
    def joins(self) -> dict[Ref, Ref]:
        """Each root that hangs in another site, and its parent there."""
        private, wishes = {key for key, site in self.sites.items() if site.private}, []
        for site in sorted(self.sites) if len(self.sites) > 1 else ():
            roots = self.nodes([(site, page_id) for page_id in self.sites[site].hang_elsewhere])
            for _, page_id, url in sorted((r.node.key, r.id, r.node.elsewhere.url) for r in roots if r.node.elsewhere):
                if parent := self._place(url, may_hang_in(site, self.sites, private)):
                    wishes.append(((site, page_id), parent, (*self._climb([parent], {})[0], parent)[0]))
        joins = without_loops(wishes)
        for ref in joins:
            self._records[ref] = replace(self._records[ref], node=as_joined(self._records[ref].node))
        return joins

    def _place(self, url: str, sites: Sequence[str]) -> Ref | None:
        """The later pages of a list share the place of its first."""
        ref = self.find([url], sites).get(url)
        first = self.nodes([ref])[0].node.continues if ref else None
        return self.find([first], [ref[0]])[first] if ref and first else ref

    def _climb(self, refs: Sequence[Ref], joins: Mapping[Ref, Ref]) -> list[list[Ref]]:
        paths = climbing = [[ref] for ref in refs]
        while climbing:
            steps = [
                (path, joins.get(path[-1]) if record.above is None else (path[-1][0], record.above))
                for path, record in zip(climbing, self.nodes([path[-1] for path in climbing]), strict=True)
            ]
            climbing = [path for path, above in steps if above]
            for path, above in steps:
                path += [above] if above else []
        return [path[:0:-1] for path in paths]

    def find(self, urls: Collection[str], sites: Iterable[str]) -> dict[str, Ref]:
        """The nodes that `urls` name, by key or under any spelling or alias."""
        spellings = {url: (url, page_key(normalize(url) or url)) for url in urls if url.isprintable()}
        found: dict[str, Ref] = {}
        for site in sites:
            if not spellings:
                break
            records = self.snapshot.records(site, "address", [key for keys in spellings.values() for key in keys])
            for url, (exact, loose) in list(spellings.items()):
                if record := records.get(exact) or records.get(loose):
                    found[url] = site, unpack_id(record)
                    del spellings[url]
        return found


def _node_table(site: SiteInfo) -> tuple[str, Callable[[bytes], NodeRecord]]:
    return (format_1.NODE_TABLE, format_1.unpack_node) if site.format == 1 else ("node", unpack_node)


def _site_record(snapshot: Snapshot, site: str, key: str) -> bytes:
    return snapshot.records(site, "site", [key])[key]


def _hierarchy(snapshot: Snapshot, site: str) -> Hierarchy:
    table, unpack = _node_table(snapshot.sites[site])

    def decode(packed: bytes) -> tuple[str, tuple[int, Node]]:
        record = unpack(packed)
        return str(record.id), (record.position, record.node)

    if isinstance(snapshot, LayeredSnapshot):  # after an edit, only the changed nodes are read again
        placed = snapshot.decoded(site, table, decode)
    else:
        placed = [decode(packed)[1] for packed in snapshot.scan(site, table)]
    return Hierarchy.of(snapshot.sites[site].home, (node for _, node in sorted(placed, key=itemgetter(0))))


def crumb(record: NodeRecord) -> Crumb:
    return Crumb(record.node.url, record.node.name, record.node.key)


def by_site(refs: Iterable[Ref]) -> dict[str, list[str]]:
    keys: dict[str, list[str]] = {}
    for site, page_id in dict.fromkeys(refs):
        keys.setdefault(site, []).append(str(page_id))
    return keys
