import shutil
import tomllib

import pytest
from msgspec.structs import replace

from cala_core.model.tree import Claim
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.edits.history import History
from indexer.edits.tree import Misreading, Rename
from indexer.elastic import Cluster
from indexer.pipeline import index
from indexer.searcher import Searcher
from indexer.workspace import Workspace
from indexer.workspace.database import sole_writer
from tests.formats.format_1 import unpack
from tests.indexer.backends.contract.sites import HOST, P
from tests.webui.harbour import OWNER, TOKEN, client_for, href, publish, read, texts
from tests.webui.nursery import SHOP, SITE, correct, hits, index_shop, settled, write_shop
from webui.app import create_app


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nursery")
    index_shop(write_shop(folder / "site"), folder / "data", {"hierarchy": {"titles": {"/trees": "Woodland"}}})
    return folder


@pytest.fixture
def data(indexed, tmp_path):
    return shutil.copytree(indexed / "data", tmp_path / "data")


def edit_everything(client):
    advice = client.get("/api/search?q=wateringlore").json["hits"][0]["ancestors"][-1]["key"]
    correct(client, "move", "/contact/", parent=advice)
    correct(client, "move", "/pruning/", parent="/")
    correct(client, "move", "/sale/", parent="/roses/")
    correct(client, "reorder", "/contact/", after=advice)
    correct(client, "rename", advice, title="Help")
    correct(client, "rename", "/watering/", title="<i>Irrigation</i>")
    correct(client, "hide", "/compost/", extent="page")


def assert_edited(client):
    assert hits(client, "contactlore") == ["Help > Contact"]
    assert hits(client, "pruninglore") == ["Pruning"]
    assert hits(client, '"only variety3"') == ["Roses > Sale > Variety3"]
    assert hits(client, "irrigation") == hits(client, "wateringlore") == ["Help > <i>Irrigation</i>"]
    assert hits(client, "compostlore") == []
    assert hits(client, "woodland") == ["Woodland"]
    assert texts(read(client, "/explore", at="Help"), "[aria-current] + details .node")[0] == "Contact"


def test_edits_show_without_mining_and_the_file_that_they_make_gives_the_same_tree(indexed, data, tmp_path):
    client, run = client_for(data), Workspace(data).sites()[0].run
    edit_everything(client)
    assert_edited(client)
    assert Workspace(data).sites()[0].run == run
    written = Config({"hierarchy": {"titles": {"/trees": "Woodland"}}})
    text = create_app(data, written, token=TOKEN).test_client().get("/edits/cala.toml", headers=OWNER).text
    report = index_shop(indexed / "site", tmp_path / "other", tomllib.loads(text))
    assert_edited(client_for(tmp_path / "other"))
    assert Workspace(tmp_path / "other").hierarchy(SITE).nodes == Workspace(data).hierarchy(SITE).nodes
    assert replace(report.outline, main_menu=()) == replace(Workspace(data).sites()[0].outline, main_menu=())


def test_undoing_all_gives_the_tree_as_it_was_without_mining(data):
    client, before, [site] = client_for(data), Workspace(data).hierarchy(SITE).nodes, Workspace(data).sites()
    edit_everything(client)
    for number in History(data).in_force():
        client.post("/edits/undo", data={"target": number}, headers=OWNER)
    assert hits(settled(client), "compostlore") == ["Advice > Compost"]
    assert hits(client, "irrigation") == []
    assert (Workspace(data).hierarchy(SITE).nodes, Workspace(data).sites()[0].run) == (before, site.run)


def test_edits_reach_the_cluster(indexed, tmp_path, cluster_url, index_name):
    backend = ClusterBackend(Cluster(cluster_url), index_name)
    index_shop(indexed / "site", tmp_path, {"hierarchy": {"titles": {"/trees": "Woodland"}}}, clusters={"": backend})
    edit_everything(client_for(tmp_path))
    elsewhere = Searcher(ClusterBackend(Cluster(cluster_url), index_name))
    assert_edited(create_app(tmp_path / "none", Config(), searcher=elsewhere).test_client())


def test_an_impossible_move_is_refused_with_the_reason(data):
    client = client_for(data)
    assert "cannot go under itself" in correct(client, "move", "/sale/", 400, parent="/plant/variety1/")
    assert "stays at the top" in correct(client, "move", "/", 400, parent="/sale/")
    assert "side by side" in correct(client, "reorder", "/sale/", 400, after="/compost/")
    assert "no longer in the index" in correct(client, "rename", "/gone", 400, title="x")
    assert History(data).rows() == []


