"""A site made ready for a back end: pages for its engine, and records for its store."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from cala_core.model.document import Document
from cala_core.model.fields import FILTERS, IdField, TextField, keywords_of, sort_key
from cala_core.model.link_graph import LinkGraph
from cala_core.model.mined_site import MinedSite
from cala_core.model.place import are_dated, linked_children
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.indexing.editions import Editions, is_unmistakable
from cala_core.search.indexing.page_fields import analyse
from cala_core.search.indexing.pagerank import link_counts, pagerank
from cala_core.search.indexing.positions import renumbered
from cala_core.search.indexing.records import FORMAT, NodeRecord, PageText, pack, pack_text, stable_id
from cala_core.search.query import ranking
from cala_core.search.snapshot import SiteInfo
from cala_core.search.text import languages, names
from cala_core.search.text.analysis import encode
from cala_core.urls import origin, page_key, path_key

_TOP_PAGES = 12
_LATER_PAGE = 0.7  # a factor on the scores of page 2 and later of a list
MOST_SECTIONS = 100


class IndexedPage(Struct, gc=False):
    """A page for the engine."""

    record: NodeRecord
    ids: dict[IdField, list[int]]
    keywords: dict[str, list[str]]
    words: dict[TextField, str]
    text: bytes  # to be stored in table "text" under its id
    vector: list[float] = []
    more_records: dict[str, bytes] = {}  # likewise, by table

    @property
    def records(self) -> dict[str, bytes]:
        return {"text": self.text, **self.more_records}


def analyse_page(record: NodeRecord, document: Document) -> tuple[dict[TextField, str], PageText]:
    """Also sets the record's languages and length."""
    fields, text = analyse(_untitled(document) if record.node.continues else document)
    declared, detected = languages.primary(document.language), languages.detect(text.folded)
    record.node = replace(record.node, language=declared or detected)
    record.written_in, record.length = languages.written_in(declared, detected), len(text.raw)
    fields["names"] += encode(" ".join(("", *map(names.written_in, record.written_in or ("",)))))
    return {field: value.decode() for field, value in fields.items()}, text


def indexed_page(
    site: str,
    tree: Hierarchy,
    id_of: Callable[[str], int],
    record: NodeRecord,
    words: dict[TextField, str],
    text: bytes,
) -> IndexedPage:
    """The later pages of a list are in the section of its first."""
    node, parent = record.node, tree.parent_page(record.node)
    sections = [*(step.key for step in tree.ancestors(node)), node.continues or node.key, node.key]
    ids: dict[IdField, list[int]] = {
        "id": [record.id],
        "parent_id": [id_of(parent.key)] if parent else [],
        "section_ids": sorted(map(id_of, set(sections))),
        "top_section": [id_of(sections[1] if sections[0] == tree.home else sections[0])],
        "original": record.copies[:1] or [record.id],
        "date_key": [sort_key(node.date, record.position)],
    }
    keywords = {name: keywords_of(getattr(node, name)) for name in FILTERS}
    return IndexedPage(record, ids, {"site": [site], **keywords}, words, text)


def list_children(tree: Hierarchy, id_of: Callable[[str], int], record: NodeRecord) -> None:
    pages = linked_children(tree, record.node)
    record.children = [(id_of(page.key), page.key, page.name) for page in pages]
    record.has_dated_children = are_dated(pages)


