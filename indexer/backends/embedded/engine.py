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

Rescale = Callable[[Words], float]  # a factor on the weight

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

    def top(self, query: Query, limit: int, rescale: Rescale | None) -> list[tuple[int, float]]:
        """The id and the score of each."""
        return self._with_ids(self._searcher.search(self._native(query, rescale), limit, count=False).hits)

    def latest(self, query: Query, limit: int) -> list[tuple[int, float]]:
        """The id and the "date_key" of each."""
        if "date_key" not in self._fields:
            return [(page_id, 0) for page_id, _ in self.top(Fixed(query), limit, None)]
        hits = self._searcher.search(self._native(query), limit, count=False, order_by_field="date_key").hits
        return self._with_ids(hits)

    def _with_ids(self, hits: list[tuple[Any, tantivy.DocAddress]]) -> list[tuple[int, float]]:
        ids = self._searcher.fast_field_values(self._field("id"), [address for _, address in hits])
        return [(int(page_id or 0), score) for (score, _), page_id in zip(hits, ids, strict=True)]

    def count(self, query: Query, keywords: Sequence[str], ranges: Sequence[Within], originals: bool) -> MatchCounts:
        native = self._native(query)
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
            both = Native.boolean_query([(Occur.Must, native), (Occur.Must, self._native(part))])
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

    def _native(self, query: Query, rescale: Rescale | None = None) -> Native:
        return self._translate(query, rescale) or Native.empty_query()

    def _translate(self, query: Query, rescale: Rescale | None) -> Native | None:
        """None if it cannot match. Most of a query's clauses ask for a word in a field that lacks it."""
        match query:
            case Words():
                return self._of_words(query, rescale)
            case Fixed():
                inner = self._translate(query.query, None)
                return inner and Native.const_score_query(inner, query.score)
            case Bool():
                return self._of_bool(query, rescale)
            case Best():
                options = self._that_can_match(query.options, rescale)
                if len(options) > 1:
                    return Native.disjunction_max_query(options, float(query.others))
                return options[0] if options else None
            case Is():
                return self._of_value(query.field, query.value)
            case Within():
                return self._of_range(self._field(query.field), query.start, query.stop)

    def _that_can_match(self, queries: Sequence[Query], rescale: Rescale | None) -> list[Native]:
        return [native for query in queries if (native := self._translate(query, rescale))]

    def _of_words(self, query: Words, rescale: Rescale | None) -> Native | None:
        field, words = query.field, query.words
        for word in words:
            if not self.pages_with(field, word):
                return None
        if len(words) == 1:
            native = Native.term_query(self._schema, field, words[0], "basic" if field in UNSCORED else "freq")
        else:
            native = Native.phrase_query(self._schema, field, list(words))
        weight = query.weight * rescale(query) if rescale else query.weight
        return native if weight == 1 else Native.boost_query(native, weight)

    def _of_bool(self, query: Bool, rescale: Rescale | None) -> Native | None:
        clauses = []
        for required in query.must:
            if not (native := self._translate(required, rescale)):
                return None
            clauses.append((Occur.Must, native))
        clauses += [(Occur.Should, native) for native in self._that_can_match(query.should, rescale)]
        if clauses and query.must_not:
            clauses += [(Occur.MustNot, native) for native in self._that_can_match(query.must_not, None)]
        if len(clauses) > 1:
            return Native.boolean_query(clauses)
        return clauses[0][1] if clauses else None

    def _of_value(self, field: str, value: str | int) -> Native | None:
        if field not in self._fields:  # of a site in an earlier format
            return None
        return Native.const_score_query(Native.term_query(self._schema, field, value, "basic"), 0)

    def _of_range(self, field: str, start: int, stop: int) -> Native | None:
        if stop == start + 1 or field not in self._fields:
            return self._of_value(field, start)
        native = Native.range_query(self._schema, field, tantivy.FieldType.Unsigned, start, stop, include_upper=False)
        return Native.const_score_query(native, 0)