def test_an_edit_saved_just_before_a_kill_waits_for_a_run_and_is_then_applied(data):
    History(data).add(Rename(SITE, f"{SHOP}/contact/", "Visit us"), "")
    client = client_for(data)
    with sole_writer(data):
        assert read(client, "/edits", headers=OWNER).cssselect(".progress")
        assert hits(client, "contactlore") == ["Contact"]
    assert hits(settled(client), "contactlore") == ["Visit us"]
    assert not read(client, "/edits", headers=OWNER).cssselect(".progress")


def test_an_edit_that_no_longer_applies_is_shown_and_kept(indexed, data, tmp_path):
    client, folder = client_for(data), shutil.copytree(indexed / "site", tmp_path / "site")
    correct(client, "move", "/roses/", parent="/contact/")
    correct(client, "rename", "/contact/", title="Visit us")
    correct(client, "rename", "/herbs/", title="Kitchen")
    client.post("/tune/promotion", data={"words": "phone", "url": "/contact/", "title": "Call"}, headers=OWNER)
    History(data).add(Misreading(SITE, "a link up (div.gone)"), "")
    (folder / "contact/index.html").unlink()
    settled(client)
    index_shop(folder, data)
    assert texts(read(client, "/edits", headers=OWNER), ".stale .notice") == [
        "a link up (div.gone): no part of the site is read in this way",
        *[f"{SHOP}/contact/: no such page was indexed"] * 2,
        f"{SHOP}/roses/: its parent {SHOP}/contact/ was not indexed",
    ]
    index_shop(indexed / "site", data)
    assert hits(client, "roses")[0] == "Visit us > Roses"


def test_a_running_server_applies_a_changed_tree_in_the_file_below_the_edits(data, monkeypatch):
    monkeypatch.setattr("indexer.edits.applier._SETTLING", 0)
    (path := data / "cala.toml").write_text("")
    client = create_app(data, path, token=TOKEN).test_client()
    correct(client, "rename", "/contact/", title="Visit us")
    path.write_text('[hierarchy.titles]\n"/contact/" = "Write"\n"/compost/" = "Soil"')
    assert hits(settled(client), "contactlore") + hits(client, "compostlore") == ["Visit us", "Advice > Soil"]
    path.unlink()
    assert hits(settled(client), "compostlore") == ["Advice > Soil"]


@pytest.mark.parametrize(("answer", "parents"), [("Accept all", ["/a", "/a"]), ("Reject all", ["/b", ""])])
def test_a_group_with_one_cause_is_decided_at_once(tmp_path, answer, parents):
    def doubtful(path, cause, *rivals):
        return P(path, path, parent="/a", node={"confidence": 0.4, "reading": cause, "rivals": rivals})

    pages = (
        doubtful("/x", "a link up", Claim(f"{HOST}/b", 0.3, ())),
        doubtful("/y", "a link up"),
        doubtful("/z", "list"),
    )
    client = client_for(
        publish(tmp_path, [P("/a", "A", node={"confidence": 1}), P("/b", "B", node={"confidence": 1}), *pages])
    )
    forms = read(client, "/review", headers=OWNER).forms
    [fields] = [dict(form.fields) for form in forms if form.text_content().strip().startswith(answer)]
    assert client.post("/review/places", data={**fields, "count": 3}, headers=OWNER).status_code == 400
    assert client.post("/review/places", data=fields, headers=OWNER).status_code == 303
    [edit] = History(tmp_path).in_force().values()
    assert edit.parents == {
        HOST + path: parent and HOST + parent for path, parent in zip(("/x", "/y"), parents, strict=True)
    }


def test_a_page_that_is_to_have_no_place_leaves_the_review(data):
    correct(client := client_for(data), "move", "/contact/", parent="")
    assert texts(read(client, "/review", headers=OWNER), ".subjects a")[0] == "Without a place · 0"
    assert texts(read(client, "/explore", at="/contact/"), ".detail .trail li") == ["Other pages"]


