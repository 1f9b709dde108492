"""A site as the items of bulk requests."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby

from msgspec import structs

from cala_core.model.fields import PUBLIC_NAMES, field_values
from cala_core.model.mined_site import MinedSite
from cala_core.model.place import Place
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.indexing.layers import Layer
from cala_core.search.indexing.publication import IndexedPage, Publication
from cala_core.search.indexing.records import FORMAT, pack, unpack_text
from cala_core.search.indexing.stored_site import StoredSite
from cala_core.search.readable import joined, readable, section_facets
from cala_core.search.results import PageLink
from cala_core.search.snapshot import SiteInfo
from indexer.backends.elastic.layout import (
    ABOUT,
    LAYER,
    RECORD,
    VECTOR,
    About,
    VectorField,
    keyword_field,
    shelf_id,
    shelf_of,
)
from indexer.compression import zstd
from indexer.elastic.bulk import operation
from indexer.elastic.connection import Json

_SHELF_BYTES = 4096  # a document costs far more to index than a small record does to read
_PLACE_FIELDS = [field.encode_name for field in structs.fields(Place)]

Record = tuple[str, str, bytes]  # table, key and value


def of_pages(site: MinedSite, vector_field: VectorField = "") -> Iterator[bytes]:
    publication = Publication(site)
    vocabulary: Counter[str] = Counter()
    more_records: list[Record] = []
    for page in publication.pages():
        vocabulary.update(set(page.words["text"].split()))
        more_records += ((table, str(page.record.id), value) for table, value in page.more_records.items())
        yield _of_page(site.key, site.tree, page, vector_field, private=site.private)
    records = chain(more_records, publication.records(), _by_initial(vocabulary))
    yield from _shelved(site.key, publication.info(), records, vector_field)


def of_layer(site: StoredSite, layer: Layer, about: About, vector_field: VectorField) -> Iterator[bytes]:
    for page in site.pages(layer.pages):
        yield _of_page(site.info.key, site.tree, page, vector_field, private=site.info.private)
    yield operation("index", {"_id": LAYER}, {RECORD: zstd.compress(pack(layer))})
    yield _of_about(about)


def showing_changes(layer: Layer, before: StoredSite, after: StoredSite) -> set[int]:
    """The ids of the pages whose documents show what the layer changes: they also hold a trail and child links."""
    ids, pages, renamed = list(map(int, layer.records.get("node", ()))), set(), set()
    old = {record.id: record for record in before.records(ids)}
    for record in after.records(ids):
        if was := old.get(record.id):
            if (_as_page(was.node), was.children) != (_as_page(record.node), record.children):
                pages.add(record.id)
            if (was.node.name, was.node.indexed) != (record.node.name, record.node.indexed):
                renamed.add(record.id)
    return pages | renamed | {record.id for record in after.below(renamed)}


def _as_page(node: Node) -> tuple[object, ...]:
    return node.title, field_values(node), bool(node.children)


def _of_page(site: str, tree: Hierarchy, page: IndexedPage, vector_field: VectorField, *, private: bool) -> bytes:
    node = page.record.node
    place = Place.within(site, tree, structs.replace(node, children=()))  # the record lists them already
    place.children = [PageLink(url, name) for _, url, name in page.record.children]
    place.child_count = len(place.children)
    source = dict(zip(_PLACE_FIELDS, structs.astuple(place), strict=True))
    source |= {PUBLIC_NAMES[name]: value for name, value in field_values(node).items() if value}
    source[keyword_field("fields")] = page.keywords["fields"]
    source |= _for_plain_queries(tree, page) | {"private": private}
    source.update(page.ids.items())
    source |= {"number": page.record.position, "words": page.words, RECORD: page.text}
    source |= {VECTOR: page.vector} if vector_field and page.vector else {}
    return operation("index", {"_id": str(page.record.id)}, source)


def _for_plain_queries(tree: Hierarchy, page: IndexedPage) -> Json:
    """What Kibana or someone's own front end reads. cala's search uses none of it."""
    text = readable(unpack_text(page.text))
    return {
        "text": joined(text.sections),
        "description": text.description,
        "nosnippet": text.nosnippet,
        "unquoted": text.unquoted,
        "sections": section_facets(tree, page.record.node),
    }


def of_links(site: str, links: Mapping[str, Sequence[str]]) -> Iterator[bytes]:
    return _shelved(site, None, (("links", url, pack(list(targets))) for url, targets in links.items()))


def _by_initial(vocabulary: Counter[str]) -> Iterator[Record]:
    """Neither server lists the words of a text field with their counts, unless it holds them all in memory."""
    for initial, group in groupby(sorted(vocabulary), key=lambda word: word[0]):
        words = list(group)
        yield "words", initial, pack((words, [vocabulary[word] for word in words]))


def _shelved(
    site: str, info: SiteInfo | None, records: Iterable[Record], vector_field: VectorField = ""
) -> Iterator[bytes]:
    tables: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
    for table, key, value in records:
        tables[table][key] = value
    counts = {}
    for table, held in tables.items():
        counts[table] = 1 + (sum(map(len, held)) + sum(map(len, held.values()))) // _SHELF_BYTES
        shelves: defaultdict[int, dict[str, bytes]] = defaultdict(dict)
        for key, value in held.items():
            shelves[shelf_of(key, counts[table])][key] = value
        for number, shelf in shelves.items():
            yield operation("index", {"_id": shelf_id(table, number)}, {RECORD: pack(shelf)})
    yield _of_about(About(FORMAT, site, info, counts, vector_field))


def _of_about(about: About) -> bytes:
    return operation("index", {"_id": ABOUT}, {ABOUT: ABOUT, RECORD: pack(about)})
