"""All that version 0.1.0 stored opens whole and offline: the site that it was fetched from no longer exists."""

import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from cala_cli.main import main
from cala_search import Cluster, ClusterBackend, Searcher, create_app, index, remove, search
from indexer.pipeline.republishing import republish
from tests.cluster import foreign
from tests.formats.format_1 import load_cluster, unpack
from tests.indexer.backends.contract.sites import P, site
from tests.indexer.live_site import LiveSite
from tests.indexer.logs.logs import line
from tests.webui.harbour import OWNER, TOKEN


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(unpack(tmp_path))
    return json.loads((tmp_path / "answers.json").read_text())


@pytest.fixture
def backend(cluster_url, index_name):
    return ClusterBackend(Cluster(cluster_url), index_name)


def cala(*words, stdin=None):
    result = CliRunner().invoke(main, words, stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def as_far_as(old, new):
    """`new` without the keys that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old}
    return list(map(as_far_as, old, new)) if isinstance(old, list) and len(old) == len(new) else new


def assert_same_searches(old, searcher=None):
    client = create_app("data", searcher=searcher).test_client()
    for query, answer in old["cluster searches" if searcher else "searches"].items():
        assert as_far_as(answer, client.get(f"/api/search?{query}").json) == answer


def stored_format():
    with closing(sqlite3.connect("data/workspace.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("is_published_again", [False, True])
def test_the_workspace_and_its_index_answer_as_they_did(old, is_published_again):
    if is_published_again:
        assert "8 pages stay as an earlier cala read them" in cala("publish", "--data", "data")
        for page in old["export"]:  # the same tree is mined anew, by other weights
            del page["confidence"], page["witnesses"]
    exported = [json.loads(page) for page in cala("export", "--data", "data").splitlines()]
    assert as_far_as(old["export"], exported) == old["export"]
    assert_same_searches(old)
    study = create_app("data", token=TOKEN).test_client().get("/logs/study.json", headers=OWNER).json
    assert as_far_as(old["study"], study) == old["study"]
    assert (study["page_views"], study["own_search"]["searches"]) == (2, 1)
    assert stored_format() == Searcher.open("data").sites()["zoo.test/"].format == 1 + is_published_again


def test_its_study_stays_beside_later_ones(old, tmp_path):
    def report():
        return json.loads(cala("logs", "--data", "data", "--study", "study-1", "--json"))

    (tmp_path / "log").write_text(line("/birds/") + "\n")
    cala("logs", "log", "--data", "data")
    assert [each["name"] for each in json.loads(cala("logs", "--data", "data", "--list", "--json"))] == [
        "study-2",
        "study-1",
    ]
    assert as_far_as(old["study"], report()) == old["study"]
    cala("logs", "--data", "data", "--study", "study-1", "--html", "report.html")
    assert old["study"]["verdict"][0] in (tmp_path / "report.html").read_text()
    refusal = CliRunner().invoke(main, ["logs", "log", "--data", "data", "--add", "study-1"])
    assert "kept only its report" in refusal.output
    cala("logs", "--data", "data", "--delete", "study-1")
    assert "study-1" not in cala("logs", "--data", "data", "--list")


def test_its_audit_says_that_its_broken_links_are_not_known(old):
    assert "known once it has been indexed again" in cala("audit", "--data", "data")


def test_a_class_file_classifies_as_it_did(old):
    assert cala("classify", "--patterns", "classes.json", stdin="https://zoo.test/birds/wren.html") == old["classified"]


def test_a_page_can_be_removed_from_it(old):
    remove("https://zoo.test/birds/owl.html", "data")
    assert [hit.title for hit in search("night", "data").hits] == ["Otter"]


def test_the_next_run_brings_the_bytes_and_reports_no_page_as_changed(old):
    with LiveSite(foreign.html_pages()) as live:
        [report] = index(live.url, data="data", base_url=foreign.ORIGIN)
        live.shutdown()
    assert (report.extracted, report.changes.replaced, republish("data")[0].notes) == (8, [], [])
    assert_same_searches(old)


def test_a_cluster_index_answers_as_it_did(old, tmp_path, backend):
    load_cluster(tmp_path, backend)
    assert_same_searches(old, Searcher(backend))
    republish("data", clusters={"to": backend})
    assert_same_searches(old, Searcher(backend))


@pytest.mark.parametrize("is_embedded", [True, False])
def test_sites_of_both_formats_are_searched_together(old, tmp_path, request, is_embedded):
    backend = Searcher.open("data").backend if is_embedded else request.getfixturevalue("backend")
    if not is_embedded:
        load_cluster(tmp_path, backend)
    backend.publish(site([P("/cats", "Cats", "They hunt."), P("/lynx", "Lynx", "It hunts.", parent="/cats")]))
    client = create_app("data", searcher=Searcher(backend)).test_client()
    for section, total in (("", 6), ("https://zoo.test/birds/", 3), ("https://example.test/cats", 2)):
        assert client.get("/api/search", query_string={"q": "hunts", "section": section}).json["total"] == total


def test_augmented_documents_are_read_and_found_up_to_date(old, tmp_path, backend, cluster_url):
    load_cluster(tmp_path, backend, "augmented.json")
    target = ("--to", cluster_url, "--index", backend.index, "--json")
    [hit] = json.loads(cala("search", "mice", *target, "--data", "none"))["hits"]
    assert [step["title"] for step in hit["ancestors"]] == ["Zoo", "Birds"]
    outcome = json.loads(cala("augment", *target, "--data", "data"))
    assert (outcome["unchanged"], outcome["updated"]) == (8, 0)
