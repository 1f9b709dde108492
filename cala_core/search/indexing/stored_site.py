"""A published site, read back from its records. Only what is asked for is read."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count

from cala_core.errors import CalaError
from cala_core.model.document import Document
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.indexing.page_fields import document_of
from cala_core.search.indexing.publication import IndexedPage, analyse_page, indexed_page
from cala_core.search.indexing.records import FORMAT, NodeRecord, stable_id, unpack_id, unpack_node, unpack_text
from cala_core.search.snapshot import Snapshot
from cala_core.urls import page_key

_BATCH = 200  # pages whose texts are held at once


class StoredSite(Mapping[str, Node]):
    """Its nodes by key."""

    def __init__(self, snapshot: Snapshot, site: str) -> None:
        if site not in snapshot.sites:
            raise CalaError(f"There is no site {site!r} in the index.")
        self.info = snapshot.sites[site]
        if self.info.format != FORMAT:
            raise CalaError(f"{site} was indexed by an earlier cala; run `cala publish` first.")
        self._snapshot = snapshot
        self._records: dict[int, NodeRecord | None] = {}

    @property
    def tree(self) -> Hierarchy:
        return Hierarchy(self.info.home, self)

    def __getitem__(self, key: str) -> Node:
        if record := self.record(key):
            return record.node
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return (unpack_node(record).node.key for record in self._snapshot.scan(self.info.key, "node"))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def id_of(self, key: str) -> int:
        """The one that it has, or would get."""
        ids = count(stable_id(self.info.key, key))
        return next(one for one in ids if all(record.node.key == key for record in self.records([one])))

    def record(self, key: str) -> NodeRecord | None:
        return self._records[self.id_of(key)]

    def records(self, ids: Collection[int]) -> list[NodeRecord]:
        """Those that exist."""
        if unread := [page_id for page_id in ids if page_id not in self._records]:
            found = self.read("node", unread)
            self._records |= {one: unpack_node(found[one]) if one in found else None for one in unread}
        return [record for page_id in ids if (record := self._records[page_id])]

    def find(self, urls: Iterable[str]) -> list[Node]:
        """The nodes that these name, by key or under any spelling or alias. Each comes once, in their order."""
        spellings = {url: page_key(url) for url in urls}
        found = self._snapshot.records(self.info.key, "address", [*spellings, *spellings.values()])
        stored = filter(None, (found.get(url) or found.get(loose) for url, loose in spellings.items()))
        return [record.node for record in self.records(dict.fromkeys(map(unpack_id, stored)))]

    def prefetch(self, keys: Iterable[str]) -> None:
        """Read these nodes in one request."""
        self.records([stable_id(self.info.key, key) for key in keys])

    def below(self, ids: Collection[int]) -> Iterator[NodeRecord]:
        """All that has one of these nodes in its trail."""
        level = self.records(ids)
        while keys := [key for record in level for key in record.below]:
            self.prefetch(keys)
            level = self.records([self.id_of(key) for key in keys])
            yield from level

    def read(self, table: str, ids: Iterable[int]) -> dict[int, bytes]:
        found = self._snapshot.records(self.info.key, table, list(map(str, ids)))
        return {int(key): value for key, value in found.items()}

    def document(self, key: str) -> Document | None:
        """None if the page is not among the results."""
        text = next(iter(self.read("text", [self.id_of(key)]).values()), None)
        return document_of(unpack_text(text)) if text else None

    def pages(self, ids: Collection[int]) -> Iterator[IndexedPage]:
        """Those that have a text, as the engine is to index them."""
        records = sorted(self.records(ids), key=lambda record: record.node.key)
        for start in range(0, len(records), _BATCH):
            batch = {record.id: record for record in records[start : start + _BATCH]}
            texts, vectors = self.read("text", batch), self._vectors(batch)
            for page_id in filter(texts.__contains__, batch):
                words, _ = analyse_page(record := batch[page_id], document_of(unpack_text(texts[page_id])))
                page = indexed_page(self.info.key, self.tree, self.id_of, record, words, texts[page_id])
                page.vector = vectors.get(page_id, [])
                yield page

    def _vectors(self, ids: Iterable[int]) -> dict[int, list[float]]:
        if not self.info.model:
            return {}
        from cala_core.search.semantic.vectors import PASSAGE_VECTORS, page_vector  # it needs NumPy

        stored = self.read(PASSAGE_VECTORS, ids).items()
        return {page_id: page_vector(record).tolist() for page_id, record in stored}
