"""One site's Tantivy index, and the translation of queries for it."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tantivy
from tantivy import Occur
from tantivy import Query as Native

from cala_core.model.fields import UNSCORED, IdField, TextField
from cala_core.search.indexing import format_1
from cala_core.search.query.clauses import Best, Bool, Fixed, Is, Query, Within, Words
from cala_core.search.snapshot import MOST_VALUES, MatchCounts

_LOCK = ".tantivy-meta.lock"


@contextmanager
def _lockable(folder: Path) -> Iterator[Path]:
    """Tantivy writes a lock file even to open an index. A server that may only read gets a folder of links."""
    if os.access(folder, os.W_OK) and os.access(folder / _LOCK, os.W_OK):
        yield folder
        return
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as place:
        for file in folder.resolve().glob("[!.]*"):
            Path(place, file.name).symlink_to(file)
        yield Path(place)


class Engine:
    def __init__(self, folder: Path, index_format: int) -> None:
        self._renamed = format_1.EMBEDDED_FIELDS if index_format == 1 else {}
        with _lockable(folder) as place:
            index = tantivy.Index.open(str(place))
            index.config_reader("manual")
            self._searcher = index.searcher()
        self._schema = index.schema
        meta = json.loads((folder / "meta.json").read_bytes())
        self._fields = {field["name"] for field in meta["schema"]}
        # Like `pages_with` and Tantivy's scores, this counts the pages that layers have replaced too.
        self.documents: int = sum(segment["max_doc"] for segment in meta["segments"])

    def top(self, query: Query, limit: int, rescale: Callable[[Words], float] | None) -> list[tuple[int, float]]:
        """The id and the score of each."""
        return self._with_ids(self._searcher.search(self._translate(query, rescale), limit, count=False).hits)

    def latest(self, query: Query, limit: int) -> list[tuple[int, float]]:
        """The id and the "date_key" of each."""
        if "date_key" not in self._fields:
            return [(page_id, 0) for page_id, _ in self.top(Fixed(query), limit, None)]
        hits = self._searcher.search(self._translate(query, None), limit, count=False, order_by_field="date_key").hits
        return self._with_ids(hits)

    def _with_ids(self, hits: list[tuple[Any, tantivy.DocAddress]]) -> list[tuple[int, float]]:
        ids = self._searcher.fast_field_values(self._field("id"), [address for _, address in hits])
        return [(int(page_id or 0), score) for (score, _), page_id in zip(hits, ids, strict=True)]

    def count(self, query: Query, keywords: Sequence[str], ranges: Sequence[Within], originals: bool) -> MatchCounts:
        native = self._translate(query, None)
        wanted: dict[str, Any] = {key: {"terms": {"field": key, "size": MOST_VALUES}} for key in keywords}
        wanted["pages"] = {"value_count": {"field": self._field("id")}}
        if ranges:
            bounds = [{"key": str(within.start), "from": within.start, "to": within.stop} for within in ranges]
            wanted["ranges"] = {"range": {"field": self._field(ranges[0].field), "ranges": bounds}}
        found = self._searcher.aggregate(native, wanted)
        by_start = {bucket["key"]: bucket["doc_count"] for bucket in found["ranges"]["buckets"]} if ranges else {}
        pages = int(found["pages"]["value"] or 0)
        distinct = self._originals(native, pages) if originals else pages

        def count(part: Query, matches: int) -> int:
            if distinct == pages or matches < 2:
                return matches
            both = Native.boolean_query([(Occur.Must, native), (Occur.Must, self._translate(part, None))])
            return self._originals(both, matches) if matches < pages else distinct

        def values(keyword: str) -> dict[str, int]:
            return {one["key"]: count(Is(keyword, one["key"]), one["doc_count"]) for one in found[keyword]["buckets"]}

        return MatchCounts(
            pages,
            distinct if originals else 0,
            {keyword: values(keyword) for keyword in keywords},
            [count(within, by_start.get(str(within.start), 0)) for within in ranges],
        )

    def _originals(self, query: Native, matches: int) -> int:
        """How many distinct originals the matches have. Tantivy's own `cardinality` is an estimate."""
        hits = self._searcher.search(query, max(matches, 1), count=False, order_by_field="original").hits
        return len({original for original, _ in hits})

    def words(self, prefix: str) -> dict[str, int]:
        return dict(self._searcher.terms_with_prefix("text", prefix))

    def pages_with(self, field: TextField, word: str) -> int:
        return self._searcher.doc_freq(field, word) if field in self._fields else 0

    def _field(self, field: IdField) -> str:
        return self._renamed.get(field, field)

    def _translate(self, query: Query, rescale: Callable[[Words], float] | None) -> Native:
        schema = self._schema
        match query:
            case Words(field) | Is(field) if field not in self._fields:  # of a site in an earlier format
                return Native.empty_query()
            case Within(field) if self._field(field) not in self._fields:
                return Native.empty_query()
            case Words(field, words, weight):
                if len(words) == 1:
                    native = Native.term_query(schema, field, words[0], "basic" if field in UNSCORED else "freq")
                else:
                    native = Native.phrase_query(schema, field, list(words))
                weight *= rescale(query) if rescale else 1
                return native if weight == 1 else Native.boost_query(native, weight)
            case Best((only,)) | Bool((only,), (), ()) | Bool((), (only,), ()):
                return self._translate(only, rescale)
            case Best(()) | Bool((), ()):
                return Native.empty_query()
            case Best(options, others):
                return Native.disjunction_max_query(
                    [self._translate(option, rescale) for option in options], float(others)
                )
            case Bool(must, should, must_not):
                kinds = (Occur.Must, must), (Occur.Should, should), (Occur.MustNot, must_not)
                return Native.boolean_query([(kind, self._translate(q, rescale)) for kind, part in kinds for q in part])
            case Fixed(inner, score):
                return Native.const_score_query(self._translate(inner, None), score)
            case Is(field, value):
                return Native.const_score_query(Native.term_query(schema, field, value, "basic"), 0)
            case Within(field, start, stop):
                name = self._field(field)
                if stop == start + 1:
                    return Native.const_score_query(Native.term_query(schema, name, start, "basic"), 0)
                native = Native.range_query(schema, name, tantivy.FieldType.Unsigned, start, stop, include_upper=False)
                return Native.const_score_query(native, 0)
