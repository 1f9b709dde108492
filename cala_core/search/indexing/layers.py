"""What has changed in a site since it was written whole. A layer never changes: a later one lies over it."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct, msgpack

from cala_core.search.indexing.records import unpack_text
from cala_core.search.snapshot import SiteInfo, Snapshot

GONE = b""  # in place of a record
_BYTES_LIKE_A_PAGE = 8192

Tables = dict[str, dict[str, bytes]]  # records by table and key


class Layer(Struct):
    info: SiteInfo
    pages: set[int]  # the engine drops what it has under these ids, and indexes those that still have a text
    records: Tables
    words: dict[str, int]  # how many more pages hold each word than before

    @classmethod
    def over(cls, snapshot: Snapshot, info: SiteInfo, pages: set[int], records: Tables) -> "Layer":
        """With those of `records` that differ from the snapshot's."""
        layer, words = cls(info, pages, {}, {}), Counter[str]()
        for table, wanted in records.items():
            stored = snapshot.records(info.key, table, list(wanted))
            layer.records[table] = {key: value for key, value in wanted.items() if value != stored.get(key, GONE)}
            for key, value in layer.records[table].items() if table == "text" else ():
                words.update(_words(value))
                words.subtract(_words(stored.get(key, GONE)))
        layer.words = _without_zeros(words)
        return layer

    @property
    def size(self) -> int:
        """What it costs to write, in pages."""
        stored = sum(len(value) for records in self.records.values() for value in records.values())
        return len(self.pages) + stored // _BYTES_LIKE_A_PAGE

    def merged(self, later: "Layer") -> "Layer":
        words = Counter(self.words)
        words.update(later.words)
        tables = self.records.keys() | later.records.keys()
        records = {table: self.records.get(table, {}) | later.records.get(table, {}) for table in tables}
        return Layer(later.info, self.pages | later.pages, records, _without_zeros(words))


unpack_layer = msgpack.Decoder(Layer).decode


def _words(record: bytes) -> set[str]:
    return {word.decode() for word in unpack_text(record).searched.split()} if record else set()


def _without_zeros(counts: Mapping[str, int]) -> dict[str, int]:
    return {word: count for word, count in counts.items() if count}
