"""A second run, and all that can go wrong with it."""

import pytest

from cala_core.errors import CalaError
from cala_core.search.query.request import SearchRequest
from indexer.config import Config
from indexer.pipeline import index
from indexer.pipeline.removal import remove
from indexer.pipeline.republishing import republish
from indexer.searcher import Searcher
from indexer.workspace import Workspace
from indexer.workspace.export import export
from tests.indexer.live_site import Reply, flat_site, found, page, paths, pdf, redirect, word


@pytest.fixture
def site(serve, data):
    site = serve(flat_site(8))
    index(site.url, data=data)
    site.log.clear()
    return site


def test_an_unchanged_site_is_asked_conditionally_and_not_published_again(site, data):
    snapshot = Searcher.open(data).backend.snapshot
    before = snapshot()
    [report] = index(site.url, data=data)
    assert (report.extracted, report.unchanged, report.published, report.outline.pages) == (0, 9, False, 9)
    assert (site.requested(200), len(site.requested(304))) == ([], 9)
    assert snapshot() is before


def test_last_modified_is_sent_back_and_an_equal_body_is_not_extracted_again(serve, data):
    date = "Mon, 01 Jan 2024 00:00:00 GMT"
    site = serve({"/": Reply(page("Home"), headers={"Last-Modified": date})})
    site.etags = False
    index(site.url, data=data)
    [report] = index(site.url, data=data)
    assert [entry.headers["If-Modified-Since"] for entry in site.log if entry.path == "/"] == [None, date]
    assert (report.extracted, report.published) == (0, False)


def test_changes_come_in_and_what_is_gone_leaves_results_tree_and_child_links(site, data, tmp_path):
    site.routes |= {"/p0": page("Rhubarb", "/new"), "/new": page("New"), "/p2": Reply(status=403)}
    site.routes["/"] = site.routes["/"].replace('<li><a href="/p3">/p3</a></li>', "")
    del site.routes["/p1"]
    [report] = index(site.url, data=data)
    assert (report.extracted, report.removed) == (3, 3)
    assert found(data, "rhubarb") == ["/p0"]
    assert [found(data, word(number)) for number in range(4)] == [[]] * 4
    [home] = Searcher.open(data).search(SearchRequest(query='"home of"')).hits
    assert {child.url[-2:] for child in home.children} == {"p0", "p4", "p5", "p6", "p7"}
    index(site.url, data=tmp_path / "fresh")
    assert list(export(data)) == list(export(tmp_path / "fresh"))


def test_a_page_that_fails_keeps_its_last_good_copy_and_what_lies_behind_it(site, data):
    site.routes |= {"/p0": page("Rhubarb", "/r"), "/r": redirect("/behind"), "/behind": page("Behind")}
    index(site.url, data=data)
    before = list(export(data))
    site.routes |= {"/p0": Reply(status=500), "/r": Reply(status=502), "/p1": None}
    [report] = index(site.url, data=data)
    assert (list(export(data)), report.kept, len(report.failed)) == (before, 2, 3)


def test_only_an_answer_that_says_so_removes_a_page(site, data):
    site.routes |= {"/p0": Reply(" \n"), "/p1": Reply("Prove that you are human", 202), "/p2": Reply(status=400)}
    site.routes |= {"/p3": Reply(status=451), "/p4": Reply(page("Relayed"), 203)}
    [report] = index(site.url, data=data)
    assert list(report.failed.values()) == ["empty answer", "status 202", "status 400"]
    assert [found(data, word(number)) for number in range(4)] == [["/p0"], ["/p1"], ["/p2"], []]
    assert found(data, "relayed") == ["/p4"]


def test_a_site_that_has_moved_takes_the_place_of_the_old_one_and_a_notice_does_not(serve, data):
    site = serve({**flat_site(8, "/v1/"), **flat_site(8, "/v2/"), "/down/": page("Back soon")})
    for folder in ("/v1/", "/v2/"):
        site.routes["/latest/"] = redirect(folder, 302)
        index(site.origin + "/latest/", data=data)
    site.routes["/latest/"] = redirect("/down/", 302)
    with pytest.raises(CalaError, match="now shows 1 of the 9 pages"):
        index(site.origin + "/latest/", data=data)
    assert (paths(data), found(data, word(1))) == (sorted(flat_site(8, "/v2/")), ["/v2/p1"])


