"""Single pages, and those that sitemaps call changed, are refreshed without mining their site."""

import shutil
import time
from contextlib import contextmanager
from itertools import chain
from types import SimpleNamespace

import numpy as np
import pytest

from cala_core.errors import CalaError
from cala_core.search.indexing.records import stable_id
from cala_core.search.semantic import passages
from indexer.backends.embedded import EmbeddedBackend
from indexer.config import Config
from indexer.pipeline import index
from indexer.pipeline.announcing import refresh_pages
from indexer.searcher import Searcher
from indexer.sources.crawl import sitemaps
from indexer.workspace import Workspace
from indexer.workspace.export import export
from indexer.workspace.runs import RunLog
from indexer.workspace.store import SiteStore
from tests.indexer.live_site import Reply, found, page, redirect, word
from tests.indexer.newsroom import Newsroom, framed, hit_for
from tests.indexer.university import University

POST, ROAD = f"/news/{word(0)}/", f"/roads/{word(1)}/"
NOINDEX = '<meta name=robots content="noindex">'


@pytest.fixture
def town(serve, data):
    town = Newsroom(serve)
    index(town.url, data=data)
    town.pages_asked_for()
    return town


@contextmanager
def without_reading_the_whole_site():
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(SiteStore, "_read_copies")
        patch.delattr("cala_core.search.layered.LayeredSnapshot.scan")
        yield


def refresh(town, data, *paths, **options):
    with without_reading_the_whole_site():
        [report] = index(*(town.origin + path for path in paths), data=data, **options)
    return report


def trail(hit):
    return [step.title for step in hit.ancestors]


def test_pages_are_added_edited_moved_hidden_and_removed_and_the_next_run_is_as_a_fresh_one(town, data, tmp_path):
    town.write("/news/2021/flood/", "Flood warning", "Sandbags are free.", day=30)
    assert refresh(town, data, "/news/2021/flood/").changes.added == [f"{town.origin}/news/2021/flood/"]
    assert town.pages_asked_for() == ["/news/2021/flood/"]
    hit = hit_for(data, "sandbags")
    assert (hit.title, trail(hit), hit.date) == ("Flood warning", ["Eastwick", "News"], "2021-05-30")
    assert "liability" not in hit.snippet and hit_for(data, "liability") is None
    assert Searcher.open(data).locate([f"{town.origin}/news/"])[0].children[0].title == "Flood warning"

    town.write(POST, "Rhubarb show", "Entries close soon.", day=9)
    assert refresh(town, data, POST).changes.replaced == [town.origin + POST, f"{town.origin}/news/"]
    hit = hit_for(data, "entries close")
    assert (hit.title, hit.date, hit.kind, hit_for(data, word(1000))) == ("Rhubarb show", "2021-05-09", "News", None)

    town.write(ROAD, word(1).title(), "Now a cycle path.", section="parks")
    [move] = refresh(town, data, ROAD).changes.moved
    assert (move.new_parent, trail(hit_for(data, "cycle path"))) == (f"{town.origin}/parks/", ["Eastwick", "Parks"])

    town.write(hidden := f"/parks/{word(2)}/", "Draft", "Unannounced closure.", head=NOINDEX)
    assert refresh(town, data, hidden).changes.hidden == [town.origin + hidden]
    assert hit_for(data, "unannounced") is hit_for(data, word(1002)) is None

    del town.posts[gone := f"/news/{word(3)}/"]
    report = refresh(town, data, gone)
    assert (report.changes.removed, report.outline.pages, hit_for(data, word(1003))) == ([town.origin + gone], 70, None)
    exported = {each.url: each for each in export(data)}
    assert town.origin + gone not in {*exported, *exported[f"{town.origin}/news/"].links}
    assert f"{town.origin}/news/" in exported[f"{town.origin}/news/2021/flood/"].links

    assert not refresh(town, data, POST).published
    index(town.url, data=data)
    index(town.url, data=tmp_path / "fresh")
    assert list(export(data)) == list(export(tmp_path / "fresh"))


