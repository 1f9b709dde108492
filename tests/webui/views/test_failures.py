import json
import time

import pytest

from indexer.logs.search_counts import own_search_report
from tests.indexer.backends.contract.sites import HOST, P
from tests.webui.harbour import OWNER, client_for, href, publish, read, texts


@pytest.fixture
def client(tmp_path):
    return client_for(publish(tmp_path), logs={"count_searches": True, "compare_links": True})


def search(client, query, **report):
    """As a browser does."""
    path = read(client, "/", q=query).cssselect(".answer")[0].get("data-count")
    assert client.post(path, json=report).status_code == 204


def rows(client, path="/queries"):
    return {texts(row, "h3 a")[0]: row for row in read(client, path, headers=OWNER).cssselect(".remedies > li")}


def press(client, row, label, **typed):
    [form] = [form for form in row.cssselect("form") if label in form.text_content()]
    assert client.post(form.action, data=dict(form.fields) | typed, headers=OWNER).status_code == 303


def first_hit(client, query):
    return client.get("/api/search", query_string={"q": query}).json["hits"][0]["title"]


def test_each_failure_is_listed_with_its_likely_page(client):
    for query in ("zzzzqq", "zzzzqq", "anchorign", "yawl zzzzqq", "changelog"):
        search(client, query)
    search(client, "ketch", chosen=f"{HOST}/boats/ketch")
    assert {query: texts(row, "p")[:2] for query, row in rows(client).items()} == {
        "zzzzqq": ["Nothing found, 2 times"],
        "anchorign": ["Only a correction, once", "Likely page: Anchoring"],
        "changelog": ["No click, once", "Likely page: Changelog"],
        "yawl zzzzqq": ["Only a partial match, once", "Likely page: Yawl"],
    }
    assert list(rows(client, href(read(client, "/queries", headers=OWNER), "No click"))) == ["changelog"]
    assert rows(client, "/queries?since=2001-01-01&until=2001-12-31") == {}
    assert client.get("/queries").status_code == 401
    assert "as a day" in client.get("/queries?since=May", headers=OWNER).text


@pytest.mark.parametrize("button", ["Put it first", "Make them synonyms"])
def test_the_page_that_visitors_went_on_to_is_one_button_away(client, button):
    search(client, "brollies")
    search(client, "umbrellas", chosen=f"{HOST}/lost#top", given_up="brollies")
    press(client, rows(client)["brollies"], button)
    assert first_hit(client, "brollies") == "Lost property"
    assert texts(rows(client)["brollies"], ".badge, form") == ["Mended"]


def test_a_page_that_is_put_first_for_want_of_clicks_is_so_for_that_query_alone(client):
    search(client, "vessel")
    likely = texts(rows(client)["vessel"], "p a")
    press(client, rows(client)["vessel"], "Put it first")
    assert [first_hit(client, "vessel")] == likely
    assert not any(hit["pinned"] for hit in client.get("/api/search?q=vessel+punt").json["hits"])


def test_without_a_likely_page_the_owner_names_one(client):
    search(client, "zzzzqq")
    search(client, "fees", chosen="https://elsewhere.test/", given_up="zzzzqq")
    press(client, rows(client)["zzzzqq"], "Put it first", url="/fees")
    assert first_hit(client, "zzzzqq") == "Fees"


@pytest.mark.parametrize("query", ["zzzzqq's day", "l'école zzzzqq", '"yawl pays"', "zzq.split", "雨伞", "umbrellas"])
def test_whatever_a_query_is_made_of_its_button_mends_it(client, query):
    search(client, query)
    press(client, rows(client)[query], "Put it first", url="/fees")
    assert (first_hit(client, query), texts(rows(client)[query], ".badge")) == ("Fees", ["Mended"])


