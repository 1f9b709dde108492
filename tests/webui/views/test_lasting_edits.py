"""Edits while the site, its address and the settings change under them."""

import shutil
import threading
import tomllib

import pytest

from indexer.pipeline import amending, index
from indexer.pipeline.removal import remove
from indexer.workspace import Workspace
from tests.webui.harbour import OWNER, TOKEN, client_for, read, texts
from tests.webui.nursery import SHOP, SITE, correct, hits, index_shop, settled, write_shop
from webui.app import create_app

PHONE = {"words": "phone", "url": "/contact/", "title": "Call us"}


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nursery")
    index_shop(write_shop(folder / "site"), folder / "data")
    return folder


@pytest.fixture
def data(indexed, tmp_path):
    return shutil.copytree(indexed / "data", tmp_path / "data")


@pytest.fixture
def shop(indexed, tmp_path):
    return shutil.copytree(indexed / "site", tmp_path / "site")


def tune(client, kind, **fields):
    assert client.post(f"/tune/{kind}", data=fields, headers=OWNER).status_code == 303


def advice(client):
    return client.get("/api/search?q=wateringlore").json["hits"][0]["ancestors"][-1]["key"]


def stale(client):
    return texts(read(settled(client), "/edits", headers=OWNER), ".stale .notice")


def redirect(shop, path, target):
    (shop / path / "index.html").write_text(f'<meta http-equiv="refresh" content="0; url={target}">')


def test_edits_go_along_to_a_new_base_url_and_can_still_be_undone(indexed, data):
    client = client_for(data)
    correct(client, "hide", "/compost/", extent="page")
    correct(client, "move", "/contact/", parent=advice(client))
    correct(client, "rename", advice(client), title="Help")
    tune(client, "promotion", **PHONE)
    tune(client, "links", page="/herbs/", links="/pruning/")
    tune(client, "site", of=SITE, name="Green Acre")
    settled(client)
    index(indexed / "site", data=data, base_url="https://garden.test/")
    assert hits(client, "compostlore") == stale(client) == []
    assert hits(client, "phone") == ["Help > Call us"]
    assert texts(read(client, "/", q="herbs"), ".brand, .hit .top a") == ["Green Acre", "Pruning"]
    assert "nursery.test" not in client.get("/edits/cala.toml", headers=OWNER).text
    client.post("/edits/undo", data={"target": 1}, headers=OWNER)
    assert hits(settled(client), "compostlore") == ["Help > Compost"]


def test_a_hidden_page_stays_hidden_when_its_folder_becomes_a_site_of_its_own(shop, data):
    (shop / "plant/index.html").write_text("<title>Plants</title><p>Our stock.</p>")
    index_shop(shop, data)
    correct(client := client_for(data), "hide", "/plant/variety1/", extent="page")
    index(shutil.copytree(shop / "plant", shop.parent / "plants"), data=data, base_url=f"{SHOP}/plant/")
    assert len(Workspace(data).sites()) == 2
    assert hits(client, '"only variety1"') == stale(client) == []


def test_a_hidden_page_stays_hidden_when_its_site_becomes_a_part_of_another(shop, tmp_path):
    (shop / "plant/index.html").write_text("<title>Plants</title><p>Our stock.</p>")
    index(shop / "plant", data=(data := tmp_path / "data"), base_url=f"{SHOP}/plant/")
    correct(client := client_for(data), "hide", "/plant/variety1/", site=f"{SITE}plant/", extent="page")
    index_shop(shop, data)
    assert len(Workspace(data).sites()) == 1
    assert hits(client, '"only variety1"') == stale(client) == []


def test_edits_follow_a_page_to_its_new_address(shop, data):
    correct(client := client_for(data), "rename", "/herbs/", title="Kitchen garden")
    tune(client, "links", page="/herbs/", links="/pruning/")
    shutil.copytree(shop / "herbs", shop / "spices")
    redirect(shop, "herbs", "/spices/")
    index_shop(shop, data)
    assert texts(read(client, "/", q="kitchen garden"), "[data-hit], .hit .top a") == ["Kitchen garden", "Pruning"]
    assert stale(client) == []