def test_a_page_under_a_new_address_keeps_its_place_and_a_copy_is_only_an_alias(town, data):
    before = Workspace(data).hierarchy(town.origin[7:] + "/").nodes[f"{town.origin}/roads/"].children
    town.posts["/roads/renamed/"], town.routes[ROAD] = town.posts.pop(ROAD), redirect("/roads/renamed/")
    refresh(town, data, ROAD)
    canonical = f'<link rel=canonical href="{POST}">'
    town.routes["/news/print.html"] = town.posts[POST][2].replace("<nav>", f"{canonical}<nav>")
    assert refresh(town, data, "/news/print.html").changes.added == []
    tree = Workspace(data).hierarchy(town.origin[7:] + "/")
    assert [key.replace("renamed", word(1)) for key in tree.nodes[f"{town.origin}/roads/"].children] == list(before)
    places = Searcher.open(data).locate([town.origin + ROAD, f"{town.origin}/news/print.html"])
    assert [place.url for place in places] == [f"{town.origin}/roads/renamed/", town.origin + POST]

    town.write(POST, "Withdrawn", "Under review.", head=NOINDEX)
    town.routes["/news/print.html"] = town.posts[POST][2]
    refresh(town, data, POST)
    assert hit_for(data, word(1000)) is hit_for(data, "under review") is None


@pytest.mark.parametrize("title, head", [("", ""), ("Withdrawn", NOINDEX), ("Renamed", "")])
def test_a_title_that_has_gone_does_not_live_on_in_the_list_that_showed_it(town, data, title, head):
    town.write(POST, title, "Other words.", head=head) if title else town.posts.pop(POST)
    assert refresh(town, data, POST).notes == []
    assert "/news/" not in found(data, word(0)) and "/news/" in found(data, word(3))


def test_a_new_page_without_a_trail_goes_below_the_list_that_is_refreshed_with_it(serve, data):
    products = {name: [f"/{word(n)}" for n in range(at, 90, 3)] for at, name in enumerate(("/pots", "/pans", "/cups"))}
    pages = {path: page(path, *products.get(path, ())) for path in chain(products, *products.values())}
    site = serve({"/": page("Shop", *products), **pages})
    index(site.url, data=data)
    new = f"/{word(500)}"
    site.routes |= {new: page("Wok"), "/pans": page("/pans", new, *products["/pans"])}
    assert refresh_pages([site.origin + new, f"{site.origin}/pans"], data, Config()).changes.added
    assert Searcher.open(data).locate([site.origin + new])[0].ancestors[-1].url == f"{site.origin}/pans"


def test_a_site_that_gets_only_single_pages_is_written_whole_now_and_then(town, data, monkeypatch):
    monkeypatch.setattr("cala_core.search.indexing.difference._SMALL_SITE", 8)
    layers = []
    for paths in (list(town.posts)[:8], [ROAD]):
        for path in paths:
            town.write(path, town.posts[path][1], f"Edition {len(layers)}.", lastmod=f"202{1 + len(layers)}-01-01")
        index(data=data, changed=True)
        layers.append(len(list(data.glob("index/layer-*"))))
    assert layers == [1, 0]


def test_many_pages_that_go_or_fail_are_set_against_the_whole_site(serve, data):
    town = Newsroom(serve, pages=50)
    index(town.url, data=data)
    for path in list(town.posts)[:60]:
        town.lastmods[path] = "2021-01-01"
        del town.posts[path]
    assert index(data=data, changed=True)[0].removed == 60


def test_a_page_that_fails_or_shows_a_notice_keeps_its_copy(town, data):
    town.routes[POST] = Reply(status=500)
    with pytest.raises(CalaError, match="status 500"):
        refresh(town, data, POST)
    town.routes[POST] = "<title>Just a moment...</title><p>Checking your browser.</p>"
    with pytest.raises(CalaError, match="Cannot refresh"):
        refresh(town, data, POST)
    assert hit_for(data, word(1000)) and not RunLog(data).failures([town.origin[7:] + "/"])


def test_a_notice_at_every_address_is_taken_neither_for_the_home_page_nor_for_a_new_one(town, data):
    usual, town.site.fallback = town.site.fallback, page("Eastwick is resting")
    assert "outage" in refresh_pages([town.url], data, Config()).error
    town.site.fallback, town.routes["/gate"], town.routes["/robots.txt"] = redirect("/gate", 302), page("Gate"), ""
    assert "outage" in refresh_pages([f"{town.origin}/news/new/"], data, Config()).error
    town.site.fallback, town.routes["/"] = usual, framed("Westwick", "<p>Welcome.</p>")
    assert refresh_pages([town.url], data, Config()).changes.replaced == [town.url]


