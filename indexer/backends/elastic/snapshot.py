"""The indices that an alias named at one moment, searched as one."""

from base64 import b64decode
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from math import ceil
from operator import itemgetter
from typing import Any

from msgspec import msgpack

from cala_core.search.query.clauses import Query, Within
from cala_core.search.snapshot import MOST_VALUES, Match, MatchCounts, Superseded
from indexer.backends.elastic import vector_fields
from indexer.backends.elastic.layout import (
    LAYER,
    ONLY_PAGES,
    RECORD,
    About,
    id_field,
    keyword_field,
    shelf_id,
    shelf_of,
    stacks,
    superseded,
)
from indexer.backends.elastic.translation import translate
from indexer.compression import zstd
from indexer.elastic.connection import Connection, Json
from indexer.elastic.failures import ClusterError

_SHELVES_A_REQUEST = 1000
_HITS_A_REQUEST = 10_000  # servers allow no more, unless a setting that some refuse says so
_BUCKETS_A_REQUEST = 50_000  # servers allow 65,535, and parts are not quite equal
_LAST_CHARACTER = chr(0x10FFFF)
_REPLACED = "The index was replaced while it was being read; try again."

_unpack_shelf = msgpack.Decoder(dict[str, bytes]).decode
_unpack_words = msgpack.Decoder(tuple[list[str], list[int]]).decode


def _by_key(group: Json, count: Callable[[Json], int]) -> Counter[str]:
    return Counter({bucket["key"]: count(bucket) for bucket in group["buckets"]})


