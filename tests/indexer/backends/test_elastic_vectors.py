"""The servers' own fields for vectors. The test server may have neither, so a proxy stands in for that part of it."""

import json

import numpy as np
import pytest
from elasticsearch.dsl import DenseVector, Search

from indexer.backends.elastic import ClusterBackend, vector_fields
from indexer.elastic import Cluster
from tests.indexer.backends.contract.meaning import AIRLINE, Embedded


def test_the_requests_are_those_that_elasticsearchs_own_client_makes():
    field = vector_fields.definition("dense_vector", 2)["mappings"]["properties"]["vector"]
    assert field == DenseVector(dims=2, index=True, similarity="cosine").to_dict()
    search = Search().knn("vector", k=5, num_candidates=20, query_vector=[0.6, 0.8]).source(False)
    assert (
        vector_fields.nearest("dense_vector", [0.6, 0.8], 5) == search.extra(size=5, track_total_hits=False).to_dict()
    )


@pytest.mark.parametrize("known", ["dense_vector", "knn_vector"])
def test_the_type_that_the_server_knows_is_filled_and_asked(start_proxy, index_name, semantic, known):
    proxy, vectors, asked = start_proxy(), {}, []

    def with_vectors(request):
        lines = [json.loads(line) for line in request.body.splitlines()]
        if request.method == "PUT":
            field = lines[0]["mappings"]["properties"]["vector"]
            if field["type"] != known:
                return 400, {"error": {"type": "mapper_parsing_exception", "reason": "No handler for type"}}
            lines[0]["settings"].pop("knn", None)
            lines[0]["mappings"]["properties"]["vector"] = {"type": "float", "index": False}
            request.body = json.dumps(lines[0]).encode()
        elif request.path.endswith("_bulk"):
            pairs = zip(lines[::2], lines[1::2], strict=True)
            vectors.update((action["index"]["_id"], page["vector"]) for action, page in pairs if "vector" in page)
        elif b'"knn"' in request.body:
            body = lines[1]
            asked.append(
                body["knn"]["query_vector"] if known == "dense_vector" else body["query"]["knn"]["vector"]["vector"]
            )
            nearest = sorted(vectors, key=lambda page: -np.dot(vectors[page], asked[-1]))[: body["size"]]
            answer = {"timed_out": False, "_shards": {"total": 1, "successful": 1}}
            return 200, {"responses": [answer | {"hits": {"hits": [{"_id": page} for page in nearest]}}]}
        return None

    proxy.interfere = with_vectors
    airline = Embedded(ClusterBackend(Cluster(proxy.url), index_name), semantic, *AIRLINE)
    assert airline.paths("wifi")[0] == "/board/internet"
    assert (len(vectors), len(asked)) == (len(AIRLINE) + 1, 1)
