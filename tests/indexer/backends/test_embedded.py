import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.indexer.backends.contract")

from cala_core.errors import CalaError  # noqa: E402
from indexer.backends.embedded import EmbeddedBackend  # noqa: E402
from indexer.backends.embedded.store import Store, writing_store  # noqa: E402
from tests.indexer.backends.contract import Contract  # noqa: E402
from tests.indexer.backends.contract.sites import P, Published  # noqa: E402

# Publishes a site, and is killed at the given call of a function written in C: a write, a commit, a rename.
DYING_WRITER = """
import os, signal, sys, threading
from pathlib import Path
from indexer.backends.embedded import EmbeddedBackend
from cala_core.model.tree import Node
from tests.indexer.backends.contract.amending import amend, document
from tests.indexer.backends.contract.sites import HOST, P, site

def watch(frame, event, function):
    if event == sys.argv[2] and getattr(function, "__name__", "") == sys.argv[3]:
        if sys.argv[3] == "replace" and (function is not os.replace or frame.f_locals["target"].stem != "manifest"):
            return
        os.kill(os.getpid(), signal.SIGKILL)

sys.setprofile(watch)
threading.setprofile(watch)
backend = EmbeddedBackend(Path(sys.argv[1]))
if sys.argv[4] == "whole":
    backend.publish(site([P("/new", "Otter")]))
else:
    new = Node(HOST + "/new", "Otter", HOST + "/new")
    amend(backend, lambda tree: (tree.add(new), tree.remove(HOST + "/old")), document("/new", "Otter", ""))
"""


@pytest.fixture
def backend(tmp_path):
    return EmbeddedBackend(tmp_path)


class TestEmbedded(Contract):
    pass


@pytest.mark.parametrize(
    ("event", "function", "survivor"),
    [
        ("c_return", "add_document", "/old"),
        ("c_return", "wait_merging_threads", "/old"),
        ("c_call", "fsync", "/old"),
        ("c_return", "replace", "/new"),
    ],
)
@pytest.mark.parametrize("how", ["whole", "layer"])
def test_a_killed_writer_leaves_one_whole_index_and_no_lasting_litter(
    backend, tmp_path, event, function, survivor, how
):
    site = Published(backend, P("/old", "Otter"))
    writer = subprocess.run(
        [sys.executable, "-c", DYING_WRITER, tmp_path, event, function, how], cwd=Path(__file__).parents[3]
    )
    assert writer.returncode == -9
    assert site.paths("otter") == [survivor]
    assert Published(backend, P("/next", "Otter")).paths("otter") == ["/next"]
    assert len(list(tmp_path.glob("index/*-*"))) == 1


def test_a_newer_format_is_refused_untouched(backend, tmp_path):
    site = Published(backend, P("/a", "Otter"))
    (tmp_path / "index/manifest.json").write_text(json.dumps({"format": 99}))
    before = sorted(tmp_path.rglob("*"))
    for action in (lambda: site.results("otter"), lambda: Published(backend), lambda: backend.remove("example.test")):
        with pytest.raises(CalaError, match="newer cala"):
            action()
    assert sorted(tmp_path.rglob("*")) == before


def test_a_search_reads_only_the_nodes_near_its_hits(backend, monkeypatch):
    site = Published(backend, P("/a", "Otter"), *(P(f"/{n}", "Filler") for n in range(200)))
    snapshot, read = backend.snapshot(), []
    records = snapshot.records
    monkeypatch.setattr(snapshot, "records", lambda *where: read.extend(where[2]) or records(*where))
    monkeypatch.delattr(type(snapshot), "scan")
    assert site.paths("otter") == ["/a"]
    assert 0 < len(read) < 5


def test_a_server_that_may_only_read_writes_nothing(backend, tmp_path, monkeypatch):
    site = Published(backend, P("/a", "Otter"))
    [folder] = tmp_path.glob("index/site-*")
    (folder / ".tantivy-meta.lock").unlink()
    monkeypatch.setattr("os.access", lambda *_: False)
    assert site.paths("otter") == ["/a"]
    assert not (folder / ".tantivy-meta.lock").exists()
    assert (folder / "meta.json").stat().st_mode & 0o044 == folder.stat().st_mode & 0o044


def test_records_of_any_size_come_back_and_middling_ones_are_compressed(tmp_path):
    records = {str(size): b"x" * size for size in (0, 100, 50_000, *range(20_000, 20_100))}
    with writing_store(tmp_path / "records") as put:
        put(("text", key, value) for key, value in records.items())
    assert Store(tmp_path / "records").get("text", list(records)) == records
    assert (tmp_path / "records").stat().st_size < 200_000


def test_a_record_that_hardly_shrinks_is_stored_as_it_is(tmp_path):
    vectors = bytes(random.Random(0).choices(range(160), k=4000))
    with writing_store(tmp_path / "records") as put:
        put([("passage-vectors", "1", vectors)])
    assert vectors in (tmp_path / "records").read_bytes()
    assert Store(tmp_path / "records").get("passage-vectors", ["1"]) == {"1": vectors}
