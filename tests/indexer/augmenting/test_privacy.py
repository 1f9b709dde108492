"""Private and removed pages stay out of visitors' reach in someone else's index."""

import shutil

import pytest
from click.testing import CliRunner

from cala_cli.main import main
from indexer.augmenting.documents import Addressing
from indexer.augmenting.searching import ForeignFields, ForeignSearcher
from indexer.augmenting.updating import ForeignIndex
from indexer.backends.embedded import EmbeddedBackend
from indexer.pipeline import index
from indexer.pipeline.removal import remove
from indexer.workspace import Workspace
from indexer.workspace.withheld import note_removed
from tests.cluster.foreign import fill, sources
from tests.indexer.backends.contract.sites import P, Published, site
from tests.indexer.live_site import page, redirect
from tests.webui.harbour import OWNER, TOKEN
from webui.app import create_app

ELSEWHERE = "https://else.test/"
CLUB = "https://club.test"


@pytest.fixture
def over(cluster_server, index_name, data):
    """Fill an index with a document for each URL, and give a function for the URLs that a server then finds."""

    def start(urls, data=data, url_map={}, public=False):  # noqa: B006
        fill(cluster_server, index_name, {url: {"url": url, "title": url, "body": "tides"} for url in urls})
        searcher = ForeignSearcher(cluster_server, index_name, ForeignFields(Addressing(url_map=url_map)), data)
        client = create_app(data, token=TOKEN, searcher=searcher, public=public).test_client()

        def found(headers=None):
            response = client.get("/api/search?q=tides&limit=100", headers=headers)
            if response.status_code != 200:
                return response.status_code
            assert response.json["total"] == len(response.json["hits"])
            return {hit["title"] for hit in response.json["hits"]}

        return found

    return start


@pytest.fixture
def club(serve):
    routes = {"/": page("Club", "/pay", "/news?id=1"), "/pay": page("Pay", "/"), "/news?id=1": page("News", "/")}
    return serve(routes)


@pytest.fixture
def shop(serve, data):
    """A public site on another port, without which a private workspace answers 401."""
    shop = serve({"/": page("Shop")})
    index(shop.url, data=data)
    return shop


def take_out(url, data):
    record = Workspace(data).site_of(url)
    node = Workspace(data).hierarchy(record.key).find(url)
    note_removed(data, record.key, [node.key, *node.aliases] if node.parent else None, private=record.private)
    remove(url, data)


def spellings(club):
    """Of private documents, few of which a crawl finds."""
    paths = ("/", "/pay", "/PAY/", "/pay?print=1", "/unlinked.pdf", "//pay;v=1")
    others = (f"https://www.127.0.0.1.test:{club.server_port}/pay", "http://127.0.0.1:9/x", "http://staging/pay?a")
    return {*(club.origin + path for path in paths), *others}


@pytest.mark.parametrize("is_started_first", [True, False])
def test_a_private_site_is_hidden_under_every_spelling_and_after_its_removal(over, serve, club, data, is_started_first):
    shop = serve({"/": page("Shop")})
    public = {ELSEWHERE, shop.url, f"{shop.url}unlinked"}
    found = over(spellings(club) | public) if is_started_first else None
    index(shop.url, data=data)
    index(club.url, data=data, auth="ann:secret")
    found = found or over(spellings(club) | public)
    assert found() == public
    assert f"{club.url}unlinked.pdf" in found(OWNER)
    take_out(club.url, data)
    assert found() == over([])() == public
    assert not any(url.startswith(club.url) for url in over([], public=True)())
    assert b"127.0.0.1" not in (data / "withheld.json").read_bytes()


def test_a_removed_private_page_stays_hidden_on_a_staging_host(over, club, shop, data):
    index(club.url, data=data, auth="ann:secret")
    take_out(f"{club.url}pay", data)
    assert over({f"{club.url}pay", "http://staging/pay", ELSEWHERE})() == {ELSEWHERE}


def test_a_site_that_turns_private_is_hidden_and_only_its_public_pages_come_back(over, club, shop, data):
    index(club.url, data=data)
    found = over({club.url, f"{club.url}pay", f"{club.url}unlinked"})
    assert len(found()) == 3
    index(club.url, data=data, auth="ann:secret")
    assert found() == set()
    take_out(club.url, data)
    club.routes["/pay"] = redirect("/", 302)  # as to a login form
    index(club.url, data=data)
    assert found() == {club.url}


def test_a_removed_public_page_or_site_is_hidden_until_it_is_indexed_again(over, club, data):
    index(club.url, data=data)
    removed = {f"{club.url}news?id=1", f"{club.url}News/?lang=en&id=1"}
    others = {club.url, f"{club.url}news?id=2", f"{club.url}pay"}
    found = over({*removed, *others, ELSEWHERE})
    take_out(f"{club.url}news?id=1", data)
    assert found() == found(OWNER) == {*others, ELSEWHERE}
    take_out(club.url, data)
    assert found() == {ELSEWHERE}
    index(club.url, data=data)
    assert found() >= {f"{club.url}news?id=1", *others}


