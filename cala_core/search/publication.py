"""A site made ready for a back end: entries for its engine, and records for its store."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from cala_core.document import Document
from cala_core.hierarchy import Hierarchy, Node
from cala_core.link_graph import LinkGraph
from cala_core.patterns.classes import UrlClasses
from cala_core.search import languages, names, ranking
from cala_core.search.analysis import encode
from cala_core.search.editions import Editions, is_unmistakable
from cala_core.search.page_fields import analyse
from cala_core.search.pagerank import link_counts, pagerank
from cala_core.search.query import Keyword, TextField
from cala_core.search.records import Card, pack, pack_text, unpack_text
from cala_core.search.snapshot import SiteInfo, Table
from cala_core.urls import origin, page_key

_TOP_PAGES = 12
_MOST_SECTIONS = 100


class Draft(Struct, gc=False):
    """All of an entry that the page alone decides, which can be made while the site is still being mined."""

    url: str
    language: str  # as declared, or else as detected
    detected: str
    written_in: tuple[str, ...]
    length: int
    fields: dict[TextField, str]
    text: bytes

    @classmethod
    def of(cls, document: Document) -> "Draft":
        fields, text = analyse(document)
        declared, detected = languages.primary(document.language), languages.detect(text.folded)
        written_in = languages.written_in(declared, detected)
        fields["names"] += encode(" ".join(("", *map(names.written_in, written_in or ("",)))))
        words = {field: words.decode() for field, words in fields.items()}
        return cls(document.url, declared or detected, detected, written_in, len(text.raw), words, pack_text(text))


class Entry(Struct, gc=False):
    """A page for the engine."""

    node: Node
    number: int
    parent: int | None  # the number of its parent page
    original: int  # the number that it shares with its copies
    keywords: dict[Keyword, str]  # none is empty
    fields: dict[TextField, str]
    text: bytes  # to be stored in table "text" under `str(number)`


class Publication:
    """Go through `entries` first: `records` and `info` hold what was learnt on the way."""

    def __init__(self, site: str, hierarchy: Hierarchy, graph: LinkGraph, url_classes: UrlClasses) -> None:
        self._site = site
        self._hierarchy = hierarchy
        self._graph = graph
        self._url_classes = url_classes
        self._cards = _cards(hierarchy)
        self._editions = Editions(card.node.url for card in self._cards.values() if card.node.url)
        self._copies: defaultdict[int, list[int]] = defaultdict(list)
        self._found: list[Card] = []
        self._lengths: dict[str, int] = {}

    def entries(self, drafts: Iterable[Draft]) -> Iterator[Entry]:
        for draft in drafts:
            card = self._cards[draft.url]
            card.language, card.written_in = draft.language, draft.written_in
            self._lengths[draft.url] = draft.length
            original = card.number
            if draft.url in self._editions:
                card.edition, folded = self._editions.label(draft.url), unpack_text(draft.text).folded
                original = self._editions.original(draft.url, original, draft.fields["title"], folded, draft.detected)
            card.copies = self._copies[original]
            card.copies.append(card.number)
            self._found.append(card)
            parent = self._hierarchy.parent_page(card.node)
            keywords: dict[Keyword, str | None] = {
                "site": self._site,
                "subsite": card.node.subsite,
                "language": card.language,
                "url_class": card.node.url_class,
            }
            yield Entry(
                card.node,
                card.number,
                self._cards[parent.key].number if parent else None,
                original,
                {keyword: value for keyword, value in keywords.items() if value},
                draft.fields,
                draft.text,
            )

    def records(self) -> Iterator[tuple[Table, str, bytes]]:
        """Table, key and value of all records but the texts."""
        yield "site", "classes", self._url_classes.to_json()
        own_links = _own_links(self._graph)
        for url, length in self._lengths.items():
            self._cards[url].standing = ranking.standing(length, own_links[url], self._pageranks[url])
        cards = self._cards.values()
        for card in cards:
            if len(card.copies) == 1:
                card.copies = []
                card.edition = card.edition if is_unmistakable(card.edition, card.language) else ""
            yield "card", str(card.number), pack(card)
        addresses = {page_key(alias): card.number for card in cards for alias in card.node.aliases}
        addresses |= {page_key(card.node.url): card.number for card in cards if card.node.url}
        addresses |= {card.node.key: card.number for card in cards}  # two pages can share a `page_key`
        for address, number in addresses.items():
            yield "address", address, pack(number)

    def info(self, *, private: bool) -> SiteInfo:
        nodes, home = self._hierarchy.nodes, self._cards[self._hierarchy.home]
        urls = (url for node in nodes.values() if node.url for url in (node.url, *node.aliases))
        subsites = dict.fromkeys(card.node.subsite for card in self._found if card.node.subsite)
        roots = [card for card in self._cards.values() if card.above is None and card.node.children]
        class_names = {url_class.key: url_class.name for url_class in self._url_classes.classes}
        mainly = Counter(card.written_in[0] for card in self._found if card.written_in)
        also = {language for card in self._found for language in card.written_in}
        return SiteInfo(
            key=self._site,
            home=home.node.key,
            title=home.node.title,
            origins=tuple(dict.fromkeys(map(origin, urls))),
            private=private,
            pages=len(self._found),
            languages=tuple(filter(None, dict.fromkeys(card.language for card in self._found))),
            written_in=tuple(dict.fromkeys([*dict(mainly.most_common()), *sorted(also)])),
            subsites={key: nodes[key].name if key in nodes else key for key in subsites},
            classes={key: class_names.get(key, key) for card in self._found if (key := card.node.url_class)},
            most_copies=max(map(len, self._copies.values()), default=1),
            sections=(*home.sections, *_largest([root for root in roots if root is not home])),
            top_pages=self._top_pages(),
        )

    @cached_property
    def _pageranks(self) -> dict[str, float]:
        return dict(zip(self._graph.urls, pagerank(self._graph), strict=True))

    def _top_pages(self) -> dict[str, list[int]]:
        top: defaultdict[str, list[int]] = defaultdict(list)
        for card in sorted(self._found, key=lambda card: (-self._pageranks[card.node.key], card.number)):
            node = card.node
            # Every trail already leads to the root.
            if node.key not in (self._hierarchy.home, node.subsite) and len(top[node.subsite]) < _TOP_PAGES:
                top[node.subsite].append(card.number)
        return dict(top)


def _cards(hierarchy: Hierarchy) -> dict[str, Card]:
    """Number the nodes in tree order. The later pages of a list fall within the section of its first."""
    sequels: defaultdict[str | None, list[Node]] = defaultdict(list)
    for node in hierarchy.nodes.values():
        if not node.parent:
            sequels[node.continues].append(node)
    cards: dict[str, Card] = {}
    stack = [node for node in reversed(hierarchy.roots()) if not node.continues]
    while stack:
        node = stack.pop()
        above = cards[node.parent].number if node.parent else cards[node.continues].above if node.continues else None
        cards[node.key] = Card(len(cards), node, above)
        stack += reversed(hierarchy.children(node) + sequels.get(node.key, []))
    for card in reversed(cards.values()):
        node = card.node
        below = [cards[key] for key in node.children] + [cards[sequel.key] for sequel in sequels.get(node.key, ())]
        card.stop = below[-1].stop if below else card.number + 1
        if below:
            pages = (page for page in hierarchy.child_pages(node) if page.indexed)
            card.children = [(cards[page.key].number, page.key, page.name) for page in pages]
            card.sections = _largest([child for child in below if child.node.children])
    return cards


def _own_links(graph: LinkGraph) -> dict[str, int]:
    """How many more links each page has than the site's plainer pages, whose links are all navigation."""
    counts = link_counts(graph)
    usual = sorted(counts)[len(counts) // 4]
    return {url: max(0, count - usual) for url, count in zip(graph.urls, counts, strict=True)}


def _largest(sections: Sequence[Card]) -> list[int]:
    return sorted(card.number for card in sorted(sections, key=lambda card: card.number - card.stop)[:_MOST_SECTIONS])