def test_no_fix_is_offered_that_would_change_nothing(client):
    for query in ("???", "yawl -vessel", "umbrellas", "brollies"):
        search(client, query)
    search(client, "umbrellas -sand", chosen=f"{HOST}/lost", given_up="brollies")
    listed = rows(client)
    assert [texts(listed[query], "form") for query in ("???", "yawl -vessel")] == [[], []]
    assert "No other page comes close" in listed["umbrellas"].text_content()
    assert texts(listed["brollies"], "button") == ["Put it first: brollies"]


def test_a_synonym_mends_a_query_without_clicks(client):
    search(client, "vessel")
    search(client, "umbrellas", chosen=f"{HOST}/lost", given_up="vessel")
    press(client, rows(client)["vessel"], "Make them synonyms")
    assert texts(rows(client)["vessel"], ".badge, form") == ["Mended"]


def test_one_client_is_counted_only_so_often_in_an_hour(client, tmp_path, monkeypatch, caplog):
    def heard(peer, forwarded):
        sent = {"environ_base": {"REMOTE_ADDR": peer}, "headers": {"X-Forwarded-For": forwarded}}
        return client.post("/count?q=boats", **sent).status_code == 204

    client.application.extensions["cala"].reports.most = 1
    monkeypatch.setattr("webui.web.allowance._BUCKETS", 1 << 60)  # no two clients share one
    monkeypatch.setattr(time, "time", lambda: 0)
    assert [heard("127.0.0.1", f"192.0.2.{claimed}, 192.0.2.9") for claimed in (1, 2)] == [True, False]
    assert [heard("127.0.0.1", f"2001:db8::{host}") for host in (1, 2)] == [True, False]
    assert [heard("1.2.3.4", f"192.0.2.{claimed}") for claimed in (1, 2)] == [True, False]
    monkeypatch.setattr(time, "time", lambda: 3600)
    assert heard("127.0.0.1", "192.0.2.9")
    assert own_search_report(tmp_path).searches == 4
    assert "X-Forwarded-For" in caplog.text


def test_a_search_and_its_links_count_for_their_own_sites(client, tmp_path):
    publish(tmp_path, [P("/kites", "Kites", "A vessel of the air.")], host="https://sky.test")
    [harbour, sky] = client.application.extensions["cala"].searcher.sites()
    shown = [{"kind": "result", "site": site} for site in (sky, harbour, harbour)]
    search(client, "kites vessel", shown=shown, clicked=shown[1])
    reports = [own_search_report(tmp_path, site) for site in (harbour, sky)]
    assert [(each.searches, each.links[0].shown, each.links[0].clicked) for each in reports] == [(0, 2, 1), (1, 1, 0)]


TOO_MANY_LINKS = json.dumps({"shown": [{"kind": "top"}] * 1001})


@pytest.mark.parametrize("body", [b"[", b"\xff", b'{"clicked": {"kind": "x"}}', b" " * 70_000 + b"{}", TOO_MANY_LINKS])
def test_what_is_no_report_is_refused(client, tmp_path, body):
    assert client.post("/count?q=boats", data=body).status_code == 400
    assert own_search_report(tmp_path).searches == 0


def test_the_experiment_is_reported_beside_the_two_kinds_of_link(client):
    for links, clicks in (("children", 2), ("children", 0), ("top", 0)):
        search(client, "boats", trial={"links": links, "is_new": True})
        for click in range(clicks):
            trial = {"links": links, "is_first_click": not click}
            search(client, "boats", is_new=False, clicked={"kind": "child"}, trial=trial)
    page = read(client, "/compare", headers=OWNER)
    assert texts(page, "#experiment tbody td") == ["2", "2", "50.0% 9.5% to 90.5%", "1", "0", "0.0% 0.0% to 79.3%"]
    assert "too early" in texts(page, "#experiment h3")[0]
    assert "more days" in texts(page, "#experiment p")[0]

    assert client.post("/compare/restart").status_code == 401
    press(client, page, "Delete these figures")
    assert "The experiment is on." in read(client, "/compare", headers=OWNER).text_content()
    assert list(rows(client)) == ["boats"]
