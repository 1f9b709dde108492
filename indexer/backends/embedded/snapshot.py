"""The sites that a manifest names, opened and searched as one."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from msgspec import msgpack

from cala_core.model.fields import TextField
from cala_core.search.query.clauses import Query, Within, Words
from cala_core.search.snapshot import Damaged, Match, MatchCounts
from cala_core.search.text.lexicon import rarity
from indexer.backends.embedded.engine import Engine
from indexer.backends.embedded.integrity import Checksum, is_intact, stamps
from indexer.backends.embedded.manifest import Manifest
from indexer.backends.embedded.store import LAYER, RECORDS, Store


class IndexFolder:
    """A site's files, or its learnt links, as they were when they were looked at. Snapshots share it."""

    def __init__(self, path: Path, checksums: Mapping[str, Checksum] | None) -> None:
        self._path = path
        self._checksums = checksums
        self._stamps = stamps(path)
        self._engine: Engine | None = None
        self._is_intact = is_intact(path, checksums, thorough=False)

    def engine(self, index_format: int) -> Engine:
        self._engine = self._engine or Engine(self._path, index_format)
        return self._engine

    @cached_property
    def store(self) -> Store:
        return Store(self._path / RECORDS)

    def layer(self) -> bytes:
        return (self._path / LAYER).read_bytes()

    def has_changed(self) -> bool:
        return stamps(self._path) != self._stamps

    def check(self, *, thorough: bool = False) -> None:
        if thorough and self._is_intact:
            self._is_intact = is_intact(self._path, self._checksums, thorough=True)
        if not self._is_intact:
            raise Damaged(str(self._path))


class EmbeddedSnapshot:
    """It matches and counts as the topmost layers have it. Its records and words are without the layers."""

    def __init__(self, manifest: Manifest, folders: Mapping[str, IndexFolder]) -> None:
        published = sorted(manifest.sites.items())
        self.sites = {key: site.info for key, site in published}
        self._folders = folders
        self._engines = {key: folders[site.folders[-1]].engine(site.info.format) for key, site in published}
        self._bases = {key: folders[site.folder].engine(site.info.format) for key, site in published}
        self._stores = {key: folders[site.folder].store for key, site in published}
        self._links = {key: folders[name].store for key, name in manifest.links.items()}

    def verify(self) -> None:
        for folder in self._folders.values():
            folder.check(thorough=True)

    def top(self, query: Query, limit: int) -> list[Match]:
        rescaler = self._rescaler()
        return _best({key: engine.top(query, limit, rescaler(key)) for key, engine in self._engines.items()}, limit)

    def latest(self, query: Query, limit: int) -> list[Match]:
        return _best({key: engine.latest(query, limit) for key, engine in self._engines.items()}, limit)

    def nearest(self, site: str, vector: Sequence[float], limit: int) -> None:
        """Tantivy has no index of vectors."""

    def count(
        self, query: Query, keywords: Sequence[str] = (), ranges: Sequence[Within] = (), originals: bool = False
    ) -> MatchCounts:
        of_sites = [engine.count(query, keywords, ranges, originals) for engine in self._engines.values()]
        return MatchCounts(
            sum(counts.pages for counts in of_sites),
            sum(counts.originals for counts in of_sites),
            {keyword: sum((Counter(counts.values[keyword]) for counts in of_sites), Counter()) for keyword in keywords},
            [sum(counts.ranges[index] for counts in of_sites) for index in range(len(ranges))],
        )

    def words(self, site: str, prefix: str) -> Mapping[str, int]:
        return self._bases[site].words(prefix)

    def records(self, site: str, table: str, keys: Sequence[str]) -> Mapping[str, bytes]:
        return self._stores[site].get(table, keys)

    def scan(self, site: str, table: str) -> Iterator[bytes]:
        return iter(self._stores[site].scan(table).values())

    def learnt_links(self, site: str, urls: Sequence[str]) -> Mapping[str, Sequence[str]]:
        if site not in self._links:
            return {}
        records = self._links[site].get("links", urls)
        return {url: msgpack.decode(record) for url, record in records.items()}

    def _rescaler(self) -> Callable[[str], Callable[[Words], float] | None]:
        """Each index judges how rare a word is by itself. Correct that, so that the scores of sites compare."""
        pages = sum(engine.documents for engine in self._engines.values())

        @cache
        def counts(field: TextField, word: str) -> dict[str, int]:
            return {key: engine.pages_with(field, word) for key, engine in self._engines.items()}

        @cache
        def overall(field: TextField, word: str) -> float:
            return rarity(sum(counts(field, word).values()), pages)

        def for_site(key: str) -> Callable[[Words], float] | None:
            def rescale(query: Words) -> float:
                own = sum(rarity(counts(query.field, word)[key], self._engines[key].documents) for word in query.words)
                return sum(overall(query.field, word) for word in query.words) / own

            return rescale if len(self.sites) > 1 else None

        return for_site


def _best(by_site: Mapping[str, list[tuple[int, float]]], limit: int) -> list[Match]:
    found = (Match(key, page_id, score) for key, scored in by_site.items() for page_id, score in scored)
    return sorted(found, key=lambda match: -match.score)[:limit]
