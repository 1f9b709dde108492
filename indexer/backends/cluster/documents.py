"""A site as the items of bulk requests."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby

from msgspec import structs

from cala_core.document import Document
from cala_core.place import Place
from cala_core.search.publication import Draft, Publication
from cala_core.search.records import FORMAT, pack
from cala_core.search.snapshot import SiteInfo
from indexer.backends import Structure
from indexer.backends.cluster.layout import ABOUT, FIELDS, RECORD, About, among_sites, shelf_id, shelf_of
from indexer.cluster.bulk import operation

_SHELF_BYTES = 4096  # a document costs far more to index than a small record does to read
_PLACE_FIELDS = [field.encode_name for field in structs.fields(Place)]

Record = tuple[str, str, bytes]  # table, key and value


def of_pages(site: str, documents: Iterable[Document], structure: Structure, private: bool) -> Iterator[bytes]:
    tree, graph, classes = structure()
    publication = Publication(site, tree, graph, classes)
    vocabulary: Counter[str] = Counter()
    for entry in publication.entries(map(Draft.of, documents)):
        vocabulary.update(set(entry.fields["text"].split()))
        page = dict(zip(_PLACE_FIELDS, structs.astuple(Place.within(site, tree, entry.node)), strict=True))
        page |= {FIELDS[keyword]: value for keyword, value in entry.keywords.items()}
        page |= {
            "number": entry.number,
            "parent_number": entry.parent,
            "original": among_sites(site, entry.original),
            "words": entry.fields,
            RECORD: entry.text,
        }
        yield operation("index", {"_id": str(entry.number)}, page)
    yield from _shelved(site, publication.info(private=private), chain(publication.records(), _by_initial(vocabulary)))


def of_links(site: str, links: Mapping[str, Sequence[str]]) -> Iterator[bytes]:
    return _shelved(site, None, (("links", url, pack(list(targets))) for url, targets in links.items()))


def _by_initial(vocabulary: Counter[str]) -> Iterator[Record]:
    """Neither server lists the words of a text field with their counts, unless it holds them all in memory."""
    for initial, group in groupby(sorted(vocabulary), key=lambda word: word[0]):
        words = list(group)
        yield "words", initial, pack((words, [vocabulary[word] for word in words]))


def _shelved(site: str, info: SiteInfo | None, records: Iterable[Record]) -> Iterator[bytes]:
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
    yield operation("index", {"_id": ABOUT}, {ABOUT: ABOUT, RECORD: pack(About(FORMAT, site, info, counts))})