@pytest.mark.parametrize(
    ("routes", "reason"),
    [
        ({"/": Reply(status=503)}, "answers 503"),
        ({"/robots.txt": Reply(status=500)}, "robots.txt answers 500"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "forbidden by robots.txt"),
        ({"/p7": page("Changed")} | {f"/p{n}": Reply(status=500) for n in range(6)}, r"mostly down.*status 500"),
        ({f"/p{n}": Reply(status=404) for n in range(8)}, "now shows 1 of the 9 pages"),
        ({f"/p{n}": Reply(status=403) for n in range(5)}, r"mostly down.*status 403"),
        ({"/": page("Back soon")}, "no longer shows its home page"),
        ({f"/p{n}": page("Database error") for n in range(8)}, r"mostly down.*Database error"),
    ],
)
def test_a_site_that_is_down_leaves_the_index_as_it_was(site, data, routes, reason):
    before, good = list(export(data)), dict(site.routes)
    site.routes |= routes
    with pytest.raises(CalaError, match=reason):
        index(site.url, data=data)
    assert (list(export(data)), found(data, word(3))) == (before, ["/p3"])
    site.routes = good
    [report] = index(site.url, data=data)
    assert (list(export(data)), report.published) == (before, False)


def test_a_session_that_ends_midway_removes_nothing(site, data):
    def sign_out(request):
        site.routes["/"] = redirect("/login", 302)
        return site.routes["/"]

    site.routes |= {"/p7": sign_out, "/login": page("Sign in")}
    with pytest.raises(CalaError, match="stopped showing even its start page"):
        index(site.url, data=data)
    assert found(data, word(7)) == ["/p7"]


def test_force_accepts_a_site_that_has_really_shrunk(site, data):
    site.routes["/"] = page("All that is left")
    index(site.url, data=data, force=True)
    assert paths(data) == ["/"]


def test_a_site_that_goes_down_midway_is_given_up_at_once_and_resumed_later(serve, data):
    routes = flat_site(300)
    site = serve(
        {}, lambda request: routes.get(request.path, Reply(status=404)) if len(site.log) < 60 else Reply("", 500)
    )
    site.etags = False
    with pytest.raises(CalaError, match="went down during the crawl"):
        index(site.url, data=data)
    assert len(site.log) < 200
    fetched = set(site.requested(200))
    site.routes, site.fallback, site.log = routes, Reply(status=404), []
    index(site.url, data=data)
    assert len(paths(data)) == 301
    assert len(fetched - set(site.requested())) > 40


@pytest.mark.parametrize("is_first", [True, False])
def test_notices_shown_as_a_site_goes_down_are_not_resumed_from(serve, data, is_first):
    def go_down(request):
        site.routes["/"] = Reply(status=503)
        return site.routes["/"]

    site = serve(flat_site(40))
    if not is_first:
        index(site.url, data=data)
    notices = {f"/p{n}": page("Maintenance", text="Back soon" if is_first else f"Request {n}") for n in range(15)}
    site.routes |= notices | {f"/p{n}": go_down for n in range(15, 40)}
    with pytest.raises(CalaError, match="went down during the crawl"):
        index(site.url, data=data)
    site.routes = flat_site(40)
    index(site.url, data=data)
    assert (len(paths(data)), found(data, word(3)), found(data, "maintenance")) == (41, ["/p3"], [])


def test_a_crawl_cut_short_removes_only_what_it_saw_gone(site, data):
    del site.routes["/p0"]
    [report] = index(site.url, data=data, max_pages=3)
    assert (len(paths(data)), report.removed) == (8, 1)
    assert "--max-pages" in report.notes[0]


def test_a_partial_crawl_touches_only_its_scope(serve, data):
    site = serve({"/": page("Home", "/news/", "/docs/", "/news/special"), "/news/special": page("Special")})
    site.routes |= flat_site(3, "/news/") | flat_site(3, "/docs/")
    site.routes |= {f"/docs/p{number}": page(f"Chapter {word(number)}") for number in range(3)}
    index(site.url, data=data)
    before = paths(data)
    del site.routes["/news/p0"], site.routes["/docs/p0"]
    site.log.clear()
    [report] = index(site.origin + "/news/", data=data)
    assert paths(data) == [path for path in before if path != "/news/p0"]
    assert not [path for path in site.requested() if path == "/" or path.startswith("/docs")]
    assert ([record.key for record in Workspace(data).sites()], next(export(data)).title) == ([report.site], "Home")


