"""Where each engine's answer keeps its hits."""

from collections.abc import Mapping, Sequence
from typing import Any

from cala_core.search.query.request import BadRequest

# The places of hits in each kind of answer. `*` stands for each item of a list, or each value of an object.
_SHAPES = (
    ("hits.hits",),  # Elasticsearch, OpenSearch
    ("hits", "grouped_hits.*.hits"),  # Algolia, Meilisearch, Typesense
    ("responses.*.hits.hits", "results.*.hits", "results.*.grouped_hits.*.hits"),  # several searches in one of those
    ("response.docs", "expanded.*.docs", "grouped.*.doclist.docs", "grouped.*.groups.*.doclist.docs"),  # Solr
    ("items", "promotions"),  # Google
    ("data",),  # Fess
)
_GOOGLES_KIND = "customsearch#search"


def with_open_lists(answer: Any) -> tuple[Any, list[list[Any]]]:
    """A copy of `answer`, and its lists of hits, which can be changed without changing `answer`."""
    lists: list[list[Any]] = []
    answer = _copied(answer, [], lists)
    for paths in _SHAPES:
        if lists:  # beside `hits`, a list such as `items` or `data` is something else
            break
        for path in paths:
            answer = _copied(answer, path.split("."), lists)
    has_hits = lists or is_googles(answer)  # it leaves an empty list out
    if not has_hits or not all(isinstance(hit, str | Mapping) for hits in lists for hit in hits):
        raise BadRequest(
            "Give a list of URLs or of objects, alone or as `hits`, or the JSON answer of Elasticsearch, OpenSearch, "
            "Solr, Algolia, Meilisearch, Typesense, Fess or Google's Programmable Search."
        )
    return answer, lists


def is_googles(answer: Any) -> bool:
    return isinstance(answer, Mapping) and answer.get("kind") == _GOOGLES_KIND


def _copied(value: Any, path: Sequence[str], lists: list[list[Any]]) -> Any:
    if isinstance(value, list | tuple):
        if not path:
            lists.append(list(value))
            return lists[-1]
        if path[0] == "*":
            return [_copied(item, path[1:], lists) for item in value]
    elif isinstance(value, Mapping) and path:
        return {key: _copied(item, path[1:], lists) if path[0] in (key, "*") else item for key, item in value.items()}
    return value
