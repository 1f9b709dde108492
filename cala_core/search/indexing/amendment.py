"""A change to some pages of a published site, and the layer that makes it. Only the pages concerned are read."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.model.document import Document
from cala_core.model.fields import POSITIONS
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.indexing.layers import GONE, Layer, Tables
from cala_core.search.indexing.positions import SPACING, between, longest_rising
from cala_core.search.indexing.publication import MOST_SECTIONS, analyse_page, list_children
from cala_core.search.indexing.records import NodeRecord, addresses_of, pack, pack_text, page_tables, unpack_id
from cala_core.search.indexing.stored_site import StoredSite
from cala_core.search.query import ranking
from cala_core.search.semantic import Embedding
from cala_core.search.snapshot import SiteInfo, Snapshot
from cala_core.urls import origin


class Amendment(Struct, frozen=True):
    """`nodes` must leave a sound tree, so a move brings the node and both parents. `TreeEdit` sees to that."""

    site: str
    nodes: Mapping[str, Node] = {}  # new or changed, by key
    removed: Collection[str] = ()
    # By key: of the pages whose content has changed, or that were not among the results. Others keep theirs.
    documents: Mapping[str, Document] = {}
    embedding: Embedding | None = None  # without one, a page keeps the vectors that it has


def amending_layer(snapshot: Snapshot, amendment: Amendment) -> Layer:
    return _Amender(snapshot, amendment).layer()


class _Amender:
    def __init__(self, snapshot: Snapshot, amendment: Amendment) -> None:
        self._snapshot, self._amendment = snapshot, amendment
        self._old = old = StoredSite(snapshot, amendment.site)
        old.prefetch([*amendment.nodes, *amendment.removed, *amendment.documents])
        self._removed = [record for key in amendment.removed if (record := old.record(key))]
        self._nodes = {
            key: replace(node, language=node.language or (old[key].language if key in old else ""))
            for key, node in amendment.nodes.items()
        }
        self._tree = Hierarchy(old.info.home, ChainMap(self._nodes, cast(dict[str, Node], old)))
        self._changed: dict[str, NodeRecord] = {}
        self._pages = {record.id for record in self._removed}  # for the engine to drop, or to index again
        self._tables: Tables = {table: {} for table in page_tables(old.info)}

    def layer(self) -> Layer:
        old = self._old
        for key, node in self._nodes.items():
            self._edit(key).node = node
            if key not in old or replace(old[key], children=node.children) != node:
                self._pages.add(old.id_of(key))
        self._link_sequels()
        self._place(set(self._displaced()))
        self._list_children()
        gone = self._take_out()
        shown = sum(map(self._write, {*self._amendment.documents, *filter(self._has_new_words, self._nodes)}))
        for record in self._changed.values():
            record.digest = 0 if record.id in self._pages else record.digest
        self._tables["node"] = {str(record.id): GONE for record in self._removed}
        self._tables["node"] |= {str(record.id): pack(record) for record in self._changed.values()}
        self._tables["address"] = self._addresses()
        return Layer.over(self._snapshot, self._info(shown, gone), self._pages, self._tables)

    def _record(self, key: str) -> NodeRecord:
        if record := self._changed.get(key) or self._old.record(key):
            return record
        page_id = self._old.id_of(key)
        return NodeRecord(page_id, self._nodes[key], section_end=page_id + 1)

    def _edit(self, key: str) -> NodeRecord:
        if key not in self._changed:
            self._changed[key] = copy(self._record(key))
        return self._changed[key]

    def _link_sequels(self) -> None:
        for key in (*self._nodes, *self._amendment.removed):
            was, now = (node and node.continues for node in (self._old.get(key), self._nodes.get(key)))
            if was and was != now and was not in self._amendment.removed:
                self._edit(was).sequels = [other for other in self._record(was).sequels if other != key]
            if now and was != now:
                self._edit(now).sequels = [*self._record(now).sequels, key]

    def _displaced(self) -> Iterator[str]:
        """The nodes that are new, have another parent, or have changed places with their siblings."""
        for key, node in self._nodes.items():
            was = self._old.get(key)
            if not was or _holder(was) != _holder(node):
                yield key
            if was and was.children != node.children:
                order = {child: at for at, child in enumerate(was.children)}
                staying = [child for child in node.children if child in order]
                yield from set(staying) - {staying[at] for at in longest_rising([order[child] for child in staying])}

    def _place(self, displaced: set[str]) -> None:
        """Give each displaced branch its trail, and positions between those of its new neighbours."""
        tops = sorted(key for key in displaced if displaced.isdisjoint(self._holders(key)))
        unsettled = set(tops)
        for top in tops:
            branch = self._branch(top)
            for key, position in zip(branch, between(*self._gap(top, unsettled), len(branch)), strict=True):
                record = self._edit(key)
                parent = self._tree.nodes[record.node.continues or key].parent
                record.position, record.above = position, self._old.id_of(parent) if parent else None
                self._pages.add(record.id)
            unsettled.remove(top)

    def _holders(self, key: str) -> Iterator[str]:
        while holder := _holder(self._tree.nodes[key]):
            yield (key := holder)

    def _branch(self, top: str) -> list[str]:
        """In tree order."""
        level = [top]
        while level := [key for holder in level for key in self._record(holder).below]:
            self._old.prefetch(level)
        branch, stack = [], [top]
        while stack:
            branch.append(stack.pop())
            stack += reversed(self._record(branch[-1]).below)
        return branch

    def _gap(self, key: str, unsettled: set[str]) -> tuple[int, int]:
        """The positions of the nodes just before and just after a branch."""
        holders = list(self._holders(key))
        if not holders:
            return POSITIONS - SPACING, POSITIONS

        def settled(keys: Iterable[str]) -> str | None:
            return next((other for other in keys if other not in unsettled), None)

        last = self._record(holders[0])
        earlier = last.below[: last.below.index(key)]
        while previous := settled(reversed(earlier)):
            last = self._record(previous)
            earlier = last.below
        for step, holder in zip([key, *holders], holders, strict=False):
            siblings = self._record(holder).below
            if following := settled(siblings[siblings.index(step) + 1 :]):
                return last.position, max(last.position, self._record(following).position)
        return last.position, min(POSITIONS, last.position + SPACING)

    def _list_children(self) -> None:
        """Of the nodes whose child links or sections have changed. Headings pass their children on."""
        keys: set[str] = set()
        for key, node in self._nodes.items():
            if key not in self._old or _as_listed(self._old[key]) != _as_listed(node):
                keys.update(self._up_to_a_page(node.parent))
            if node.children != (self._old[key].children if key in self._old else ()):
                keys.update(self._up_to_a_page(key))
        for record in map(self._edit, keys):
            self._old.prefetch(record.node.children)
            list_children(self._tree, self._old.id_of, record)
            sections = [self._old.id_of(child.key) for child in self._tree.children(record.node) if child.children]
            is_many = len(sections) > MOST_SECTIONS  # the largest were chosen, and to choose again reads them all
            record.sections = [one for one in sections if not is_many or one in record.sections]

    def _up_to_a_page(self, key: str | None) -> Iterator[str]:
        while key:
            yield key
            key = None if self._tree.nodes[key].url else self._tree.nodes[key].parent

    def _take_out(self) -> set[int]:
        """Returns the ids of the pages that leave the results."""
        hidden = (self._record(key) for key, node in self._nodes.items() if not node.indexed)
        leaving = [record for record in (*self._removed, *hidden) if self._was_shown(record.node.key)]
        gone = {record.id for record in leaving}
        for table in page_tables(self._old.info):
            self._tables[table] |= dict.fromkeys(map(str, gone), GONE)
        for edition in self._old.records({one for record in leaving for one in record.copies}):
            if edition.node.key not in self._amendment.removed:
                copies = [one for one in edition.copies if one not in gone]
                self._edit(edition.node.key).copies = copies if edition.id in copies and len(copies) > 1 else []
                self._pages.add(edition.id)
        return gone

    def _was_shown(self, key: str) -> bool:
        return key in self._old and _is_shown(self._old[key])

    def _has_new_words(self, key: str) -> bool:
        return not self._was_shown(key) or self._old[key].title != self._nodes[key].title

    def _write(self, key: str) -> bool:
        """Store a page's text and vectors. Returns whether it is new among the results."""
        record, embedding = self._edit(key), self._amendment.embedding
        if not _is_shown(record.node):
            return False
        if not (document := self._amendment.documents.get(key)):
            if not (stored := self._old.document(key)):
                raise CalaError(f"The index has no text of {key}; run `cala publish`.")
            document = replace(stored, title=record.node.title)
        _, text = analyse_page(record, document)
        records = {"text": pack_text(text)}
        if embedding and embedding.encoder.model == self._old.info.model:
            from cala_core.search.semantic.vectors import SiteVectors  # it needs NumPy

            records = dict.fromkeys(page_tables(self._old.info), GONE) | records  # the model may leave it out
            records |= SiteVectors(embedding, self._tree).add(record.id, document, record.pagerank)[1]
        for table, value in records.items():
            self._tables[table][str(record.id)] = value
        self._pages.add(record.id)
        if key not in self._old:
            record.boost = ranking.boost(record.length, 0, record.pagerank)
        return not self._was_shown(key)

    def _addresses(self) -> dict[str, bytes]:
        """An address that another page has stays that page's, unless it is this one's key."""
        before = self._old.records([self._old.id_of(key) for key in (*self._nodes, *self._amendment.removed)])
        nodes = (*self._nodes.values(), *(record.node for record in before))
        stored = self._snapshot.records(self._old.info.key, "address", [a for n in nodes for a in addresses_of(n)])
        ids = {record.id for record in before}
        taken = {address for address, page_id in stored.items() if unpack_id(page_id) not in ids}
        addresses = dict.fromkeys(stored.keys() - taken, GONE)
        for key, node in self._nodes.items():
            own = (address for address in addresses_of(node) if address == key or address not in taken)
            addresses |= dict.fromkeys(own, pack(self._old.id_of(key)))
        return addresses

    def _info(self, shown: int, gone: set[int]) -> SiteInfo:
        """A language, kind or class that no page has any more is listed until the site is mined, and counts none."""
        info, home = self._old.info, self._record(self._tree.home)
        records = [record for record in self._changed.values() if _is_shown(record.node)]
        nodes = [record.node for record in records]
        no_roots = {record.id for record in self._removed}
        no_roots |= {record.id for record in self._changed.values() if record.above or not record.node.children}
        old_home = self._old.record(info.home) or home
        roots = (one for one in info.sections if one not in no_roots and one not in old_home.sections)
        touched = {record.id for record in (*self._removed, *self._changed.values())}
        still_hanging = (one for one in info.hang_elsewhere if one not in touched)
        return replace(
            info,
            pages=info.pages + shown - len(gone),
            origins=_extended(info.origins, (origin(url) for node in nodes for url in (node.key, *node.aliases))),
            languages=_extended(info.languages, (node.language for node in nodes)),
            written_in=_extended(info.written_in, (language for record in records for language in record.written_in)),
            kinds=_extended(info.kinds, (node.kind for node in nodes)),
            years=tuple(sorted({*info.years, *(int(node.date[:4]) for node in nodes if node.date)})),
            subsites={
                key: self._nodes[key].name if key in self._nodes else name for key, name in info.subsites.items()
            },
            sections=(*home.sections, *roots),
            hang_elsewhere=(*still_hanging, *(one.id for one in self._changed.values() if one.node.elsewhere)),
            top_pages={key: [one for one in ids if one not in gone] for key, ids in info.top_pages.items()},
        )


def _holder(node: Node) -> str | None:
    return node.parent or node.continues


def _is_shown(node: Node) -> bool:
    return bool(node.url and node.indexed)


def _as_listed(node: Node) -> tuple[object, ...]:
    """What its parent's record takes from it."""
    return node.name, node.indexed, node.date, bool(node.children)


def _extended(known: tuple[str, ...], more: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*known, *filter(None, more))))
