"""A command touches what it names: a page is not its site, an alias not its target, a listed site not its neighbour."""

import pytest

from cala_core.errors import CalaError
from cala_core.search.query.request import SearchRequest
from indexer.config import Config
from indexer.pipeline import index
from indexer.pipeline.removal import remove
from indexer.searcher import Searcher
from indexer.workspace import Workspace
from indexer.workspace.export import export
from tests.indexer.college import college, course, framed, prose
from tests.indexer.live_site import Reply, flat_site, found, page, paths, redirect, word
from tests.indexer.sources.test_files import BASE, write


@pytest.fixture
def site(serve, data):
    site = serve(college() | {"/news.html": framed("News", prose("news")), "/old/": redirect("/news.html")})
    site.routes["/"] = framed(
        "Welcome", '<a href="/news.html">News</a> <a href="/old/">Old</a> <a href="/start">Up</a>'
    )
    site.routes["/start"] = redirect("/")
    index(site.url, data=data)
    site.log.clear()
    return site


def keys(data):
    return sorted("/" + record.key.partition("/")[2] for record in Workspace(data).sites())


@pytest.mark.parametrize("path", ["/news.html", "/law/c1"])
def test_a_page_is_refreshed_alone(site, data, path):
    before = list(export(data))
    for edited in (path, "/arts/c1"):
        site.routes[edited] = site.routes[edited].replace("</main>", "<p>Rhubarb</p></main>")
    [report] = index(site.origin + path, data=data)
    assert (found(data, "rhubarb"), report.changes.replaced) == ([path], [site.origin + path])
    assert (list(export(data)), site.requested()) == (before, ["/robots.txt", path])


def test_several_pages_are_added_replaced_and_removed_in_one_run(site, data):
    before = set(paths(data))
    site.routes |= {"/new.html": framed("Fresh", '<a href="/further">On</a>'), "/further": framed("Further", "")}
    site.routes |= {"/law/c1": redirect("/law/moved"), "/law/moved": site.routes["/law/c1"]}
    del site.routes["/law/c2"]
    [report] = index(*(site.origin + path for path in ("/new.html", "/law/c1", "/law/c2")), data=data)
    assert set(paths(data)) == before - {"/law/c1", "/law/c2"} | {"/new.html", "/law/moved"}
    assert (next(export(data)).url, report.removed) == (site.url, 2)


def test_a_page_given_before_its_home_page_does_not_take_its_place(site, data):
    site.routes["/arts/c1"] = framed("Pottery", prose("pottery"))
    index(site.origin + "/news.html", site.url, data=data)
    assert (next(export(data)).url, found(data, "pottery")) == (site.url, ["/arts/c1"])


@pytest.mark.parametrize("alias", ["/old/", "/start"])
def test_refreshing_an_alias_leaves_the_home_page_and_the_rest(site, data, alias):
    before = list(export(data))
    index(site.origin + alias, data=data)
    assert (list(export(data)), "/law/" in site.requested()) == (before, False)


def test_an_unknown_folder_that_leads_to_a_page_does_not_make_it_the_home_page(site, data):
    site.routes["/other/"] = redirect("/news.html")
    index(site.origin + "/other/", data=data)
    assert (next(export(data)).url, "/law/" in site.requested()) == (site.url, False)


def test_a_folder_that_has_gone_is_removed_alone(site, data):
    before = paths(data)
    del site.routes["/law/"]
    index(site.origin + "/law/", data=data)
    assert paths(data) == [path for path in before if path != "/law/"]


@pytest.mark.parametrize(
    "routes",
    [
        {"/law/c1": Reply(status=500)},
        {"/law/c1": "<title>Just a moment...</title>"},
        {"/law/c1": Reply(status=403), "/": Reply(status=403)},
        dict.fromkeys(["/", "/law/c1"], framed("Anmelden", "<p>Bitte anmelden.</p>")),
    ],
)
def test_a_page_that_cannot_be_had_stays_and_the_run_fails(site, data, routes):
    site.routes |= routes
    with pytest.raises(CalaError, match="left as it was"):
        index(site.origin + "/law/c1", data=data)
    assert found(data, course("law", 1)[1]) == ["/law/c1"]


def test_a_site_that_starts_at_a_page_is_refreshed_whole_by_that_page(serve, data):
    site = serve({"/docs/intro": page("Intro", "/docs/a"), "/docs/a": page("Ash")})
    index(site.origin + "/docs/intro", data=data)
    site.routes["/docs/a"] = page("Alder")
    index(site.origin + "/docs/intro", data=data)
    assert found(data, "alder") == ["/docs/a"]


@pytest.mark.parametrize("alias", ["/start", "/old/", "/index.html"])
def test_removing_an_alias_removes_only_that_address(site, data, alias):
    site.routes |= {"/index.html": site.routes["/"], "/law/c0": framed("First", '<a href="/index.html">Home</a>')}
    index(site.url, data=data)
    before = paths(data)
    assert remove(site.origin + alias, data).alias_of
    aliases = {url[len(site.origin) :] for exported in export(data) for url in exported.aliases}
    assert (paths(data), aliases) == (before, {"/start", "/old/", "/index.html"} - {alias})


@pytest.mark.parametrize("spelling", ["/index.html", "/?utm_source=letter", "/#team"])
def test_a_mere_spelling_of_the_home_page_removes_no_site(site, data, spelling):
    with pytest.raises(CalaError, match="To remove the whole site, give its key"):
        remove(site.origin + spelling, data)
    assert len(paths(data)) == 29


