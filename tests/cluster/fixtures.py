"""`CALA_TEST_CLUSTER` names the server; `CALA_TO_API_KEY`, `CALA_TO_AUTH` and `CALA_TO_CA` apply as they do for `--to`.

Each test has an index name of its own, and deletes only indices that begin with it.
"""

import os
import uuid

import pytest

from indexer.elastic import Cluster
from indexer.elastic.connection import Connection
from tests.cluster.proxy import Proxy


@pytest.fixture(scope="session")
def cluster_url():
    if url := os.environ.get("CALA_TEST_CLUSTER"):
        return url
    reason = "no cluster: export CALA_TEST_CLUSTER=$(.ci/opensearch start)"
    return pytest.fail(reason) if os.environ.get("CI") == "true" else pytest.skip(reason)


@pytest.fixture(scope="session")
def cluster_server(cluster_url):
    """For a test's own requests."""
    return Connection(Cluster(cluster_url))


@pytest.fixture
def index_name(cluster_server):
    name = f"cala-test-{uuid.uuid4().hex[:12]}"
    yield name
    if indices := cluster_server.get(f"/{name}*/_alias"):
        cluster_server.request("DELETE", f"/{','.join(indices)}", ignore_unavailable="true")


@pytest.fixture
def start_proxy(cluster_url, monkeypatch):
    """Starts a `Proxy`. The pauses between tries are cut short."""
    monkeypatch.setattr("indexer.elastic.failures.PAUSES", (0.01,) * 7)
    cluster, proxies = Cluster(cluster_url), []

    def start(**options):
        proxies.append(Proxy(cluster, **options))
        return proxies[-1]

    yield start
    for proxy in proxies:
        proxy.close()


@pytest.fixture(params=["opensearch-py", "elasticsearch"])
def as_elasticsearch(request):
    return request.param == "elasticsearch"


@pytest.fixture
def cluster_proxy(start_proxy, as_elasticsearch):
    """The server, once for each client."""
    return start_proxy(as_elasticsearch=as_elasticsearch)
