"""A crawl with `--hosts`."""

import threading
from contextlib import suppress

import pytest

from indexer.config import Config
from indexer.pipeline import IndexingFailed, index
from indexer.pipeline.jobs import plan
from indexer.workspace import Workspace
from indexer.workspace.export import export
from indexer.workspace.runs import RunLog
from tests.indexer.live_site import Reply, flat_site, page, pdf, redirect, word
from tests.indexer.university import PASSWORD, University

PATTERN = "*.uni.localhost"


@pytest.fixture
def university(serve):
    return University(serve)


def names(university, data):
    return {university.name(exported.url) for exported in export(data)}


def hosts(university, data):
    return {name.partition("/")[0] for name in names(university, data)}


def through_proxy(serve, pages):
    """Serves any host, so that no name is looked up."""
    proxy = serve(pages)
    return proxy, {"proxy": proxy.origin, "delay": 0}


def test_without_the_option_related_hosts_are_named_and_left_alone(university, data):
    [report] = index(university.home, data=data)
    assert hosts(university, data) == {"www"}
    assert [host for host, server in university.servers.items() if server.log] == ["www"]
    [note] = report.notes
    assert note.index("news.uni.localhost") < note.index("physics.uni.localhost")
    index(university.home, data=data, hosts=note.split("'")[1])
    assert hosts(university, data) == {"www", "physics", "history", "news", "files"}


def test_each_host_has_its_own_robots_txt_and_sitemap_and_only_the_first_gets_credentials(university, data):
    servers = university.servers
    servers["physics"].routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /research/p", content_type="text/plain")
    servers["history"].routes |= {"/sitemap.xml": university.url("history/unlinked"), "/unlinked": page("Unlinked")}
    secrets = {"auth": PASSWORD, "cookies": {"session": "1"}, "headers": {"X-Key": "1", "From": "me@example.org"}}
    index(university.home, data=data, hosts=[PATTERN], **secrets)
    assert {"history/unlinked", "physics/research/optics"} <= names(university, data)
    assert "/research/plasma" not in servers["physics"].requested()
    assert sorted(servers["files"].requested()) == ["/docs/a1.pdf", "/docs/b2.pdf", "/robots.txt"]
    for host, server in servers.items():
        sent = {name for entry in server.log for name in entry.headers} & {"Authorization", "Cookie", "X-Key", "From"}
        assert sent == ({"Authorization", "Cookie", "X-Key", "From"} if host == "www" else {"From"})


def test_a_host_that_keeps_the_crawl_waiting_holds_up_no_other(serve, data):
    done, was_done_first = threading.Event(), []
    chain = {f"/{number}": page(f"Step {number}", f"/{number + 1}") for number in range(5)}
    quick = serve({**chain, "/5": lambda _: done.set() or page("Last")})
    slow = serve({"/": lambda _: was_done_first.append(done.wait(20)) or page("Slow")})
    main = serve({"/": page("Home", slow.url, f"{quick.url}0")})
    [report] = index(main.url, data=data, hosts="127.0.0.1")
    assert was_done_first == [True]
    assert report.outline.pages == 8
    assert list(report.broken) == []  # nothing links to the quick host's missing home page


@pytest.mark.parametrize(
    ("host", "answer"),
    [("physics", Reply(status=503)), ("physics", Reply(status=404)), ("www", Reply(status=500)), ("files", None)],
)
def test_a_host_that_is_down_keeps_its_pages_and_what_they_lead_to_and_stops_no_other(university, data, host, answer):
    index(university.home, data=data, hosts=PATTERN)
    before, down, news = names(university, data), university.servers[host], university.servers["news"]
    down.routes, down.fallback = {}, lambda _: answer
    news.routes |= {"/": page("Gazette", "/s/1", "/s/2", "/s/3", "/s/4"), "/s/4": page("Fourth")}
    with pytest.raises(IndexingFailed, match=f"{university.at[host]} keeps its . pages as they were"):
        index(university.home, data=data)
    assert names(university, data) == before | {"news/s/4"}


def test_a_host_that_only_a_redirect_leads_to_stays_while_that_redirects_host_is_down(serve, data):
    lab = serve(flat_site(2))
    main = serve({"/": page("Home", "/lab"), "/lab": redirect(lab.url)})
    index(main.url, data=data, hosts=lab.origin)
    main.routes, main.fallback = {}, Reply(status=503)
    with pytest.raises(IndexingFailed, match="503"):
        index(main.url, data=data)
    assert len(list(export(data))) == 4