def test_removing_a_site_takes_its_saved_study_too(site, data):
    from indexer.logs.samples import study_samples

    study_samples(data)
    assert list(data.glob("logs/*.json"))
    remove(Workspace(data).sites()[0].key, data)
    assert not list(data.glob("logs/*.json"))


@pytest.fixture
def folders(tmp_path):
    main = {"index.html": page("Main", "/blog/", "/blog/rules.html"), "blog/rules.html": page("Rules")}
    write(tmp_path / "main", main | {"blog/index.html": page("Teaser")})
    write(tmp_path / "blog", {"index.html": page("Blog", "a.html"), "a.html": page("Acorn")})
    return [{"source": str(tmp_path / name), "base_url": BASE + at} for name, at in (("main", "/"), ("blog", "/blog/"))]


@pytest.mark.parametrize("is_listed", [True, False])
def test_two_folders_stay_apart_in_any_order(folders, data, is_listed):
    config = Config({"sites": folders} if is_listed else {})
    for turn, entry in enumerate([*folders, *folders, *reversed(folders)]):
        index(entry["source"], data=data, config=config, base_url=entry["base_url"])
        assert not turn or paths(data) == ["/", "/blog/", "/blog/a.html", "/blog/rules.html"]
    assert (keys(data), found(data, "teaser")) == (["/", "/blog/"], [])


def visible(data, query):
    hits = Searcher.open(data).search(SearchRequest(query=query), include_private=False).hits
    return [hit.title for hit in hits if hit.title.lower() == query]


@pytest.mark.parametrize("members", ["/members/", "/members"])
def test_a_listed_private_folder_stays_apart_from_its_public_site(serve, data, members):
    def guarded(html):
        return lambda request: html if request.headers["Cookie"] else Reply(status=403)

    site = serve({"/": page("Home", "/members/join"), "/members/join": page("Join"), "/members": redirect("/members/")})
    site.routes |= {"/members/": guarded(page("Lounge", "join", "pay")), "/members/pay": guarded(page("Salaries"))}
    inner = {"source": site.origin + members, "crawl": {"cookies": {"session": "1"}}}
    config = Config({"sites": [{"source": site.url}, inner]})
    assert [report.private for report in index(data=data, config=config)] == [False, True]
    for sources in (
        [site.url],
        [site.origin + "/members/"],
        [site.origin + "/members/pay"],
        [site.url, inner["source"]],
    ):
        index(*sources, data=data, config=config)
        assert (visible(data, "join"), visible(data, "salaries")) == (["Join"], [])
        assert (keys(data), found(data, "salaries")) == (["/", "/members/"], ["/members/pay"])
    assert not [entry for entry in site.log if entry.path == "/" and entry.headers["Cookie"]]


def test_a_folder_that_is_listed_as_private_leaves_the_public_site_at_once(site, data):
    config = Config({"sites": [{"source": site.url}, {"source": site.origin + "/law/", "crawl": {"auth": "me:pw"}}]})
    index(site.origin + "/law/", data=data, config=config)
    assert (visible(data, course("law", 1)[1]), len(visible(data, course("arts", 1)[1]))) == ([], 1)


def test_a_listed_part_of_a_crawled_site_is_found_once_and_not_absorbed(site, data):
    config = Config({"sites": [{"source": site.url}, {"source": site.origin + "/law/"}]})
    index(data=data, config=config)
    index(site.url, data=data)
    assert (keys(data), found(data, course("law", 1)[1])) == (["/", "/law/"], ["/law/c1"])


def test_two_entries_for_one_site_are_refused(site, data):
    with pytest.raises(CalaError, match="is listed too, and is the same site"):
        index(data=data, config=Config({"sites": [{"source": site.url}, {"source": site.origin + "/news.html"}]}))
    assert next(export(data)).url == site.url


BASES = [None, "https://one.test/", "https://two.test/", "https://two.test/docs/", "https://two.test/", None]


@pytest.mark.parametrize("kind", ["folder", "staging"])
def test_a_site_moves_with_its_base_url(serve, tmp_path, data, kind):
    folder = write(tmp_path / "out", {"index.html": page("Home", "p0"), "p0.html": page(word(0))})
    source = folder if kind == "folder" else serve(flat_site(1)).url
    for base_url in BASES:
        index(source, data=data, base_url=base_url)
        [hit] = Searcher.open(data).search(SearchRequest(query=f'"about {word(0)}"')).hits
        assert (hit.url.startswith(f"{base_url}p0"), len(keys(data))) == (bool(base_url), 1)


def test_a_site_that_changes_its_name_along_with_its_host_is_there_once(tmp_path, data):
    for name in ("acme", "newco"):
        files = {f"{path}.html": page(path).replace("</title>", f" | {name}</title>") for path in ("index", "a", "b")}
        index(write(tmp_path / "out", files), data=data, base_url=f"https://{name}.test/")
    assert [site.key for site in Workspace(data).sites()] == ["newco.test/"]


def test_one_folder_may_hold_different_sites_in_turn_or_be_listed_twice(tmp_path, data):
    for name in ("one", "two"):
        index(write(tmp_path / "out", {"index.html": page(name)}), data=data, base_url=f"https://{name}.test/")
    assert len(keys(data)) == 2
    entries = [{"source": str(tmp_path / "out"), "base_url": f"https://{name}.test/"} for name in ("one", "two")]
    index(data=data, config=Config({"sites": entries}))
    assert len(keys(data)) == 2