def test_the_home_page_does_not_take_the_edits_of_a_deleted_page_that_redirects_to_it(shop, data):
    tune(client := client_for(data), "promotion", **PHONE)
    tune(client, "links", page="/contact/", links="/pruning/")
    correct(client, "rename", "/contact/", title="Visit us")
    correct(client, "hide", "/contact/", extent="branch")
    redirect(shop, "contact", "/")
    assert index_shop(shop, data).outline.hidden == 0
    assert texts(read(client, "/", q="homelore"), "[data-hit], .hit .top a") == ["Home"]
    assert hits(client, "phone") == []
    assert stale(client) == [f"{SHOP}/contact/: no such page was indexed"] * 4


def test_a_page_does_not_take_the_edits_of_a_heading_that_has_left_its_menu(shop, data):
    correct(client := client_for(data), "hide", heading := advice(client), extent="branch")
    for file in shop.rglob("*.html"):
        file.write_text(file.read_text().replace("<span>Advice</span>", ""))
    assert index_shop(shop, data, {"hierarchy": {"hidden": {f"{SHOP}/#Advice": "branch"}}}).outline.hidden == 0
    assert stale(client) == [f"{heading}: no such page was indexed"]


def test_a_promoted_page_leaves_the_results_when_it_is_removed(data):
    tune(client := client_for(data), "promotion", **PHONE)
    written = tomllib.loads(client.get("/edits/cala.toml", headers=OWNER).text)
    remove(f"{SHOP}/contact/", data)
    assert hits(client, "phone") == []
    (data / "edits.sqlite").unlink()
    assert hits(client_for(data, **written), "phone") == []


def test_a_run_waits_for_an_edit_that_is_being_applied(shop, data, monkeypatch, caplog):
    def slowly(*arguments):
        begun.set()
        while "Waiting for the server" not in caplog.text and not ended.wait(0.02):
            pass
        return amend(*arguments)

    begun, ended, amend, client = threading.Event(), threading.Event(), amending._amend, client_for(data)
    monkeypatch.setattr(amending, "_amend", slowly)
    monkeypatch.setattr("indexer.workspace.database._COMMAND_PATIENCE", 0.2)
    monkeypatch.setattr("webui.views.desk.forms._PATIENCE", 0)
    client.post("/correct/rename", data={"site": SITE, "page": f"{SHOP}/herbs/", "title": "Kitchen"}, headers=OWNER)
    assert begun.wait(60)
    try:
        assert index_shop(shop, data).published
    finally:
        ended.set()
    assert hits(settled(client), "kitchen") == ["Kitchen"]


@pytest.mark.parametrize(
    "mistake", ["sites = 3", 'ui.stylesheet = "\\u0000"', "a = " + "[" * 2000, None], ids=lambda text: str(text)[:9]
)
def test_a_mistake_in_the_file_stops_neither_visitors_nor_edits_and_is_forgotten(data, mistake, monkeypatch):
    def notices():
        client.get("/")
        client.application.extensions["cala"].applier.wait(60)
        return read(client, "/edits", headers=OWNER).cssselect(".notices .notice")

    monkeypatch.setattr("indexer.edits.applier._SETTLING", 0)
    (path := data / "cala.toml").write_text("")
    client = create_app(data, path, token=TOKEN).test_client()
    path.rename(aside := data / "aside.toml")
    if mistake:
        path.write_text(mistake)
    client.post("/correct/rename", data={"site": SITE, "page": f"{SHOP}/herbs/", "title": "Kitchen"}, headers=OWNER)
    assert len(notices()) == 1
    assert hits(client, "kitchen") == ["Kitchen"]
    aside.replace(path)
    assert notices() == []
