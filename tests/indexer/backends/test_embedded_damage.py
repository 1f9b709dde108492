"""Any file of the embedded index may be damaged, at any time: that is said, and publishing again mends it."""

import json
import os

import pytest

from cala_core.errors import CalaError
from indexer.backends.embedded import EmbeddedBackend, integrity
from indexer.searcher import Searcher
from tests.indexer.backends.contract.sites import HOST, P, Published, titles
from tests.webui.harbour import client_for

SITE = "example.test"
OTHER = "https://other.test"
PAGES = [P(f"/{n}", f"Otter {n}", f"An otter swims past stone {n}.") for n in range(40)]
LINKS = {f"{HOST}/1": [f"{HOST}/2"]}
SITE_FILES = [f"site-*/*.{kind}" for kind in ("fast", "fieldnorm", "idx", "pos", "store", "term", "json", "sqlite")]
FILES = [*SITE_FILES, "links-*/records.sqlite", "manifest.json"]


def zero_the_middle(path):
    size = path.stat().st_size
    with path.open("r+b") as file:
        file.seek(size // 4)
        file.write(bytes(size // 2))


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


HARMS = [zero_the_middle, cut_short, os.unlink]


@pytest.fixture
def backend(tmp_path):
    backend = EmbeddedBackend(tmp_path)
    Published(backend, *PAGES)
    backend.set_learnt_links(SITE, LINKS)
    return backend


def the_file(data, pattern):
    [path] = (path for path in (data / "index").glob(pattern) if not path.name.startswith(".m"))
    return path


def forget_checksums(data):
    """As version 0.1 wrote it."""
    path = data / "index/manifest.json"
    manifest = json.loads(path.read_bytes())
    path.write_text(json.dumps({key: manifest[key] for key in ("format", "sites", "links")}))


@pytest.mark.parametrize("has_checksums", [True, False])
@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("pattern", FILES)
def test_damage_is_said_and_publishing_mends_it(backend, tmp_path, pattern, harm, has_checksums):
    if not has_checksums:
        forget_checksums(tmp_path)
    running = client_for(tmp_path)
    assert running.get("/api/search?q=otter").json["total"] == 40
    assert backend.holds(SITE)

    harm(the_file(tmp_path, pattern))
    servers = running, client_for(tmp_path)
    for server in servers:
        for path in ("/api/health", "/api/search?q=otter", "/?q=otter"):
            assert server.get(path).status_code == 503
    with pytest.raises(CalaError, match=r"`cala (publish|index SOURCE)`"):
        Searcher.open(tmp_path).sites()
    assert not backend.holds(SITE)

    Published(backend, *PAGES)
    assert backend.holds(SITE)
    for server in servers:
        assert server.get("/api/health").status_code == 200
        assert server.get("/api/search?q=otter").json["total"] == 40
    assert backend.snapshot().learnt_links(SITE, list(LINKS)) == ({} if pattern.startswith("links") else LINKS)


def test_visitors_are_told_the_cure_but_not_the_path(backend, tmp_path):
    cut_short(the_file(tmp_path, "site-*/*.idx"))
    error = client_for(tmp_path).get("/api/health").json["error"]
    assert "`cala publish`" in error
    assert str(tmp_path) not in error


def test_the_loss_of_learnt_links_is_said(backend, tmp_path, caplog):
    zero_the_middle(the_file(tmp_path, "links-*/records.sqlite"))
    Published(backend, *PAGES)
    assert f"learnt links of {SITE} were damaged" in caplog.text


def test_a_changed_manifest_that_is_still_json_is_damaged(backend, tmp_path):
    path = the_file(tmp_path, "manifest.json")
    path.write_text(path.read_text().replace('"pages":41', '"pages":40'))
    with pytest.raises(CalaError, match="is damaged"):
        backend.snapshot()


def test_each_site_gets_its_own_links_back_after_the_manifest_is_lost(backend, tmp_path):
    Published(backend, *PAGES, host=OTHER)
    backend.set_learnt_links("other.test", {f"{OTHER}/1": [f"{OTHER}/3"]})
    zero_the_middle(the_file(tmp_path, "manifest.json"))
    Published(backend, *PAGES, host=OTHER)
    assert (backend.holds("other.test"), backend.holds(SITE)) == (True, False)
    both = Published(backend, *PAGES)
    assert titles(both.first('"otter 1"', site=SITE).top_links) == ["Otter 2"]
    assert titles(both.first('"otter 1"', site="other.test").top_links) == ["Otter 3"]


@pytest.mark.parametrize("harm", HARMS)
def test_a_site_can_be_removed_without_a_manifest(backend, tmp_path, harm):
    harm(the_file(tmp_path, "manifest.json"))
    backend.remove(SITE)
    assert not backend.snapshot().sites
    assert not list(tmp_path.glob("index/site-*"))


def test_a_damaged_lock_stops_no_writer(backend, tmp_path):
    the_file(tmp_path, "writer.lock").write_bytes(b"broken" * 100)
    assert Published(backend, P("/a", "Heron")).paths("heron") == ["/a"]


def test_files_are_read_for_checking_only_when_they_have_been_touched(backend, tmp_path, monkeypatch):
    read, digest = [], integrity._digest
    monkeypatch.setattr(integrity, "_digest", lambda path: read.append(path) or digest(path))
    server = client_for(tmp_path)
    assert (server.get("/api/search?q=otter").status_code, read) == (200, [])
    path = the_file(tmp_path, "site-*/*.idx")
    for change, status in ((os.utime, 200), (zero_the_middle, 503)):
        read.clear()
        change(path)
        assert [server.get("/api/health").status_code for _ in range(3)] == [status] * 3
        assert read == [path]


def test_damage_that_leaves_file_times_alone_is_found_by_a_run_or_a_failing_search(backend, tmp_path, monkeypatch):
    before = {folder: integrity.stamps(folder) for folder in tmp_path.glob("index/*-*")}
    for module in ("integrity", "snapshot"):
        monkeypatch.setattr(f"indexer.backends.embedded.{module}.stamps", before.get)
    server = client_for(tmp_path)
    assert server.get("/api/health").status_code == 200
    zero_the_middle(the_file(tmp_path, "site-*/records.sqlite"))
    assert not backend.holds(SITE)
    assert server.get("/api/search?q=otter").status_code == 503
    assert server.get("/api/health").status_code == 503
