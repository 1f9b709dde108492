"""The join at query time, which no crawler can overwrite."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from cala_core.model.place import Place
from cala_core.search.query.request import BadRequest
from indexer.augmenting.answers import is_googles, with_open_lists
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

    `hits` is a list of URLs or of records, or an engine's whole answer in one of the shapes that `answers` lists.
    A URL becomes a record, and an Elasticsearch hit gets `cala` in its `_source`, where `cala augment` would put it.
    The sites are those of the workspace `data`, or of `searcher`.
    """
    answer, lists = with_open_lists(getattr(hits, "body", hits))  # as Elasticsearch's client wraps it
    addressing = Addressing("link" if url_field == "url" and is_googles(answer) else url_field, url_map)
    searcher = searcher or _open(Path(data).absolute())
    joined = iter(_joined([hit for listed in lists for hit in listed], searcher, addressing))
    for listed in lists:
        listed[:] = islice(joined, len(listed))
    return answer


def _joined(hits: Sequence[Any], searcher: Searcher, addressing: Addressing) -> list[dict[str, Any]]:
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
