"""`--to`, `cala publish` and `cala augment` as a user runs them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import urllib3
from click.testing import CliRunner

from cala_cli.main import main
from tests.cluster.foreign import ORIGIN, exactly, fill, html_pages, open_crawler, sources, workspace
from tests.indexer.conftest import serve  # noqa: F401


@pytest.fixture
def cala(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def site(serve):  # noqa: F811
    return serve(html_pages())


@pytest.fixture
def to(cluster_url, index_name):
    return "--to", cluster_url, "--index", index_name


def titles(done):
    return [hit["title"] for hit in json.loads(done.stdout)["hits"]]


def served(words, path):
    """Run `cala serve`, and ask it once."""
    command = [sys.executable, "-m", "cala_cli", "serve", "--port", "0", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            address = re.fullmatch(r"Search: +(http://127\.0\.0\.1:\d+/)\n", line)
            assert address, line
            return urllib3.request("GET", address[1] + path, timeout=60)  # a busy machine needs over 3 s
        finally:
            server.terminate()


def test_a_site_is_indexed_searched_served_and_removed_with_no_local_data(cala, site, to):
    assert cala("index", site.url, *to).exit_code == 0
    assert "No change" in cala("index", site.url, *to).stdout
    assert cala("remove", f"{site.origin}/mammals/otter.html", *to).exit_code == 0
    local = cala("search", "night", "--json")
    shutil.rmtree("cala-data")
    assert cala("search", "night", "--json", *to).stdout == local.stdout
    assert titles(local) == ["Owl"]
    assert served(to, "api/search?q=night").json() == json.loads(local.stdout)
    assert not Path("cala-data").exists()


def test_publish_stores_no_secret(cala, start_proxy, index_name, tmp_path):
    data, proxy = workspace(tmp_path), start_proxy(authorization="Basic YW5uOnNlc2FtZQ==")
    to = "--to", proxy.url.replace("//", "//ann:sesame@"), "--index", index_name
    done = cala("publish", "--data", data, *to)
    assert done.stdout == f"Published zoo.test/ to {proxy.url}/{index_name}.\n"
    assert titles(cala("search", "digs", "--json", *to)) == ["Mole"]
    stored = b"".join(file.read_bytes() for file in data.rglob("*") if file.is_file())
    assert proxy.url.encode() in stored
    assert b"sesame" not in stored and b"YW5uOnNlc2FtZQ" not in stored


def test_a_cluster_that_refuses_is_found_out_before_the_crawl(cala, site, start_proxy):
    done = cala("index", site.url, "--to", start_proxy(authorization="other").url, "--to-api-key", "sesame")
    assert (done.exit_code, site.requested()) == (1, [])
    assert "refused the credentials" in done.stderr and "sesame" not in done.output


def test_augment_crawls_the_site_that_the_documents_point_to(cala, site, to, cluster_server, index_name):
    fill(cluster_server, index_name, {**open_crawler(site.origin), "x": {"url": "https://else.invalid/x"}})
    before = exactly(cluster_server, index_name)
    done = cala("augment", *to, "--dry-run")
    assert "9 documents: 8 would be updated, 1 unmatched." in done.stdout
    assert "https://else.invalid/x" in done.stdout and f"{site.url} is crawled first" in done.stderr
    assert json.loads(cala("augment", *to, "--json").stdout)["updated"] == 8
    assert sources(cluster_server, index_name)["id-Owl"]["cala"]["parent"] == f"{site.origin}/birds/"
    assert "8 cleared" in cala("augment", *to, "--undo", "--data", "none").stdout
    assert exactly(cluster_server, index_name) == before


def test_augment_fails_if_nothing_matches_or_a_document_is_rejected(cala, to, cluster_server, index_name, tmp_path):
    fill(cluster_server, index_name, open_crawler("http://staging.invalid"))
    words = "augment", *to, "--data", workspace(tmp_path)
    done = cala(*words)
    assert (done.exit_code, f"--map http://staging.invalid={ORIGIN}" in done.stdout) == (1, True)
    words += "--map", f"http://staging.invalid={ORIGIN}"
    assert cala(*words).exit_code == 0
    cluster_server.request("PUT", f"/{index_name}/_settings", {"index.blocks.write": True})
    done = cala("augment", *to, "--undo")
    assert (done.exit_code, "8 failed" in done.stdout, "cluster_block_exception" in done.stderr) == (1, True, True)


def test_serve_and_search_take_someone_elses_fields(cala, to, cluster_server, index_name, tmp_path):
    fill(cluster_server, index_name, {"1": {"link": "/birds/owl.html", "name": "Tawny owl", "prose": "It hoots."}})
    fields = "--url-field", "link", "--title-field", "name", "--text-field", "prose", "--map", f"/={ORIGIN}"
    words = *to, *fields, "--data", str(workspace(tmp_path))
    assert "Zoo › Birds" in cala("search", "hoots", *words).stdout
    page = served(words, "?q=hoots").data.decode()
    assert "Tawny owl" in page and "<mark>hoots</mark>" in page and f"{ORIGIN}/birds/" in page


@pytest.mark.parametrize(
    "words",
    [
        "search x --index theirs",
        "search x --data data --text-field body",
        "publish --to-ca ca.pem",
        "augment --index theirs",
        "augment --to http://cluster.invalid",
        "augment --to http://cluster.invalid --index theirs --map staging",
        "logs access.log --to http://cluster.invalid",
    ],
)
def test_an_option_that_lacks_its_companion_is_misuse(cala, tmp_path, words):
    if "--data" in words:
        workspace(tmp_path)
    assert cala(*words.split()).exit_code == 2
