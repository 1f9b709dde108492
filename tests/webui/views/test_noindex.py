"""Visitors see a `noindex` page only as a step in the trail of a page that can be found."""

import pytest

from indexer.backends.embedded import EmbeddedBackend
from tests.indexer.backends.contract.sites import HOST, P, site
from tests.webui.harbour import OWNER, client_for, publish, read, texts

NOINDEX = {"indexed": False}
PAGES = [
    P("/news", "News", "Tides today.", links=("/news/merger",)),
    P("/news/storm", "Storm", "High tides.", "/news", links=("/news/merger",)),
    P("/news/merger", "Merger draft", "Tides of change.", "/news", node=NOINDEX),
    P("/news/merger/terms", "Merger terms", "Tides.", "/news/merger", node=NOINDEX),
    P("plans", "Merger plans"),
    P("/merger-plan", "Merger plan", parent="plans", node=NOINDEX),
    P("/merger-note", "Merger note", parent=None, node=NOINDEX),
    P("/archive", "Archive", node=NOINDEX),
    P("/archive/flood", "Flood", "Old tides.", "/archive"),
]


@pytest.fixture(params=[False, True], ids=["default", "public"])
def client(request, tmp_path):
    return client_for(publish(tmp_path, PAGES), public=request.param)


def test_no_page_or_answer_names_it(client):
    searches = [f"{path}?q=tides&links=both&tree=true&view=tree" for path in ("/", "/results", "/dialog")]
    explorer = [f"/explore?at={path}" for path in ("/", "/news", "/news/storm", "/archive/flood")]
    for path in ("/", "/api/search?q=tides&links=both&tree=true", *searches, *explorer):
        response = client.get(path)
        assert (response.status_code, "merger" in response.text.lower()) == (200, False), path
    assert texts(read(client, "/explore"), ".node") == ["Home 4", "News 2", "Archive 1"]


@pytest.mark.parametrize("path", ["/news/merger", "/news/merger/terms", "/merger-note", "plans"])
@pytest.mark.parametrize("question", ["/explore?at=", "/api/search?q=tides&section=", "/?section="])
def test_asking_for_it_by_address_is_like_asking_for_no_page(client, path, question):
    response = client.get(question + HOST + path)
    assert response.status_code == client.get(f"{question}{HOST}/nowhere").status_code >= 400
    assert "Merger" not in response.text


def test_it_is_still_a_step_in_a_trail_and_the_owner_sees_it(client):
    assert texts(read(client, "/explore", at="/archive/flood"), ".detail .trail li") == ["Home", "Archive"]
    assert client.get(f"/api/search?q=tides&section={HOST}/archive").json["total"] == 1
    assert "Merger draft" in texts(read(client, "/explore", headers=OWNER, at="/news/merger"), ".detail h2")


def test_a_site_with_nothing_to_find_is_not_named(tmp_path):
    draft = site([P("/draft", "Draft", node=NOINDEX)], key="example.test/")
    draft.tree.nodes[f"{HOST}/"].indexed, draft.documents = False, []
    EmbeddedBackend(tmp_path).publish(draft)
    client = client_for(tmp_path)
    for path, status in {"/": 200, "/?q=draft": 200, "/explore": 404}.items():
        response = client.get(path)
        assert (response.status_code, "example.test" in response.text) == (status, False)
    assert "Draft" in client.get("/explore", headers=OWNER).text