class Publication:
    """Go through `pages` first: `records` and `info` hold what was learnt on the way."""

    def __init__(self, site: MinedSite, positions: Mapping[str, int] = {}) -> None:
        """Nodes keep the `positions` that they had, as far as their order allows."""
        self._site = site
        self._tree = site.tree
        self._records = _node_records(site.key, site.tree, positions)
        self._editions = Editions(record.node.url for record in self._records.values() if record.node.url)
        self._copies: defaultdict[int, list[int]] = defaultdict(list)
        self._pictured: dict[tuple[str, str], int] = {}
        self._found: list[NodeRecord] = []
        self._vectors = None
        if site.embedding:
            from cala_core.search.semantic.vectors import SiteVectors  # it needs NumPy

            self._vectors = SiteVectors(site.embedding, site.tree)

    def pages(self) -> Iterator[IndexedPage]:
        for document in self._site.documents:
            url, record = document.url, self._records[document.url]
            words, text = analyse_page(record, document)
            original, record.edition = record.id, self._editions.label(url)
            if url in self._editions:
                original = self._editions.original(
                    url, original, words["title"], text.folded, languages.detect(text.folded)
                )
            elif record.node.image:  # a product in several categories has one picture and one slug
                original = self._pictured.setdefault((record.node.image, path_key(url).rpartition("/")[2]), original)
            record.copies = self._copies[original]
            record.copies.append(record.id)
            record.pagerank = float(f"{self._pageranks[url]:.3g}")  # or one new link would change every record
            self._found.append(record)
            page = indexed_page(self._site.key, self._tree, self._id_of, record, words, pack_text(text))
            if self._vectors:
                page.vector, page.more_records = self._vectors.add(record.id, document, record.pagerank)
            record.digest = xxh3_64_intdigest(pack((page.ids, page.keywords, words, page.records)))
            yield page

    def _id_of(self, key: str) -> int:
        return self._records[key].id

    def records(self) -> Iterator[tuple[str, str, bytes]]:
        """Table, key and value of all records but those that come with the pages."""
        yield from self._vectors.records() if self._vectors else ()
        yield "site", "classes", self._site.classes.to_json()
        own_links = _own_links(self._site.links)
        for record in self._found:
            weight = _LATER_PAGE if record.node.continues else 1
            record.boost = weight * ranking.boost(record.length, own_links[record.node.key], record.pagerank)
        records = self._records.values()
        for record in records:
            if len(record.copies) == 1:
                record.copies = []
                record.edition = record.edition if is_unmistakable(record.edition, record.node.language) else ""
            yield "node", str(record.id), pack(record)
        addresses = {page_key(alias): record.id for record in records for alias in record.node.aliases}
        addresses |= {page_key(record.node.url): record.id for record in records if record.node.url}
        addresses |= {record.node.key: record.id for record in records}  # two pages can share a `page_key`
        for address, page_id in addresses.items():
            yield "address", address, pack(page_id)

    def info(self) -> SiteInfo:
        nodes, home = self._tree.nodes, self._records[self._tree.home]
        urls = (url for node in nodes.values() if node.url for url in (node.url, *node.aliases))
        subsites = dict.fromkeys(record.node.subsite for record in self._found if record.node.subsite)
        roots = [record for record in self._records.values() if record.above is None]
        class_names = self._site.classes.names
        mainly = Counter(record.written_in[0] for record in self._found if record.written_in)
        also = {language for record in self._found for language in record.written_in}
        return SiteInfo(
            key=self._site.key,
            home=home.node.key,
            title=self._site.name or home.node.title,
            origins=tuple(dict.fromkeys(map(origin, urls))),
            private=self._site.private,
            format=FORMAT,
            model=self._site.embedding.encoder.model if self._site.embedding else None,
            pages=len(self._found),
            languages=tuple(filter(None, dict.fromkeys(record.node.language for record in self._found))),
            written_in=tuple(dict.fromkeys([*dict(mainly.most_common()), *sorted(also)])),
            subsites={key: nodes[key].name if key in nodes else key for key in subsites},
            classes={key: class_names.get(key, key) for record in self._found if (key := record.node.url_class)},
            most_copies=max(map(len, self._copies.values()), default=1),
            sections=(*home.sections, *_largest(self._tree, [root for root in roots if root is not home])),
            top_pages=self._top_pages(),
            hang_elsewhere=tuple(root.id for root in roots if root.node.elsewhere),
            is_weighted=any(node.weight != 1 for node in nodes.values()),
            kinds=tuple(filter(None, dict.fromkeys(record.node.kind for record in self._found))),
            years=tuple(sorted({int(record.node.date[:4]) for record in self._found if record.node.date})),
        )

    @cached_property
    def _pageranks(self) -> dict[str, float]:
        return dict(zip(self._site.links.urls, pagerank(self._site.links), strict=True))

    def _top_pages(self) -> dict[str, list[int]]:
        top: defaultdict[str, list[int]] = defaultdict(list)
        for record in sorted(self._found, key=lambda record: (-self._pageranks[record.node.key], record.position)):
            node = record.node
            # Every trail already leads to the root.
            if node.key not in (self._tree.home, node.subsite) and len(top[node.subsite]) < _TOP_PAGES:
                top[node.subsite].append(record.id)
        return dict(top)


def _untitled(document: Document) -> Document:
    """A search for "News" means the first page of that list, and not each of its forty."""
    sections = (replace(each, heading="") if each.heading in document.title else each for each in document.sections)
    return replace(document, title="", sections=tuple(sections))


def _node_records(site: str, tree: Hierarchy, positions: Mapping[str, int]) -> dict[str, NodeRecord]:
    """By key, in tree order. The later pages of a list follow the children of its first."""
    sequels: defaultdict[str | None, list[Node]] = defaultdict(list)
    for node in tree.nodes.values():
        if not node.parent:
            sequels[node.continues].append(node)
    records: dict[str, NodeRecord] = {}
    taken: set[int] = set()
    stack = [node for node in reversed(tree.roots()) if not node.continues]
    while stack:
        node = stack.pop()
        above = records[node.parent].id if node.parent else records[node.continues].above if node.continues else None
        taken.add(page_id := next(free for free in count(stable_id(site, node.key)) if free not in taken))
        later = sequels.get(node.key, [])
        records[node.key] = NodeRecord(
            page_id, node, above, section_end=page_id + 1, sequels=[one.key for one in later]
        )
        stack += reversed(tree.children(node) + later)
    for record, position in zip(records.values(), renumbered(list(map(positions.get, records))), strict=True):
        record.position = position
    for record in records.values():
        if record.node.children:
            list_children(tree, lambda key: records[key].id, record)
            record.sections = _largest(tree, [records[key] for key in record.node.children])
    return records


def _own_links(graph: LinkGraph) -> dict[str, int]:
    """How many more links each page has than the site's plainer pages, whose links are all navigation."""
    counts = link_counts(graph)
    usual = sorted(counts)[len(counts) // 4]
    return {url: max(0, count - usual) for url, count in zip(graph.urls, counts, strict=True)}


def _largest(tree: Hierarchy, records: Sequence[NodeRecord]) -> list[int]:
    """The ids of those with most below them, in their order. A node without children is no section."""
    sections = [record for record in records if record.node.children]
    if len(sections) > MOST_SECTIONS:
        sections = sorted(sections, key=lambda record: -sum(1 for _ in tree.walk(record.node)))[:MOST_SECTIONS]
    return [record.id for record in sorted(sections, key=lambda record: record.position)]
