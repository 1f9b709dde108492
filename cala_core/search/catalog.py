"""A snapshot's records as values, read in batches as they are needed."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache, partial

from cala_core.hierarchy import Hierarchy
from cala_core.search.lexicon import Lexicon
from cala_core.search.records import Card, PageText, unpack_card, unpack_number, unpack_text
from cala_core.search.results import Crumb
from cala_core.search.snapshot import Snapshot
from cala_core.urls import normalize, page_key

Ref = tuple[str, int]  # a site's key and a node's number


class Catalog:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.sites = snapshot.sites
        self._cards: dict[Ref, Card] = {}
        # Caching methods would make a cycle, and a replaced index would stay on disk until it was collected.
        self.lexicon = lru_cache(maxsize=64)(partial(Lexicon, snapshot))
        self.hierarchy = cache(partial(_hierarchy, snapshot))

    def cards(self, refs: Sequence[Ref]) -> list[Card]:
        for site, keys in _by_site(ref for ref in refs if ref not in self._cards).items():
            for card in map(unpack_card, self.snapshot.records(site, "card", keys).values()):
                self._cards[site, card.number] = card
        return [self._cards[ref] for ref in refs]

    def texts(self, refs: Sequence[Ref]) -> list[PageText]:
        records = {site: self.snapshot.records(site, "text", keys) for site, keys in _by_site(refs).items()}
        return [unpack_text(records[site][str(number)]) for site, number in refs]

    def trails(self, refs: Sequence[Ref]) -> list[list[Card]]:
        """The ancestors of each, root first."""
        trails: list[list[Card]] = [[] for _ in refs]
        climbing = list(enumerate(self.cards(refs)))
        while steps := [(i, (refs[i][0], card.above)) for i, card in climbing if card.above is not None]:
            climbing = list(zip((i for i, _ in steps), self.cards([ref for _, ref in steps]), strict=True))
            for i, card in climbing:
                trails[i].append(card)
        return [trail[::-1] for trail in trails]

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
                    found[url] = site, unpack_number(record)
                    del spellings[url]
        return found


def _hierarchy(snapshot: Snapshot, site: str) -> Hierarchy:
    cards = sorted(map(unpack_card, snapshot.scan(site, "card")), key=lambda card: card.number)
    return Hierarchy.of(snapshot.sites[site].home, (card.node for card in cards))


def crumb(card: Card) -> Crumb:
    return Crumb(card.node.url, card.node.name, card.node.key)


def _by_site(refs: Iterable[Ref]) -> dict[str, list[str]]:
    keys: dict[str, list[str]] = {}
    for site, number in dict.fromkeys(refs):
        keys.setdefault(site, []).append(str(number))
    return keys