def test_the_owners_overrides_hold_for_changed_and_new_pages(town, data, monkeypatch):
    config = Config(
        {"hierarchy": {"titles": {POST: "Ours"}, "hidden": {"/parks/": "branch", "/news/embargo/": "page"}}}
    )
    index(town.url, data=data, config=config)
    town.write(POST, "Theirs", "Rewritten.")
    town.write("/parks/new/", "New park", "Secret garden.")
    town.write("/news/embargo/", "Embargo", "Secret garden.")
    for path in (POST, "/parks/new/", "/news/embargo/"):
        refresh(town, data, path, config=config)
    assert (hit_for(data, "rewritten").title, hit_for(data, "secret garden")) == ("Ours", None)
    monkeypatch.delattr("indexer.pipeline.sample.decode_hierarchy")  # they do not bear on this one
    town.write("/roads/new/", "New road", "Tarmac.")
    assert refresh(town, data, "/roads/new/", config=config).changes.added


def test_credentials_make_the_whole_site_private_before_the_page_shows(town, data):
    town.write(POST, "Minutes", "Confidential.")
    [report] = index(town.origin + POST, data=data, cookies={"session": "1"})
    assert report.private and all(info.private for info in Searcher.open(data).sites().values())


def test_after_a_kill_between_the_index_and_the_workspace_the_next_page_mends_both(town, data, monkeypatch):
    town.write("/news/first/", "First", "Aardvark.")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            "indexer.workspace.partial_store.save_amendments", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt)
        )
        refresh(town, data, "/news/first/")
    town.write(POST, "Second", "Badger.")
    index(town.origin + POST, data=data)
    [key] = (searcher := Searcher.open(data)).sites()
    assert searcher.hierarchy(key).nodes.keys() == Workspace(data).hierarchy(key).nodes.keys()
    assert hit_for(data, "badger")


def test_a_copied_workspace_keeps_its_layers_and_a_lost_one_is_noticed(town, data, tmp_path):
    town.write(POST, "Rhubarb show", "Entries close soon.")
    refresh(town, data, POST)
    for has_links in (True, False):
        assert hit_for(shutil.copytree(data, tmp_path / str(has_links), symlinks=has_links), "entries close")
    next(data.glob("index/layer-*/layer.msgpack")).write_bytes(b"")
    assert not EmbeddedBackend(data).holds(town.origin[7:] + "/")
    index(town.origin + POST, data=data)
    assert hit_for(data, "entries close")


def test_the_pages_of_a_further_host_are_refreshed_without_the_first_hosts_credentials(serve, data, monkeypatch):
    monkeypatch.setattr("indexer.pipeline.page_steps._SMALL_SITE", 0)
    university = University(serve)
    listed = {"source": university.home, "crawl": {"hosts": "*.uni.localhost", "cookies": {"session": "1"}}}
    index(data=data, config=(config := Config({"sites": [listed]})))
    physics, url = university.servers["physics"], university.url("physics/research/lasers")
    physics.routes["/research/lasers"] = page("Lasers", text="Coherent light.")
    with without_reading_the_whole_site():
        assert refresh_pages([url], data, config).changes.added == [url]
        assert hit_for(data, "coherent light").ancestors[-1].url.startswith(university.url("physics/"))
        del physics.routes["/research/lasers"]
        assert refresh_pages([url], data, config).changes.removed == [url]
    assert not any(entry.headers["Cookie"] for entry in physics.log)


def test_a_staging_sites_pages_are_named_by_their_public_addresses(serve, data):
    town = Newsroom(serve, pages=2)
    index(town.url, data=data, base_url="https://eastwick.test/")
    town.write("/news/flood/", "Flood", "Sandbags.")
    assert refresh_pages(["http://www.eastwick.test/news/flood/"], data, Config()).published
    town.write("/news/drought/", "Drought", "Standpipes.")
    index(data=data, changed=True)
    urls = [hit_for(data, words).url for words in ("sandbags", "standpipes")]
    assert urls == ["https://eastwick.test/news/flood/", "https://eastwick.test/news/drought/"]


