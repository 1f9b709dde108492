import csv
import json
import shutil

import pytest
import requests
from click.testing import CliRunner

from cala_cli.main import main
from indexer.logs.search_counts import SearchCounts
from indexer.pipeline import index
from indexer.workspace import Workspace
from tests.indexer.faulty_site import FORMULA, faulty_site
from tests.indexer.live_site import LiveSite, Reply, page, redirect
from tests.indexer.logs.logs import line
from tests.webui.harbour import OWNER, client_for, href, read, texts


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    site, data = LiveSite(faulty_site()), tmp_path_factory.mktemp("audited")
    index(site.url, data=data)
    yield site, data
    site.shutdown()
    site.server_close()


@pytest.fixture
def site(indexed):
    indexed[0].routes = faulty_site()
    return indexed[0]


@pytest.fixture
def data(indexed, tmp_path):
    return shutil.copytree(indexed[1], tmp_path / "data")


def cala(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def audit(data, origin):
    return json.loads(cala("audit", "--data", data, "--json").replace(origin, ""))


def columns(findings, *names):
    return [tuple(finding[name] for name in names) for finding in findings]


def refreshing(target):
    return page("Moving on", head=f'<meta http-equiv="refresh" content="0; url={target}">')


def recorded(site, paths, warc):
    with warc.open("wb") as file:
        for path in paths:
            reply = requests.get(site.origin + path, allow_redirects=False, timeout=10)
            headers = "".join(f"{name}: {value}\r\n" for name, value in reply.headers.items())
            block = f"HTTP/1.1 {reply.status_code} {reply.reason}\r\n{headers}\r\n".encode() + reply.content
            fields = f"WARC-Type: response\r\nWARC-Target-URI: {reply.url}\r\nContent-Length: {len(block)}"
            file.write(f"WARC/1.0\r\n{fields}\r\n\r\n".encode() + block + b"\r\n\r\n")
    return warc


def test_each_fault_is_found_and_nothing_else(site, data):
    found = audit(data, site.origin)
    assert columns(found["broken_links"], "url", "redirects", "sources") == [
        ("/gone", [], ["/a", "/b"]),
        ("/via", ["/nowhere"], ["/a"]),
        ("/rare", [], ["/b"]),
    ]
    assert columns(found["redirect_chains"], "url", "redirects", "sources") == [("/old", ["/older", "/a"], ["/"])]
    assert columns(found["orphans"], "url", "visits") == [("/lonely", None)]
    assert columns(found["duplicate_titles"], "title", "urls") == [(FORMULA, ["/a", "/b"])]
    assert columns(found["deep_pages"], "urls", "most_clicks") == [(["/step5"], 5)]
    assert columns(found["overloaded_pages"], "url", "children") == [("/staff/", 51)]
    assert found["trail_conflicts"] == found["changes"] == []
    assert "It is linked as “/gone” from 2 pages." in cala("audit", "--data", data)


def test_refreshing_one_page_updates_its_findings_keeps_the_others_and_is_a_change(site, data):
    site.routes["/b"] = page("Beans", "/rare")
    del site.routes["/step1"]
    index(site.url + "b", site.url + "step1", data=data)
    found = audit(data, site.origin)
    assert sorted(columns(found["broken_links"], "url", "sources")) == [
        *(("/gone", ["/a"]), ("/rare", ["/b"]), ("/step1", ["/"]), ("/via", ["/a"]))
    ]
    assert found["duplicate_titles"] == []
    assert columns(found["changes"], "change", "url")[0] == ("removed", "/step1")


def test_a_studied_log_puts_the_most_visited_first(site, data, tmp_path):
    views = ["/b", "/b", "/b", "/a", "/lonely"]
    (tmp_path / "access.log").write_text("".join(f"{line(path, 60 * number)}\n" for number, path in enumerate(views)))
    cala("logs", tmp_path / "access.log", "--data", data)
    found = audit(data, site.origin)
    assert columns(found["broken_links"], "url", "visits") == [("/gone", 4), ("/rare", 3), ("/via", 1)]
    assert found["broken_links"][0]["sources"] == found["duplicate_titles"][0]["urls"] == ["/b", "/a"]


def test_the_csv_has_a_row_for_each_page_and_no_formula(site, data, tmp_path):
    cala("audit", "--data", data, "--out", tmp_path / "audit.csv")
    rows = list(csv.DictReader((tmp_path / "audit.csv").read_text("utf-8-sig").splitlines()))
    assert columns([row for row in rows if row["finding"] == "duplicate_titles"], "subject", "page") == [
        *((f"'{FORMULA}", site.url + "a"), (f"'{FORMULA}", site.url + "b"))
    ]
    assert client_for(data).get("/audit.csv", headers=OWNER).data == (tmp_path / "audit.csv").read_bytes()


def test_a_title_cannot_drive_the_terminal_even_as_json(site, data):
    title = "\x1b[2J\x9b2J\u202eBeans"
    site.routes["/lonely"] = page(title, text="Pulses.")
    index(site.url + "lonely", data=data)
    assert columns(audit(data, site.origin)["orphans"], "title") == [(title,)]
    for words in (["audit"], ["audit", "--json"], ["audit", "--format", "csv"], ["search", "pulses", "--json"]):
        printed = cala(*words, "--data", data)
        assert ("Beans" in printed, set(printed) & set("\x1b\x9b\u202e")) == (True, set())


def test_a_site_that_is_not_indexed_is_named(data):
    result = CliRunner().invoke(main, ["audit", "--data", str(data), "--site", "nowhere.test"])
    assert "There is no site nowhere.test." in result.output


def test_the_page_is_the_owners_and_follows_the_next_run(site, data):
    client = client_for(data)
    assert [client.get(path).status_code for path in ("/audit", "/audit.csv")] == [401, 401]
    shown = read(client, "/audit", headers=OWNER)
    assert texts(shown, ".findings h3") == ["/gone", "/via", "/rare"]
    titles = href(shown, "Duplicate titles").partition("#")[0]
    assert texts(read(client, titles, headers=OWNER), ".findings h3") == [FORMULA]
    site.routes["/b"] = page("Beans")
    index(site.url + "b", data=data)
    assert texts(read(client, titles, headers=OWNER), ".findings h3") == []


def test_what_the_owner_removes_leaves_the_search_counts(site, data):
    counts, [record] = SearchCounts(data), Workspace(data).sites()
    counts.searched("fruit", site=record.key)
    for path in ("a", "b"):
        counts.led_to("fruit", "apples", site.url + path, record.key)
    cala("remove", site.url + "a", "--data", data)
    assert [lead.url for lead in counts.leads("fruit", record.key)] == [site.url + "b"]
    cala("remove", record.key, "--data", data)
    assert (counts.report().searches, counts.leads("fruit", record.key)) == (0, [])
    counts.close()


def test_a_folders_link_is_broken_where_there_is_no_file(tmp_path):
    (folder := tmp_path / "site").mkdir()
    links = ("a", "a.html?x=1", "old", "plan.zip", "app/", "/elsewhere.html", "https://other.test/gone")
    broken = ["gone.html", "x" * 300, "pictures/"]
    files = {"index.html": page("Home", *links, *broken), "a.html": page("Apples"), "old.html": refreshing("a.html")}
    for name, text in (files | {"plan.zip": "", "app/index.php": "", "pictures/a.png": ""}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    index(folder, data=tmp_path / "data", base_url="https://example.org/docs/")
    found = audit(tmp_path / "data", "https://example.org/docs/")
    assert [link["url"] for link in found["broken_links"]] == broken
    assert found["redirect_chains"] == found["notes"] == []
    shutil.rmtree(folder)
    assert "is no longer there" in cala("audit", "--data", tmp_path / "data")


@pytest.mark.parametrize("is_recorded", [False, True])
def test_a_link_is_broken_wherever_a_visitor_gets_no_page(tmp_path, monkeypatch, is_recorded):
    monkeypatch.setattr("indexer.sources.http.fetcher._PAUSES", (0.001, 0.001))
    hops = {"/ping": "/pong", "/pong": "/ping", "/self": "/self", "/far": "/near", "/near": "/gone"}
    routes = {path: redirect(target) for path, target in hops.items()}
    routes |= {"/error": Reply(status=500), "/closed": Reply(status=403), "/live": refreshing("/live")}
    with LiveSite(routes) as site:
        other_scheme = site.origin.replace("http:", "https:") + "/near"
        site.routes["/"] = page("Home", "/error", "/ping", "/self", "/far", other_scheme, "/closed", "/live")
        source = recorded(site, [*site.routes, "/gone"], tmp_path / "site.warc") if is_recorded else site.url
        index(source, data=tmp_path / "data")
        site.shutdown()
    found = audit(tmp_path / "data", site.origin)
    assert columns(found["broken_links"], "url", "redirects", "fault") == [
        ("/error", [], "status 500"),
        ("/ping", ["/pong"], "redirect loop"),
        ("/self", [], "redirect loop"),
        ("/far", ["/near", "/gone"], "not found"),
        (other_scheme, ["/gone"], "not found"),
    ]
    assert found["redirect_chains"] == []


def test_a_page_that_is_added_or_moved_by_itself_is_no_orphan_where_stored_pages_link_to_it(site, data):
    site.routes |= {"/rare": page("Rare"), "/staff/7": redirect("/staff/ann"), "/staff/ann": page("Person 7")}
    for path in ("rare", "staff/7"):
        index(site.url + path, data=data)
    assert columns(audit(data, site.origin)["orphans"], "url") == [("/lonely",)]


def test_a_page_that_another_site_links_to_is_no_orphan(site, data, tmp_path):
    client = client_for(data)
    assert texts(read(client, "/audit?check=orphans", headers=OWNER), ".findings h3") == ["Lonely"]
    (folder := tmp_path / "other").mkdir()
    (folder / "index.html").write_text(page("Other", site.url + "lonely"))
    index(folder, data=data, base_url="https://other.test/")
    assert audit(data, site.origin)["orphans"] == []
    assert texts(read(client, "/audit?check=orphans", headers=OWNER), ".findings h3") == []