class ClusterSnapshot:
    """It matches and counts as the topmost layers have it. Its records and words are without the layers.

    `is_superseded` asks the cluster whether the alias has moved on, for one site's pages or for anything.
    """

    def __init__(
        self,
        connection: Connection,
        indices: Mapping[str, About],
        bm25_scale: float,
        is_superseded: Callable[["ClusterSnapshot", str | None], bool],
    ) -> None:
        self.indices = indices
        by_site = sorted(indices.items(), key=lambda item: item[1].site)
        self.sites = {about.site: about.info for _, about in by_site if about.info}
        self._pages = {about.site: index for index, about in by_site if about.info}
        self._links = {about.site: index for index, about in by_site if not (about.info or about.level)}
        self.stacks = stacks(indices)
        self._superseded = [
            {"bool": {"filter": [{"term": {"_index": index}}, ids]}} for index, ids in superseded(indices).items()
        ]
        self._connection = connection
        self._bm25_scale = bm25_scale
        self._is_superseded = is_superseded
        self._vocabulary = lru_cache(maxsize=2048)(self._read_vocabulary)

    def verify(self) -> None:
        """A cluster checks its own files, and says so when they fail."""

    def top(self, query: Query, limit: int) -> list[Match]:
        return self._sorted(query, limit, "_score")

    def latest(self, query: Query, limit: int) -> list[Match]:
        return self._sorted(query, limit, {"date_key": {"order": "desc", "unmapped_type": "long", "missing": 0}})

    def _sorted(self, query: Query, limit: int, first_by: str | Json) -> list[Match]:
        if not self.sites:
            return []
        # The sort values say all that is needed, so no document is read.
        order = [first_by, "site", "number", {"id": {"unmapped_type": "long", "missing": 0}}]  # format 1 has no id
        body: Json = {"sort": order, "stored_fields": "_none_", "track_total_hits": False}
        values: list[list[Any]] = []
        for start in range(0, limit, _HITS_A_REQUEST):
            size = min(limit - start, _HITS_A_REQUEST)
            hits = self._search(query, body | {"size": size}, is_scored=first_by == "_score")["hits"]["hits"]
            values += (hit["sort"] for hit in hits)
            if len(hits) < size:
                break
            body["search_after"] = values[-1]
        return [Match(site, page_id or position, score) for score, site, position, page_id in values]

    def nearest(self, site: str, vector: Sequence[float], limit: int) -> list[int] | None:
        index = self._pages[site]
        if not (field := self.indices[index].vector_field):
            return None
        with self._watching():
            hits = self._connection.search([index], vector_fields.nearest(field, vector, limit))["hits"]["hits"]
        return [int(hit["_id"]) for hit in hits]

    def count(
        self, query: Query, keywords: Sequence[str] = (), ranges: Sequence[Within] = (), originals: bool = False
    ) -> MatchCounts:
        if not self.sites:
            return MatchCounts(0, 0, {keyword: {} for keyword in keywords}, [0] * len(ranges))
        groups: Json = {key: {"terms": {"field": keyword_field(key), "size": MOST_VALUES}} for key in keywords}
        if ranges:
            bounds = [{"key": str(within.start), "from": within.start, "to": within.stop} for within in ranges]
            groups["ranges"] = {"range": {"field": id_field(ranges[0]), "ranges": bounds}}
        answer = self._search(query, {"size": 0, "track_total_hits": True, "aggs": groups})
        pages, distinct = answer["hits"]["total"]["value"], 0
        counts = {name: _by_key(answer["aggregations"][name], itemgetter("doc_count")) for name in groups}
        if originals and pages:
            distinct, counts = self._originals(query, groups, pages)
        return MatchCounts(
            pages,
            distinct,
            {keyword: counts[keyword] for keyword in keywords},
            [counts["ranges"][str(within.start)] for within in ranges],
        )

    def _originals(self, query: Query, groups: Json, pages: int) -> tuple[int, dict[str, Counter[str]]]:
        """How many distinct originals match, in all and in each bucket of `groups`.

        `cardinality` is an estimate. So the server makes a bucket for each original and counts those, in as many
        parts as its limit on buckets calls for.
        """
        total, counts = 0, {name: Counter[str]() for name in groups}
        parts = ceil(pages * (1 + len(groups)) / _BUCKETS_A_REQUEST)
        for part in range(parts):
            include = {"partition": part, "num_partitions": parts}
            counting = {
                "each": {"terms": {"field": "original", "size": pages, "include": include}},
                "originals": {"stats_bucket": {"buckets_path": "each>_count"}},
            }
            aggregations = {name: group | {"aggs": counting} for name, group in groups.items()} | counting
            found = self._search(query, {"size": 0, "aggs": aggregations}, without="**.each")["aggregations"]
            total += found["originals"]["count"]
            for name in groups:
                counts[name].update(_by_key(found[name], lambda bucket: bucket["originals"]["count"]))
        return total, counts

    def words(self, site: str, prefix: str) -> Mapping[str, int]:
        words, pages = self._vocabulary(site, prefix[0])
        found = slice(bisect_left(words, prefix), bisect_left(words, prefix + _LAST_CHARACTER))
        return dict(zip(words[found], pages[found], strict=True))

    def records(self, site: str, table: str, keys: Sequence[str]) -> Mapping[str, bytes]:
        index = self._pages[site]
        if table != "text":
            return self._shelved(index, table, keys)
        texts = self._read(index, keys)
        if texts.keys() != set(keys) and self._is_superseded(self, site):  # a later layer may have deleted one
            raise Superseded(_REPLACED)
        return texts

    def scan(self, site: str, table: str) -> Iterator[bytes]:
        index = self._pages[site]
        if table != "text":
            shelves = range(self.indices[index].shelves.get(table, 0))
            yield from (record for shelf in self._shelves(index, table, shelves) for record in shelf.values())
            return
        with self._watching():
            pages = self._connection.scroll(index, {"query": ONLY_PAGES, "_source": [RECORD]})
            yield from (b64decode(page["_source"][RECORD]) for page in pages)

    def learnt_links(self, site: str, urls: Sequence[str]) -> Mapping[str, Sequence[str]]:
        records = self._shelved(self._links[site], "links", urls) if site in self._links else {}
        return {url: msgpack.decode(record) for url, record in records.items()}

    def layer(self, index: str) -> bytes:
        return zstd.decompress(self._read(index, [LAYER])[LAYER])

    def _read_vocabulary(self, site: str, initial: str) -> tuple[list[str], list[int]]:
        record = self._shelved(self._pages[site], "words", [initial]).get(initial)
        return _unpack_words(record) if record else ([], [])

    def _shelved(self, index: str, table: str, keys: Sequence[str]) -> dict[str, bytes]:
        count, wanted = self.indices[index].shelves.get(table), set(keys)
        shelves = self._shelves(index, table, list({shelf_of(key, count) for key in wanted}) if count else [])
        return {key: shelf[key] for shelf in shelves for key in wanted & shelf.keys()}

    def _shelves(self, index: str, table: str, numbers: Sequence[int]) -> Iterator[dict[str, bytes]]:
        for start in range(0, len(numbers), _SHELVES_A_REQUEST):
            ids = [shelf_id(table, number) for number in numbers[start : start + _SHELVES_A_REQUEST]]
            yield from map(_unpack_shelf, self._read(index, ids).values())

    def _read(self, index: str, ids: Sequence[str]) -> dict[str, bytes]:
        with self._watching():
            return {key: b64decode(record) for key, record in self._connection.sources(index, ids, RECORD).items()}

    def _search(self, query: Query, body: Json, *, is_scored: bool = False, without: str = "") -> Json:
        # With several shards, the rarity of a word is first gathered from all, so that their scores compare.
        search_type = "dfs_query_then_fetch" if is_scored else "query_then_fetch"
        native = translate(query, self._bm25_scale)
        if self._superseded:
            native = {"bool": {"must": native, "must_not": self._superseded}}
        indices = [index for names in self.stacks.values() for index in names]
        with self._watching():
            return self._connection.search(indices, {"query": native, **body}, search_type=search_type, without=without)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """An index that is deleted under a request fails it in many ways, so any failure may mean that."""
        try:
            yield
        except ClusterError as error:
            if self._is_superseded(self, None):
                raise Superseded(_REPLACED) from error
            raise
