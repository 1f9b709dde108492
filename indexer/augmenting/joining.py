"""The join at query time, which no crawler can overwrite."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from cala_core.model.place import Place
from cala_core.search.query.request import BadRequest
from indexer.augmenting.documents import FIELD, Addressing
from indexer.searcher import Searcher

MAX_HITS = 10_000  # all that Elasticsearch returns at once

_open = lru_cache(maxsize=8)(Searcher.open)


def augment(
    hits: Any,
    data: str | Path = "cala-data",
    *,
    url_field: str = "url",
    url_map: Mapping[str, str] = {},
    searcher: Searcher | None = None,
) -> Any:
    """Return a copy of another engine's `hits` in which each has `cala`: its place in its site, or None.

    `hits` is a list of URLs or of records, an object with such a list under "hits", or an Elasticsearch response.
    A URL becomes a record, and an Elasticsearch hit gets `cala` in its `_source`, where `cala augment` would put it.
    The sites are those of the workspace `data`, or of `searcher`.
    """
    searcher = searcher or _open(Path(data).absolute())
    return _within(getattr(hits, "body", hits), searcher, Addressing(url_field, url_map))  # as the client wraps it


def _within(value: Any, searcher: Searcher, addressing: Addressing) -> Any:
    if isinstance(value, Mapping) and isinstance(inner := value.get("hits"), Mapping) and "hits" in inner:
        return {**value, "hits": {**inner, "hits": _joined(inner["hits"], searcher, addressing)}}
    if isinstance(value, Mapping) and "hits" in value:
        return {**value, "hits": _joined(value["hits"], searcher, addressing)}
    return _joined(value, searcher, addressing)


def _joined(hits: Any, searcher: Searcher, addressing: Addressing) -> list[dict[str, Any]]:
    if not isinstance(hits, list | tuple) or not all(isinstance(hit, str | Mapping) for hit in hits):
        raise BadRequest("Give a list of URLs or of objects, alone or as `hits`, or an Elasticsearch response.")
    if len(hits) > MAX_HITS:
        raise BadRequest(f"Give at most {MAX_HITS:,} hits at a time.")
    records: Sequence[Mapping[str, Any]] = [{addressing.field: hit} if isinstance(hit, str) else hit for hit in hits]
    written = list(map(addressing.written, records))
    if records and not any(written) and not any(isinstance(hit, str) for hit in hits):
        raise BadRequest(f"No hit has a URL in the field {addressing.field!r}; name the right one with url_field.")
    placements = searcher.locate([(url and addressing.meant(url)) or "" for url in written])
    places = (placement and msgspec.to_builtins(Place.of(placement)) for placement in placements)
    return [_with(record, place) for record, place in zip(records, places, strict=True)]


def _with(record: Mapping[str, Any], place: object) -> dict[str, Any]:
    source = record.get("_source", {} if "_index" in record else None)
    return {**record, "_source": {**source, FIELD: place}} if isinstance(source, Mapping) else {**record, FIELD: place}
