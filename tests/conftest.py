import pytest

pytest.register_assert_rewrite("tests.indexer.backends.contract")
pytest_plugins = ["tests.cluster.fixtures"]