def urls(data):
    return {exported.url for exported in export(data)}


@pytest.mark.parametrize(
    ("answer", "has_files"), [(Reply(status=404), False), (page("Partners"), False), (redirect("/"), True)]
)
def test_what_only_a_failed_list_led_to_on_other_hosts_stays_while_the_list_is_linked(serve, data, answer, has_files):
    files = {f"/{number}.pdf": Reply(pdf(word(number)), content_type="application/pdf") for number in range(5)}
    other = serve(files if has_files else flat_site(1))
    links = [other.origin + path for path in (files if has_files else "/")]
    main = serve({**flat_site(6), "/p0": page("Zero", "/partners"), "/partners": page("Partners", *links)})
    index(main.url, data=data, hosts=other.origin)
    theirs = {other.origin + path for path in other.routes}
    main.routes["/partners"] = answer
    for _ in range(2):
        [report] = index(main.url, data=data)
        assert theirs <= urls(data)
        assert any("/partners no longer leads to its pages" in note for note in report.notes)
    main.routes["/robots.txt"] = Reply(status=500)
    with pytest.raises(IndexingFailed):
        index(main.url, data=data)
    assert theirs <= urls(data)
    main.routes |= {"/robots.txt": Reply(status=404), "/p0": page("Zero", "/p1", text=" ".join(map(word, range(200))))}
    index(main.url, data=data)
    assert theirs.isdisjoint(urls(data))


@pytest.mark.parametrize("failing", ["/sitemap.xml", "/robots.txt"])
def test_a_host_that_only_a_sitemap_led_to_stays_while_that_cannot_be_read(serve, data, failing):
    lab = serve(flat_site(1))
    main = serve({**flat_site(3), "/sitemap.xml": lab.url})
    index(main.url, data=data, hosts=lab.origin)
    main.routes[failing] = Reply(status=500)
    for _ in range(2):
        with suppress(IndexingFailed):
            index(main.url, data=data)
        assert {lab.url, f"{lab.url}p0"} <= urls(data)


@pytest.mark.parametrize("answer", [Reply(status=403), Reply(status=404), page("Welcome to the web server")])
def test_a_small_host_that_loses_its_home_page_and_all_behind_it_is_down_too(serve, data, answer):
    school = serve(flat_site(1))
    office = serve({**flat_site(2), "/p0": page("Schools", school.url)})
    main = serve({**flat_site(9), "/p0": page("Education", office.url)})
    index(main.url, data=data, hosts="127.0.0.1")
    before = urls(data)
    office.routes, office.fallback = {}, answer
    with pytest.raises(IndexingFailed, match="keeps its 3 pages as they were"):
        index(main.url, data=data)
    assert urls(data) == before


def test_the_host_that_has_most_pages_can_be_excluded(serve, data):
    old = serve(flat_site(9))
    main = serve({"/": page("Home", old.url)})
    index(main.url, data=data, hosts=old.origin)
    with pytest.raises(IndexingFailed, match="now shows 1 of the 11 pages"):
        index(main.url, data=data, include=["/nwes/"])
    index(main.url, data=data, exclude=[old.url])
    assert urls(data) == {main.url}


def test_a_hosts_address_refreshes_it_although_it_redirects_to_a_folder(serve, data):
    lab = serve({**flat_site(2, "/en/"), "/": redirect("/en/")})
    index(serve({"/": page("Home", lab.url)}).url, data=data, hosts=lab.origin)
    lab.routes |= flat_site(3, "/en/")
    [report] = index(lab.url, data=data)
    assert report.changes.added == [f"{lab.url}en/p2"]
    assert len(Workspace(data).sites()) == 1


