import pytest

from indexer.backends.elastic import ClusterBackend
from indexer.elastic import Cluster
from tests.indexer.backends.contract import Contract
from tests.indexer.backends.contract.counting import checked_counts, with_copies
from tests.indexer.backends.contract.sites import Published


class TestCluster(Contract):
    @pytest.fixture
    def backend(self, cluster_url, index_name):
        return ClusterBackend(Cluster(cluster_url), index_name)

    def test_originals_are_counted_in_parts_where_buckets_would_be_too_many(self, backend, monkeypatch):
        monkeypatch.setattr("indexer.backends.elastic.snapshot._BUCKETS_A_REQUEST", 500)
        site = Published(backend, *with_copies(150))
        assert site.results("lamp").total == 150
        assert checked_counts(site, "lamp", "classes") == {"few": 100, "many": 50}


class TestThroughTheOfficialClient(Contract):
    @pytest.fixture
    def backend(self, start_proxy, index_name):
        return ClusterBackend(Cluster(start_proxy(as_elasticsearch=True).url), index_name)
