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


def test_a_search_and_its_links_count_for_their_own_sites(client, tmp_path):
    publish(tmp_path, [P("/kites", "Kites", "A vessel of the air.")], host="https://sky.test")
    [harbour, sky] = client.application.extensions["cala"].searcher.sites()
    shown = [{"kind": "result", "site": site} for site in (sky, harbour, harbour)]
    search(client, "kites vessel", shown=shown, clicked=shown[1])
    reports = [own_search_report(tmp_path, site) for site in (harbour, sky)]
    assert [(each.searches, each.links[0].shown, each.links[0].clicked) for each in reports] == [(0, 2, 1), (1, 1, 0)]


@pytest.mark.parametrize("body", [b"[", b"\xff", b'{"clicked": {"kind": "other"}}', b" " * 70_000 + b"{}"])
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