def test_changed_reads_each_hosts_feed_and_is_one_run_that_fails_if_a_host_does(serve, data):
    head = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    blog, lab = serve({"/": page("Blog", head=head)}), serve(flat_site(3))
    lab.routes["/sitemap.xml"] = f"{lab.url}p0"
    main = serve({"/": page("Home", blog.url, lab.url)})
    [site] = (report.site for report in index(main.url, data=data, hosts="127.0.0.1"))
    feed = f"<rss><channel><item><link>{blog.url}new</link></item></channel></rss>"
    blog.routes |= {"/feed": Reply(feed, content_type="application/rss+xml"), "/new": page("New")}
    lab.routes["/robots.txt"] = Reply(status=500)
    with pytest.raises(IndexingFailed, match=lab.origin) as failure:
        index(main.url, data=data, changed=True)
    [report] = failure.value.reports
    assert report.changes.added == [f"{blog.url}new"]
    assert RunLog(data).failure(site)


def test_a_dead_link_to_a_host_that_was_never_indexed_is_only_listed(university, data):
    university.servers["history"].fallback = Reply(status=503)
    [report] = index(university.home, data=data, hosts=PATTERN)
    assert list(map(university.name, report.failed)) == ["history/"]


def test_hosts_are_remembered_until_others_are_given(university, data):
    index(university.home, data=data, hosts=PATTERN)
    [report] = index(university.home, data=data)
    assert (report.published, report.unchanged) == (False, 26)
    index(university.home, data=data, exclude=[university.url("news/")])
    assert hosts(university, data) == {"www", "physics", "history", "files"}
    index(university.home, data=data, hosts=university.at["history"])
    assert hosts(university, data) == {"www", "history"}
    index(university.home, data=data, hosts="")
    assert hosts(university, data) == {"www"}


def test_a_page_or_a_whole_further_host_is_refreshed_within_its_site(university, data):
    index(university.home, data=data, hosts=PATTERN)
    before, server = names(university, data), university.servers["physics"]
    server.routes |= {"/new": page("New"), "/people/": page("People", "/", "/people/ada"), "/people/ada": page("Ada")}
    index(university.url("physics/new"), data=data)
    assert names(university, data) == before | {"physics/new"}
    index(university.url("physics/"), data=data)
    assert names(university, data) == before | {"physics/new", "physics/people/ada"}
    assert len(Workspace(data).sites()) == 1


def test_a_further_host_has_the_settings_of_its_listed_site_but_not_the_credentials(university, data):
    crawl = {"hosts": [PATTERN], "exclude": ["/people/"], "headers": {"From": "me@example.org", "X-Key": "1"}}
    config = Config({"sites": [{"source": university.home, "crawl": crawl}]})
    [job] = plan([university.url("physics/")], config)
    assert (job.crawl.exclude, job.crawl.headers) == (("/people/",), {"From": "me@example.org"})
    assert job.listed == university.home


def test_a_host_that_was_indexed_alone_is_taken_in_unless_it_is_private(university, data):
    index(university.url("history/"), data=data)
    index(university.url("staff/"), data=data, auth=PASSWORD)
    university.servers["staff"].log.clear()
    index(university.home, data=data, hosts=PATTERN)
    assert {university.name(site.start): site.private for site in Workspace(data).sites()} == {
        "www/": False,
        "staff/": True,
    }
    assert not university.servers["staff"].log


def test_max_pages_counts_for_all_hosts_together(university, data):
    [report] = index(university.home, data=data, hosts=PATTERN, max_pages=12)
    assert 0 < report.outline.pages <= 12
    assert sum("--max-pages" in note for note in report.notes) == 1


def test_a_further_host_is_crawled_under_the_spelling_that_it_redirects_to(serve, data):
    lab = {f"http://www.lab.example.org{path}": body for path, body in flat_site(2).items()}
    pages = {"http://example.org/": page("Home", "http://lab.example.org/", "http://example.com/"), **lab}
    proxy, options = through_proxy(serve, pages | {"http://lab.example.org/": redirect("http://www.lab.example.org/")})
    index("http://example.org/", data=data, hosts="*.example.org", **options)
    assert {exported.url for exported in export(data)} == {"http://example.org/", *lab}
    assert not any("example.com" in path for path in proxy.requested())


def test_a_wildcard_does_not_lead_from_a_public_site_to_a_private_address(university, data, monkeypatch):
    monkeypatch.setattr("indexer.sources.http.fetcher.is_public", lambda url: url == university.home)
    [report] = index(university.home, data=data, hosts=[PATTERN, "news.uni.localhost"])
    assert hosts(university, data) == {"www", "news"}
    assert "not public" in report.failed[university.url("physics/")]
    assert not university.servers["physics"].log
