import os
import signal

import pytest

pytest.register_assert_rewrite("tests.indexer.backends.contract")
pytest_plugins = ["tests.cluster.fixtures", "tests.secretive", "tests.semantic"]

# Only the tests of search by meaning load a model, through the fixture `semantic`.
os.environ["CALA_SEMANTIC"] = "off"

# A shell's background job ignores Ctrl-C, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
