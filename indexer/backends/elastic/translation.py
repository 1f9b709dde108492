"""Our query tree in the query language of Elasticsearch and OpenSearch."""

from collections import defaultdict
from collections.abc import Sequence

from cala_core.search.query.clauses import Best, Bool, Fixed, Is, Query, Within, Words
from indexer.backends.elastic.layout import id_field, keyword_field
from indexer.elastic.connection import Json

_MOST_CLAUSES = 1024  # the least that a server allows
# For a query that has more: how many forms of a word to score, and how many alternatives to keep.
_NARROWINGS = ((None, None), (4, None), (1, None), (1, 256), (1, 64), (1, 8), (1, 1))


def translate(query: Query, bm25_scale: float) -> Json:
    for forms, alternatives in _NARROWINGS:
        translator = _Translator(bm25_scale, forms, alternatives)
        translated = translator.scored(query)
        if translator.clauses <= _MOST_CLAUSES:
            break
    return translated


class _Translator:
    def __init__(self, bm25_scale: float, forms: int | None, alternatives: int | None) -> None:
        self._bm25_scale = bm25_scale
        self._forms = forms
        self._alternatives = alternatives
        self.clauses = 0

    def scored(self, query: Query) -> Json:
        match query:
            case Words(weight=weight):
                return self._words(query, boost=weight * self._bm25_scale)
            case Best((only,)) | Bool((only,), (), ()) | Bool((), (only,), ()):
                return self.scored(only)
            case Best(options, others) if options:
                kept = options if others else options[: self._forms]
                return {"dis_max": {"queries": list(map(self.scored, kept)), "tie_breaker": others}}
            case Bool(must, should, must_not) if must or should:
                return _bool(
                    must=list(map(self.scored, must)),
                    should=list(map(self.scored, should[: self._alternatives])),
                    must_not=self._any(must_not),
                )
            case Fixed(inner, score):
                return {"constant_score": {"filter": self._matching(inner), "boost": score}}
            case _:
                return {"constant_score": {"filter": self._matching(query), "boost": 0}}

    def _matching(self, query: Query) -> Json:
        match query:
            case Words():
                return self._words(query)
            case Fixed(inner) | Bool((inner,), _, ()):
                return self._matching(inner)
            case Best(()) | Bool((), ()):
                return self._leaf("match_none", {})
            case Best(options):
                return _bool(should=self._any(options))
            case Bool((), should, must_not):
                return _bool(should=self._any(should), must_not=self._any(must_not))
            case Bool(must, _, must_not):
                return _bool(filter=list(map(self._matching, must)), must_not=self._any(must_not))
            case Is(field, value):
                return self._leaf("term", {keyword_field(field): value})
            case Within(_, start, stop):
                return self._leaf("range", {id_field(query): {"gte": start, "lt": stop}})

    def _any(self, queries: Sequence[Query]) -> list[Json]:
        """Unscored. All single values of one field make one clause."""
        values: defaultdict[str, list[str | int]] = defaultdict(list)
        others = []
        for query in queries:
            match query:
                case Words(field, (word,)):
                    values[f"words.{field}"].append(word)
                case Is(keyword, value):
                    values[keyword_field(keyword)].append(value)
                case Within(_, start, stop) if stop == start + 1:
                    values[id_field(query)].append(start)
                case _:
                    others.append(query)
        gathered = [self._leaf("terms", {field: found}) for field, found in values.items()]
        return [*gathered, *map(self._matching, others[: self._alternatives])]

    def _words(self, query: Words, **options: float) -> Json:
        field, words = f"words.{query.field}", query.words
        if len(words) == 1:
            return self._leaf("term", {field: {"value": words[0], **options}})
        return self._leaf("match_phrase", {field: {"query": " ".join(words), **options}})

    def _leaf(self, kind: str, body: Json) -> Json:
        self.clauses += 1
        return {kind: body}


def _bool(**occurrences: list[Json]) -> Json:
    return {"bool": {kind: clauses for kind, clauses in occurrences.items() if clauses}}
