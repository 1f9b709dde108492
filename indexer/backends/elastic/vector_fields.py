"""Vectors in each server's own field type, and the search for the nearest."""

from collections.abc import Iterator, Sequence

from indexer.backends.elastic.layout import DEFINITION, SHARD_SETTINGS, VECTOR, VectorField
from indexer.elastic.connection import Json

# Elasticsearch's, that of OpenSearch's k-NN plugin, and none: the vectors are then records that cala reads and scans.
_IN_ORDER_OF_TRIAL: tuple[VectorField, ...] = ("dense_vector", "knn_vector", "")

_CANDIDATES = 4  # times the results, for Elasticsearch to consider


def definitions(dimensions: int) -> Iterator[tuple[VectorField, Json]]:
    """What to create an index with, the best first. Only a server's refusal tells what it allows."""
    for field in _IN_ORDER_OF_TRIAL if dimensions else ("",):
        plain = definition(field, dimensions)
        yield field, {**plain, "settings": plain["settings"] | SHARD_SETTINGS}
        yield field, plain


def definition(field: VectorField, dimensions: int) -> Json:
    """Of an index of pages."""
    if not field:
        return DEFINITION
    if field == "dense_vector":
        settings, options = {}, {"dims": dimensions, "index": True, "similarity": "cosine"}
    else:
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        settings, options = {"knn": True}, {"dimension": dimensions, "method": method}
    mappings = DEFINITION["mappings"]
    properties = {**mappings["properties"], VECTOR: {"type": field, **options}}
    return {"settings": DEFINITION["settings"] | settings, "mappings": {**mappings, "properties": properties}}


def nearest(field: VectorField, vector: Sequence[float], limit: int) -> Json:
    """The body of a search. A hit's `_id` is the page's."""
    body: Json = {"size": limit, "_source": False, "track_total_hits": False}
    if field == "dense_vector":
        return body | {
            "knn": {"field": VECTOR, "query_vector": vector, "k": limit, "num_candidates": _CANDIDATES * limit}
        }
    return body | {"query": {"knn": {VECTOR: {"vector": vector, "k": limit}}}}
