import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from cala_cli.main import main
from indexer.backends.embedded import EmbeddedBackend
from tests.indexer.backends.contract.sites import HOST, P, Published


@pytest.fixture
def cala(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments)


@pytest.fixture
def guide(tmp_path):
    pages = P("/guide", "Guide", "Install \x1b[2J it."), P("/linux", "Linux", "Unpack it.", parent="/guide")
    Published(EmbeddedBackend(tmp_path / "cala-data"), *pages)


def test_text_shows_the_place_the_children_and_the_correction(cala, guide):
    result = cala("search", "instlal")
    lines = [line.strip() for line in result.stdout.splitlines()]
    assert lines == ["1. Guide", f"{HOST}/guide", "Home", "Install  [2J it.", "Below: Linux", ""]
    assert result.stderr == '1 result for "install" (corrected from "instlal").\n'


def test_a_search_of_the_workspace_loads_nothing_for_clusters_or_html(cala, guide):
    command = [sys.executable, "-X", "importtime", "-m", "cala_cli", "search", "guide"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split()[-1] for line in report.splitlines()}
    assert "tantivy" in imported
    assert imported.isdisjoint({"indexer.elastic", "lxml", "numpy"})


def test_json_has_the_documented_names(cala, guide):
    answer = json.loads(cala("search", "guide", "--json").stdout)
    [hit] = answer["hits"]
    assert (answer["total"], hit["url"], hit["title"], hit["class"]) == (1, f"{HOST}/guide", "Guide", None)
    assert [(step["url"], step["title"]) for step in hit["ancestors"]] == [(f"{HOST}/", "Home")]
    assert [(child["url"], child["title"]) for child in hit["children"]] == [(f"{HOST}/linux", "Linux")]


def test_settings_come_from_cala_toml(cala, guide, tmp_path):
    (tmp_path / "cala.toml").write_text('[search]\nsynonyms = [["unzip", "unpack"]]')
    assert "1. Linux" in cala("search", "unzip").stdout
    (tmp_path / "cala.toml").write_text("[search]\nsynonym = []")
    result = cala("search", "unzip")
    assert (result.exit_code, "unknown field `synonym`" in result.stderr) == (1, True)


def test_a_missing_index_is_one_sentence_and_makes_no_folder(cala, tmp_path):
    result = cala("search", "x")
    assert result.exit_code == 1
    assert result.stderr == "Error: There is no index in cala-data; make one with `cala index SOURCE`.\n"
    assert list(tmp_path.iterdir()) == []


def test_copies_in_a_crawled_folder_collapse(cala, tmp_path):
    editions = {"v1": "Setup", "v2": "Setup", "next": "Setup", "en": "Prices", "de": "Prices"}
    for edition, title in editions.items():
        (tmp_path / "site" / edition).mkdir(parents=True)
        (tmp_path / "site" / edition / "a.html").write_text(f"<title>{title}</title><p>All about the {title} of it.")
    (tmp_path / "site/index.html").write_text("".join(f'<a href="{name}/a.html">{name}</a>' for name in editions))
    assert cala("index", "site", "--base-url", HOST).exit_code == 0
    for query, shown, others in (("setup", "v2", {"v1", "next"}), ("prices", "en", {"de"})):
        [hit] = json.loads(cala("search", query, "--json").stdout)["hits"]
        assert (hit["edition"], {copy["title"] for copy in hit["copies"]}) == (shown, others)