@pytest.mark.parametrize("inner_is_private", [True, False])
def test_the_innermost_site_decides(over, data, inner_is_private):
    login = P("/login", "Login", node={"aliases": (f"{CLUB}/inner/b", f"{CLUB}/account")})
    outer = site([P("/inner/a", "Teaser"), P("/outer", "Outer"), login], CLUB, "club.test/", not inner_is_private)
    EmbeddedBackend(data).publish(outer)
    EmbeddedBackend(data).publish(site([P("/a", "A")], f"{CLUB}/inner", "club.test/inner/", inner_is_private))
    found = over(CLUB + path for path in ("/outer", "/account", "/inner/a", "/inner/b", "/inner/c", "/download?id=1"))
    assert found() == {f"{CLUB}/outer" if inner_is_private else f"{CLUB}/inner/a"}


def test_a_map_leads_into_a_private_site_and_not_out_of_it(over, club, shop, data):
    index(club.url, data=data, auth="ann:secret")
    url_map = {"/": club.url, "http://staging": club.origin, f"{club.url}files": "https://cdn.test"}
    assert over({"/x", "http://staging/y", f"{club.url}files/z", ELSEWHERE}, url_map=url_map)() == {ELSEWHERE}


def test_a_noindex_page_is_not_found(over, data):
    Published(EmbeddedBackend(data), P("/draft", "Draft", node={"indexed": False}), host=CLUB)
    assert over({f"{CLUB}/", f"{CLUB}/draft"})() == {f"{CLUB}/"}


@pytest.mark.parametrize("name", ["withheld.json", "workspace.sqlite", "index/manifest.json", "index", "."])
def test_nothing_is_found_when_the_workspace_is_damaged(over, club, shop, data, name):
    index(club.url, data=data, auth="ann:secret")
    running = over({f"{club.url}pay"})
    assert running() == set()
    shutil.rmtree(data / name) if (data / name).is_dir() else (data / name).write_bytes(b"\0" * 200)
    assert running() == 503
    assert name == "." or over([])() == 503


@pytest.mark.parametrize("has_workspace", [True, False])
def test_private_documents_beyond_the_window_are_not_counted(
    over, cluster_server, index_name, club, shop, data, tmp_path, monkeypatch, has_workspace
):
    monkeypatch.setattr("indexer.augmenting.searching.WINDOW", 1)
    index(club.url, data=data, auth="ann:secret")
    over({f"{club.url}pay", f"{club.url}unlinked"})
    fill(cluster_server, index_name, {"best": {"url": ELSEWHERE, "title": "tides", "body": "tides"}})
    ForeignIndex(cluster_server, index_name).augment(data)
    assert over([], data if has_workspace else tmp_path / "none")() == {"tides"}


def test_augmenting_marks_what_is_private_and_keeps_the_mark_after_a_removal(
    over, cluster_server, cluster_url, index_name, club, data, tmp_path
):
    def augment():
        result = CliRunner().invoke(main, ["augment", "--to", cluster_url, "--index", index_name, "--data", str(data)])
        assert result.exit_code == 0, result.output
        return {url: source.get("cala") for url, source in sources(cluster_server, index_name).items()}

    index(club.url, data=data, auth="ann:secret")
    found_without_workspace = over({club.url, f"{club.url}unlinked", ELSEWHERE}, tmp_path / "none")
    stored = augment()
    assert (stored[club.url]["title"], stored[club.url]["children"]) == ("Club", [])  # the index has no Pay or News
    assert found_without_workspace() == {ELSEWHERE}

    take_out(club.url, data)
    club.log.clear()
    stored = augment()
    assert (stored[club.url]["title"], stored[ELSEWHERE], club.log) == ("", None, [])
    assert found_without_workspace() == {ELSEWHERE}
    assert ForeignIndex(cluster_server, index_name).undo().cleared == 2


def test_augmenting_leaves_nothing_of_a_removed_page_or_site(over, cluster_server, index_name, club, data):
    index(club.url, data=data)
    over({"http://staging/", f"{club.url}pay"})
    ForeignIndex(cluster_server, index_name, Addressing(url_map={"http://staging": club.origin})).augment(data)
    assert "/pay" in str(sources(cluster_server, index_name)["http://staging/"])

    take_out(f"{club.url}pay", data)
    assert ForeignIndex(cluster_server, index_name).augment(data).cleared == 1  # without the map, this time
    assert "/pay" not in str(sources(cluster_server, index_name)["http://staging/"])
    take_out(club.url, data)
    assert ForeignIndex(cluster_server, index_name).augment(data).cleared == 1
    assert not any("cala" in source for source in sources(cluster_server, index_name).values())


def test_a_document_with_permissions_of_its_own_is_for_the_owner(cluster_server, index_name, data):
    permissions = {
        "guest": {"doc_id": "1", "role": ["Rstaff", "Rguest"]},
        "job": {"role": "Professor"},
        "staff": {"doc_id": "2", "role": ["Rstaff"]},
        "ann": {"_allow_access_control": ["ann@club.test"]},
        "nobody": {"_allow_access_control": []},
    }
    documents = {key: {"url": f"{CLUB}/{key}", "title": key, "body": "tides"} | own for key, own in permissions.items()}
    fill(cluster_server, index_name, documents)
    searcher = ForeignSearcher(cluster_server, index_name, ForeignFields(), data)
    client = create_app(data, token=TOKEN, searcher=searcher).test_client()
    for headers, titles in ((None, {"guest", "job"}), (OWNER, set(documents))):
        answer = client.get("/api/search?q=tides", headers=headers).json
        assert ({hit["title"] for hit in answer["hits"]}, answer["total"]) == (titles, len(titles))
