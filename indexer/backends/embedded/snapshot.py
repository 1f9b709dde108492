"""The sites that a manifest names, opened and searched as one."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial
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
        rarities = _Rarities(self._engines.values()) if len(self._engines) > 1 else None
        found = {
            key: engine.top(query, limit, partial(rarities.rescale, engine) if rarities else None)
            for key, engine in self._engines.items()
        }
        return _best(found, limit)

    def latest(self, query: Query, limit: int) -> list[Match]:
        return _best({key: engine.latest(query, limit) for key, engine in self._engines.items()}, limit)

    def nearest(self, site: str, vector: Sequence[float], limit: int) -> None:
        """Tantivy has no index of vectors."""

    def count(
        self, query: Query, keywords: Sequence[str] = (), ranges: Sequence[Within] = (), originals: bool = False
    ) -> MatchCounts:
        of_sites = [engine.count(query, keywords, ranges, originals) for engine in self._engines.values()]
        if len(of_sites) == 1:
            return of_sites[0]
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


class _Rarities:
    """Each index judges how rare a word is by itself. This corrects that, so that the scores of sites compare."""

    def __init__(self, engines: Collection[Engine]) -> None:
        self._engines = engines
        self._pages = sum(engine.documents for engine in engines)
        self._overall: dict[tuple[TextField, str], float] = {}

    def rescale(self, engine: Engine, query: Words) -> float:
        field, overall, own = query.field, 0.0, 0.0
        for word in query.words:
            if (field, word) not in self._overall:
                pages_with_word = sum(each.pages_with(field, word) for each in self._engines)
                self._overall[field, word] = rarity(pages_with_word, self._pages)
            overall += self._overall[field, word]
            own += rarity(engine.pages_with(field, word), engine.documents)
        return overall / own


def _best(by_site: Mapping[str, list[tuple[int, float]]], limit: int) -> list[Match]:
    found = (Match(key, page_id, score) for key, scored in by_site.items() for page_id, score in scored)
    return sorted(found, key=lambda match: -match.score)[:limit]