def test_a_new_page_is_found_by_meaning(serve, data, semantic, monkeypatch):
    monkeypatch.setattr(passages, "_LEAST_ENGLISH", 0)  # or its made-up words would get it the multilingual model
    town = Newsroom(serve)
    index(town.url, data=data)
    town.write("/parks/pets/", "Animals", "Cats and small dogs are welcome on the lawns if they are on a lead.")
    report = refresh(town, data, "/parks/pets/")
    town.write("/parks/tiere/", "Tiere", "Der Hund ist auf der Wiese nicht ohne die Leine willkommen.")
    refresh(town, data, "/parks/tiere/")
    query = np.frombuffer(semantic.encode("can I bring my puppy"), "<f2").tolist()
    nearest = EmbeddedBackend(data).snapshot().nearest(report.site, query, 1)
    assert nearest == [stable_id(report.site, f"{town.origin}/parks/pets/")]
    embedded = EmbeddedBackend(data).snapshot().nearest(report.site, query, 1000)
    assert stable_id(report.site, f"{town.origin}/parks/tiere/") not in embedded  # the model is the English one


def test_changed_fetches_only_what_the_sitemap_or_the_feed_names(town, data):
    def changed():
        [report] = index(data=data, changed=True)
        return report, town.pages_asked_for()

    assert changed()[1] == []
    town.write(POST, "Rhubarb show", "Entries close soon.", lastmod="2020-01-02T10:00:00Z")
    town.write("/roads/new/", "New road", "Tarmac.")
    town.write(ROAD, "Unannounced", "Nobody was told.")
    town.write("/news/fed/", "In the feed", "Syndicated.")
    del town.lastmods["/news/fed/"], town.lastmods[f"/parks/{word(2)}/"]
    town.lastmods["/news/broken/"], town.routes["/news/broken/"] = "2020-01-01", Reply(status=500)
    item = f"<item><link>{town.origin}/news/fed/</link><pubDate>Mon, 03 May 2021 10:00:00 GMT</pubDate></item>"
    town.routes["/feed.xml"] = Reply(f"<rss><channel>{item}</channel></rss>", content_type="application/rss+xml")
    report, asked = changed()  # the home page is asked whether a new title is a notice
    assert asked == sorted(["/", POST, "/news/", "/roads/new/", "/news/fed/", "/news/broken/"])
    assert (len(report.changes.added), len(report.changes.replaced), report.removed) == (2, 2, 0)
    assert all(hit_for(data, words) for words in ("entries close", "tarmac", "syndicated", word(1001), word(1002)))

    del town.routes["/news/broken/"]
    assert [changed()[1] for _ in range(2)] == [["/", "/news/broken/"], []]
    town.routes["/sitemap.xml"] = Reply(status=500)
    with pytest.raises(CalaError, match=r"sitemap .* could not be read"):
        changed()
    with pytest.raises(CalaError, match="takes a whole site"):
        index(f"{town.origin}/news/", data=data, changed=True)


def test_a_second_edit_on_one_day_is_fetched_when_the_day_is_over(town, data, monkeypatch):
    def asked_for():
        index(data=data, changed=True)
        return POST in town.pages_asked_for()

    today = time.strftime("%Y-%m-%d", time.gmtime())
    town.write(POST, "Rhubarb show", "Entries close soon.", lastmod=today)
    assert asked_for()
    town.write(POST, "Rhubarb show", "Postponed.", lastmod=today)
    assert not asked_for()
    monkeypatch.setattr(sitemaps, "time", SimpleNamespace(time=lambda: time.time() + 2 * 86_400))
    assert [asked_for(), asked_for()] == [True, False]
    assert hit_for(data, "postponed")


def test_a_run_without_a_source_repeats_each_sites_options_but_knows_no_credentials(serve, data):
    town = Newsroom(serve, pages=2)
    index(town.url, data=data, exclude=["/parks/z"])
    town.write("/parks/zoo/", "Zoo", "Excluded.")
    for options in ({"changed": True}, {}):
        index(data=data, **options)
        assert hit_for(data, "excluded") is None
    index(town.url, data=data, auth="me:hunter2")
    assert b"hunter2" not in (data / "workspace.sqlite").read_bytes()
    with pytest.raises(CalaError, match="credentials are not kept"):
        index(data=data)
