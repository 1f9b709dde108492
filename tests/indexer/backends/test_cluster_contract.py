import pytest

from indexer.backends.cluster import ClusterBackend
from indexer.cluster import Cluster
from tests.indexer.backends.contract import Contract


class TestCluster(Contract):
    @pytest.fixture
    def backend(self, cluster_url, index_name):
        return ClusterBackend(Cluster(cluster_url), index_name)


class TestThroughTheOfficialClient(Contract):
    @pytest.fixture
    def backend(self, start_proxy, index_name):
        return ClusterBackend(Cluster(start_proxy(as_elasticsearch=True).url), index_name)