def test_only_places_that_visitors_see_are_up_for_review(tmp_path):
    closed, unsure = {"indexed": False}, {"confidence": 0.4}
    pages = [
        P("/cart", "Cart", parent=None, node=closed),
        P("/feed", "Feed", node=closed | unsure),
        P("/archive", "Archive", node=closed | unsure),
        P("/1999", "1999", parent="/archive", node={"confidence": 1}),
    ]
    review = read(client_for(publish(tmp_path, pages)), "/review", headers=OWNER)
    assert texts(review, ".subjects a") == ["Without a place · 0", "Least certain · 1"]


@pytest.mark.parametrize("choice", ["Stop going by this", "Move only these"])
def test_a_misreading_can_be_dropped_or_overruled_for_one_parent_and_that_undone(data, choice, monkeypatch):
    monkeypatch.setattr("webui.views.desk.review._PATIENCE", 60)
    client = client_for(data)
    address = href(read(client, "/explore", headers=OWNER, at="/plant/variety1/"), "Correct it for the whole site")
    [card] = [card for card in read(client, address, headers=OWNER).cssselect(".card") if choice in card.text_content()]
    assert texts(card, ".decision strong") == ["12 pages would move."]
    assert "3 pages from Sale to Ferns such as Variety0, Variety4, Variety8" in texts(card, ".shifts li")
    assert hits(client, '"only variety2"') == ["Sale > Variety2"]
    [form] = card.cssselect("form")
    client.post(form.action, data=dict(form.fields), headers=OWNER)
    assert hits(settled(client), '"only variety2"') == ["Herbs > Variety2"]
    client.post("/edits/undo", data={"target": 1}, headers=OWNER)
    assert hits(settled(client), '"only variety2"') == ["Sale > Variety2"]


def test_a_site_can_be_named_and_a_page_moved_into_it_from_another(data, tmp_path):
    (folder := tmp_path / "blog").mkdir()
    (folder / "index.html").write_text("<title>Diary</title><p>Daily weeding.</p>")
    index(folder, data=data, base_url="https://blog.test/")
    client, blog = client_for(data), "https://blog.test/"
    client.post("/tune/site", data={"of": SITE, "name": "Green Acre"}, headers=OWNER)
    [form] = read(settled(client), "/explore", headers=OWNER, at=f"{SHOP}/roses/", moving=blog).cssselect(
        ".detail form"
    )
    client.post(form.action, data=dict(form.fields), headers=OWNER)
    assert texts(read(settled(client), "/", q="weeding"), ".hit .trail li") == ["Green Acre", "Roses"]
    assert texts(read(client, "/explore", headers=OWNER, site=SITE, at="diary"), ".claim a") == ["Roses"]
    assert "cannot go under itself" in correct(client, "move", "/roses/", 400, parent=blog)
    written = tomllib.loads(client.get("/edits/cala.toml", headers=OWNER).text)
    assert written["estate"] == {"nursery.test": {"name": "Green Acre"}}


def test_a_cluster_that_missed_an_edit_is_named_and_gets_it_on_another_try(indexed, tmp_path, start_proxy, index_name):
    backend = ClusterBackend(Cluster((proxy := start_proxy()).url), index_name)
    index_shop(indexed / "site", tmp_path, clusters={"": backend})
    client, proxy.interfere = client_for(tmp_path), lambda request: (400, {"error": "closed"})
    client.post("/correct/rename", data={"site": SITE, "page": f"{SHOP}/herbs/", "title": "Kitchen"}, headers=OWNER)
    client.application.extensions["cala"].applier.wait(60)
    (client := client_for(tmp_path)).get("/api/health")  # as another of the server's processes
    client.application.extensions["cala"].applier.wait(60)
    [notice] = read(client, "/edits", headers=OWNER).cssselect(".fault")
    assert proxy.url in notice.text_content()
    proxy.interfere = lambda request: None
    client.post(notice.cssselect("form")[0].action, headers=OWNER)
    assert hits(settled(client), "kitchen") == ["Kitchen"]
    assert Searcher(ClusterBackend(backend.cluster, index_name)).locate([f"{SHOP}/herbs/"])[0].title == "Kitchen"


def test_a_workspace_of_the_first_release_can_be_edited(tmp_path):
    client = client_for(unpack(tmp_path) / "data")
    hit = client.get("/api/search?q=birds").json["hits"][0]
    correct(client, "rename", hit["url"], site=hit["site"], title="Aviary")
    assert hits(client, "aviary")[0].endswith("Aviary")
