"""What a CMS calls when it publishes, and what the health answer says of runs."""

import threading

import pytest

from cala_core.errors import CalaError
from indexer.pipeline import index
from indexer.workspace.database import sole_writer
from indexer.workspace.runs import RunLog
from indexer.workspace.waiting import WaitingPages
from tests.indexer.conftest import data, serve  # noqa: F401
from tests.indexer.live_site import Reply, redirect, word
from tests.indexer.newsroom import Newsroom
from tests.webui.server.test_schedule import eventually
from webui.app import create_app

TOKEN = "a-token-of-sixteen-characters"
OWNER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def town(serve, data):  # noqa: F811
    town = Newsroom(serve, pages=3)
    town.data, town.serve = data, serve
    index(town.url, data=data, exclude=["/roads/private"])
    town.client = create_app(data, token=TOKEN).test_client()
    town.announce = lambda url: town.client.post("/api/pages", json={"url": url}, headers=OWNER)
    town.total = lambda query: town.client.get("/api/search", query_string={"q": f'"{query}"'}).json["total"]
    town.pages_asked_for()
    return town


def test_a_page_is_added_replaced_and_removed(town):
    url = f"{town.origin}/news/2021/flood/"
    town.write("/news/2021/flood/", "Flood", "Sandbags.")
    assert (town.announce(url).json["changes"]["added"], town.total("sandbags")) == ([url], 1)
    assert town.client.post("/api/pages", query_string={"url": url}, headers=OWNER).json["status"] == "unchanged"
    town.write("/news/2021/flood/", "Flood", "Boats.")
    assert (town.announce(url).json["status"], town.total("sandbags"), town.total("boats")) == ("changed", 0, 1)
    del town.posts["/news/2021/flood/"]
    assert (town.announce(url).json["changes"]["removed"], town.total("boats")) == ([url], 0)
    assert town.announce(url).status_code == 422
    town.pages_asked_for()
    assert (town.announce(f"{town.origin}/news/").status_code, town.pages_asked_for()) == (200, ["/news/"])


def test_only_the_owner_may_ask_and_only_an_indexed_sites_scope_is_fetched(town):
    other = town.serve({"/": "<title>Elsewhere</title>"})
    assert town.client.post("/api/pages", json={"url": town.url}).status_code == 401
    for url in (other.url, f"{town.origin}@127.0.0.1:{other.server_port}/", "file:///index.html", "/news/", ""):
        assert town.announce(url).status_code == 400, url
    for urls in ([], [town.url, other.url], [town.url] * 101):
        assert town.announce(urls).status_code == 400
    for body in (b"{", b'{"url": 1}', b""):
        assert town.client.post("/api/pages", data=body, headers=OWNER).status_code == 400
    town.write("/roads/private/", "Private", "Excluded.")
    assert town.announce(f"{town.origin}/roads/private/").status_code == 422
    assert town.pages_asked_for() == []
    town.routes |= {"/news/away": redirect(other.url), "/news/aside": redirect("/roads/private/")}
    assert [town.announce(f"{town.origin}/news/{name}").status_code for name in ("away", "aside")] == [200, 200]
    assert (other.log, town.total("excluded")) == ([], 0)
    assert set(town.pages_asked_for()) == {"/", "/news/aside", "/news/away"}


def test_a_page_that_is_announced_during_a_run_waits_for_its_end(town, monkeypatch):
    monkeypatch.setattr("indexer.pipeline.announcing._PATIENCE", 0.05)
    town.write("/news/late/", "Late", "Latecomer.")
    with sole_writer(town.data):
        answer = town.announce(f"{town.origin}/news/late/")
        assert (answer.status_code, answer.json["status"], town.total("latecomer")) == (202, "waiting", 0)
    assert eventually(lambda: not WaitingPages(town.data))
    assert town.total("latecomer") == 1


def test_a_burst_is_refreshed_together_and_a_page_that_fails_is_tried_again(town, monkeypatch, caplog):
    monkeypatch.setattr("indexer.pipeline.announcing._PATIENCE", 0.05)
    monkeypatch.setattr("indexer.workspace.waiting._SHORTEST_DELAY", 0)
    paths = [f"/news/burst-{number}/" for number in range(12)]
    for number, path in enumerate(paths):
        town.write(path, word(100 + number), f"Burst {word(200 + number)}.")
    town.routes[paths[0]] = Reply(status=500)
    with sole_writer(town.data):
        assert {town.announce(town.origin + path).status_code for path in (*paths, *paths, "/news/never/")} == {202}
    assert eventually(lambda: "status 500" in caplog.text)
    assert town.total("burst") == 11
    del town.routes[paths[0]]
    assert eventually(lambda: not WaitingPages(town.data))
    assert (town.total("burst"), town.pages_asked_for().count(paths[1])) == (12, 1)
    assert len(RunLog(town.data).changes(town.origin[7:] + "/", 0)) == 2


def test_a_slow_page_does_not_keep_the_cms_waiting(town, monkeypatch):
    monkeypatch.setattr("indexer.pipeline.announcing._LONGEST_CALL", 0.05)
    town.write("/news/slow/", "Slow", "Tortoise.")
    go = threading.Event()
    town.routes["/news/slow/"] = lambda _: go.wait(20) and town.posts["/news/slow/"][2]
    assert town.announce(f"{town.origin}/news/slow/").status_code == 202
    go.set()
    assert eventually(lambda: not WaitingPages(town.data))
    assert town.total("tortoise") == 1


def test_a_failed_run_shows_in_the_health_answer_until_one_of_its_kind_goes_well(town):
    def health(**options):
        answer = town.client.get("/api/health", **options)
        assert answer.status_code == 200
        return answer.json

    assert health() == {"status": "ok"}
    town.routes["/"] = Reply(status=500)
    with pytest.raises(CalaError):
        index(data=town.data)
    del town.routes["/"]
    index(data=town.data, changed=True)
    town.announce(f"{town.origin}/news/{word(0)}/")
    assert health() == {"status": "stale"}
    assert "answers 500" in health(headers=OWNER)["failed_runs"][0]["error"]
    index(data=town.data)
    assert health(headers=OWNER) == {"status": "ok"}
