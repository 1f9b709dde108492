"""The sites that a manifest names, opened and searched as one."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct, msgpack

from cala_core.search.lexicon import rarity
from cala_core.search.query import Keyword, Query, TextField, Within, Words
from cala_core.search.snapshot import Match, SiteInfo, Table, Tally
from indexer.backends.embedded.engine import Engine
from indexer.backends.embedded.store import Store


class Published(Struct):
    folder: str
    info: SiteInfo


class Manifest(Struct):
    format: int
    sites: dict[str, Published] = {}
    links: dict[str, str] = {}  # the folder of each site's learnt links

    def folders(self) -> set[str]:
        return {*(site.folder for site in self.sites.values()), *self.links.values()}


class EmbeddedSnapshot:
    def __init__(self, root: Path, manifest: Manifest, earlier: "EmbeddedSnapshot | None") -> None:
        self.sites = {key: site.info for key, site in sorted(manifest.sites.items())}
        self._manifest = manifest
        self._engines: dict[str, Engine] = {}
        for key in self.sites:
            folder = manifest.sites[key].folder
            unchanged = earlier and folder in earlier._stores
            self._engines[key] = earlier._engines[key] if earlier and unchanged else Engine(root / folder, key)
        self._stores: dict[str, Store] = {
            folder: (earlier and earlier._stores.get(folder)) or Store(root / folder / "records.sqlite")
            for folder in manifest.folders()
        }

    def top(self, query: Query, limit: int) -> list[Match]:
        rescaler = self._rescaler()
        found = [match for key, engine in self._engines.items() for match in engine.top(query, limit, rescaler(key))]
        return sorted(found, key=lambda match: -match.score)[:limit]

    def tally(
        self, query: Query, keywords: Sequence[Keyword] = (), ranges: Sequence[Within] = (), originals: bool = False
    ) -> Tally:
        tallies = [engine.tally(query, keywords, ranges, originals) for engine in self._engines.values()]
        return Tally(
            sum(tally.pages for tally in tallies),
            sum(tally.originals for tally in tallies),
            {keyword: sum((Counter(tally.values[keyword]) for tally in tallies), Counter()) for keyword in keywords},
            [sum(tally.ranges[index] for tally in tallies) for index in range(len(ranges))],
        )

    def words(self, site: str, prefix: str) -> Mapping[str, int]:
        return self._engines[site].words(prefix)

    def records(self, site: str, table: Table, keys: Sequence[str]) -> Mapping[str, bytes]:
        return self._stores[self._manifest.sites[site].folder].get(table, keys)

    def scan(self, site: str, table: Table) -> Iterator[bytes]:
        return iter(self._stores[self._manifest.sites[site].folder].scan(table))

    def learnt_links(self, site: str, urls: Sequence[str]) -> Mapping[str, Sequence[str]]:
        if site not in self._manifest.links:
            return {}
        records = self._stores[self._manifest.links[site]].get("links", urls)
        return {url: msgpack.decode(record) for url, record in records.items()}

    def _rescaler(self) -> Callable[[str], Callable[[Words], float] | None]:
        """Each index judges how rare a word is by itself. Correct that, so that the scores of sites compare."""
        pages = sum(site.pages for site in self.sites.values())

        @cache
        def counts(field: TextField, word: str) -> dict[str, int]:
            return {key: engine.pages_with(field, word) for key, engine in self._engines.items()}

        @cache
        def overall(field: TextField, word: str) -> float:
            return rarity(sum(counts(field, word).values()), pages)

        def for_site(key: str) -> Callable[[Words], float] | None:
            def rescale(query: Words) -> float:
                own = sum(rarity(counts(query.field, word)[key], self.sites[key].pages) for word in query.words)
                return sum(overall(query.field, word) for word in query.words) / own

            return rescale if len(self.sites) > 1 else None

        return for_site
