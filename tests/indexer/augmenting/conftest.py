import pytest

from tests.cluster.foreign import workspace


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    return workspace(tmp_path_factory.mktemp("zoo"))
