import gc

import pytest

from cala_core.errors import CalaError
from indexer.collector import RARELY
from indexer.pipeline import index
from tests.indexer.live_site import page


@pytest.fixture(autouse=True)
def own_thresholds():
    before = gc.get_threshold()
    yield
    gc.set_threshold(*before)


@pytest.mark.parametrize(("own", "meanwhile"), [((700, 9, 8), RARELY), ((0, 9, 8), None), ((10**6, 9, 8), None)])
def test_a_program_that_indexes_gets_its_collector_back_as_it_was(tmp_path, own, meanwhile):
    (tmp_path / "index.html").write_text(page("Home"))
    gc.set_threshold(*own)
    seen = set()
    index(tmp_path, data=tmp_path / "data", progress=lambda *_: seen.add(gc.get_threshold()))
    assert (seen, gc.get_threshold()) == ({meanwhile or own}, own)
    with pytest.raises(CalaError, match="does not exist"):
        index(tmp_path / "missing", data=tmp_path / "data")
    assert gc.get_threshold() == own