def test_parts_are_sites_of_their_own_until_the_whole_is_indexed(serve, data):
    site = serve({"/": page("Home", "/news/"), "/docs/": page("Docs"), **flat_site(2, "/news/")})
    index(site.origin + "/news/", site.origin + "/docs/", data=data)
    assert [record.key.partition("/")[2] for record in Workspace(data).sites()] == ["news/", "docs/"]
    index(site.url, data=data)
    assert [record.key.partition("/")[2] for record in Workspace(data).sites()] == ["docs/", ""]
    assert found(data, word(1)) == ["/news/p1"]


def test_a_copy_fetched_with_credentials_keeps_its_site_private(site, data):
    assert index(site.url, data=data, auth="me:pw")[0].private
    assert all(info.private for info in Searcher.open(data).sites().values())
    good, site.routes["/p0"] = site.routes["/p0"], Reply(status=500)
    assert index(site.url, data=data)[0].private
    site.routes["/p0"] = good
    assert not index(site.url, data=data)[0].private


@pytest.mark.parametrize("command", ["index", "publish"])
def test_new_selectors_or_an_upgrade_take_effect_without_a_download(site, data, monkeypatch, command):
    def run():
        site.log.clear()
        [report] = index(site.url, data=data, config=config) if command == "index" else republish(data, config)
        assert not (site.requested(200) if command == "index" else site.log)
        return report

    config = Config({"content": {"ignore": ["p"]}})
    assert found(data, f"about {word(1)}") == ["/p1"]
    assert (len(run().changes.replaced), found(data, f"about {word(1)}")) == (9, [])
    assert run().extracted == 0
    monkeypatch.setattr("indexer.digests.code_version", lambda: b"next")
    report = run()
    assert (report.extracted, report.changes.replaced) == (9, [])


def test_kept_bytes_give_what_a_fresh_run_gives(serve, data, tmp_path):
    home = page("Café", "/a", "/b.pdf", text="Crème <i>brûlée</i>").encode("cp1252")
    site = serve(
        {
            "/": Reply(home, content_type="text/html; charset=windows-1252"),
            "/a": Reply(page("Draft", "/"), headers={"X-Robots-Tag": "noindex"}),
            "/b.pdf": Reply(pdf("Prices"), content_type="application/pdf"),
        }
    )
    listed = {"source": site.url, "base_url": "https://cafe.test/"}
    index(data=data, config=Config({"sites": [listed]}))
    config = Config({"sites": [listed | {"content": {"ignore": ["i"]}}]})
    republish(data, config)
    index(data=tmp_path / "fresh", config=config)
    assert list(export(data)) == list(export(tmp_path / "fresh"))
    assert [found(data, query) for query in ("crème", "brûlée", "prices", "draft")] == [["/"], [], ["/b.pdf"], []]


def test_removing_a_page_leaves_the_owners_decisions_in_force(site, data):
    index(site.url, data=data, config=Config({"content": {"ignore": ["p"]}, "hierarchy": {"parents": {"/p1": "/p0"}}}))
    remove(site.origin + "/p2", data)
    assert found(data, f"about {word(1)}") == []
    assert {exported.url: exported.parent for exported in export(data)}[site.origin + "/p1"] == site.origin + "/p0"


def test_new_pins_and_a_lost_index_are_published_without_extracting(site, data):
    config = Config({"hierarchy": {"parents": {"/p1": "/p0"}}})
    [report] = index(site.url, data=data, config=config)
    assert (report.extracted, report.published) == (0, True)
    assert {exported.url: exported.parent for exported in export(data)}[site.origin + "/p1"] == site.origin + "/p0"
    for restore in (lambda: index(site.url, data=data, config=config), lambda: republish(data, config)):
        (data / "index" / "manifest.json").unlink()
        restore()
        assert found(data, word(1)) == ["/p1"]


def test_remove_takes_out_a_page_with_its_aliases_or_a_whole_site(site, serve, data):
    site.routes |= {"/p0": redirect("/p1")}
    other = serve({"/": page("Other")})
    index(site.url, other.url, data=data)
    site.log.clear()
    assert remove(site.origin + "/p1/", data).page == site.origin + "/p1"
    assert (found(data, word(1)), "/p1" in repr(list(export(data))), site.log) == ([], False, [])
    with pytest.raises(CalaError, match="is no page or site"):
        remove(site.origin + "/p0", data)
    assert remove(site.url, data).page is None
    assert ([exported.url for exported in export(data)], found(data, word(2))) == ([other.url], [])
    assert word(2).encode() not in (data / "workspace.sqlite").read_bytes()
