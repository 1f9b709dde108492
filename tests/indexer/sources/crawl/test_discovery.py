"""The ways in which a site names its pages: sitemaps, feeds, translations, and links that need care."""

import gzip
import socket

import pytest

from indexer.pipeline import index
from indexer.sources.http.robots import Robots
from tests.indexer.live_site import Reply, found, page, paths, redirect


def urlset(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>"


@pytest.mark.parametrize(
    "listing",
    [
        "<rss><channel><link>{0}/no</link><item><link>{0}/a</link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom">'
        '<entry><link rel="edit" href="/no"/><link href="/a"/></entry></feed>',
        '<urlset xmlns:x="x"><url><loc>{0}/</loc><x:link rel="alternate" hreflang="de" href="{0}/a"/></url></urlset>',
    ],
    ids=["rss", "atom", "hreflang"],
)
def test_a_sitemap_may_be_a_feed_or_name_translations(serve, data, listing):
    site = serve({"/": page("Home"), "/a": page("A"), "/no": page("No"), "/robots.txt": "Sitemap: /list"})
    site.routes["/list"] = listing.format(site.origin)
    [report] = index(site.url, data=data)
    assert (paths(data), report.failed) == (["/", "/a"], {})


@pytest.mark.parametrize(
    ("reply", "reason", "counts_if_guessed", "pages"),
    [
        (Reply(status=403), "status 403", False, ["/"]),
        (Reply(status=404), "status 404", False, ["/"]),
        (page("Database error"), "not a sitemap", False, ["/"]),
        (redirect("/"), "not a sitemap", False, ["/"]),
        ("", "empty answer", False, ["/"]),
        (Reply(status=500), "status 500", True, ["/"]),
        (urlset("/a", "/abc")[:-23], "XML cut short or damaged", True, ["/", "/a"]),
        (Reply(gzip.compress(urlset("/a").encode())[:-9]), "gzip body cut short", True, ["/", "/a"]),
    ],
)
@pytest.mark.parametrize("is_named", [True, False])
def test_a_sitemap_that_fails_is_reported(serve, data, reply, reason, counts_if_guessed, pages, is_named):
    site = serve({"/": page("Home"), "/a": page("A"), "/sitemap.xml": reply})
    site.routes["/robots.txt"] = "Sitemap: /sitemap.xml" * is_named
    [report] = index(site.url, data=data)
    assert report.failed == ({site.origin + "/sitemap.xml": reason} if is_named or counts_if_guessed else {})
    assert (paths(data), report.broken) == (pages, {})


@pytest.fixture
def cdn(serve, monkeypatch):
    """A loopback server named `cdn.test`. Its address passes for a public one while `is_public()` says so."""
    server, look_up = serve({}), socket.getaddrinfo
    server.origin, server.is_public = f"http://cdn.test:{server.server_port}", lambda: True
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **more: look_up("127.0.0.1", *rest, **more))
    monkeypatch.setattr("indexer.sources.http.hosts._is_global", lambda address: server.is_public(), raising=False)
    monkeypatch.setenv("no_proxy", "*")
    return server


@pytest.mark.parametrize("by_redirect", [False, True])
def test_a_sitemap_on_a_public_host_is_read_without_credentials_for_pages_in_scope(serve, cdn, data, by_redirect):
    site = serve({"/docs/": page("Home"), "/docs/a": page("A"), "/map": redirect(cdn.origin + "/map")})
    site.routes["/robots.txt"] = f"Sitemap: {(site if by_redirect else cdn).origin}/map"
    cdn.routes["/map"] = urlset(cdn.origin + "/docs/b", site.origin + "/other", site.origin + "/docs/a")
    index(site.origin + "/docs/", data=data, auth="me:pw", cookies={"id": "1"}, headers={"X-Key": "2"})
    assert paths(data) == ["/docs/", "/docs/a"]
    assert (cdn.requested(), "/other" in site.requested()) == (["/robots.txt", "/map"], False)
    assert not {"Authorization", "Cookie", "X-Key"} & {name for entry in cdn.log for name in entry.headers}


@pytest.mark.parametrize("public_look_ups", [0, 1], ids=["private", "rebound"])
def test_a_sitemap_at_a_private_address_is_not_asked_for(serve, cdn, data, public_look_ups):
    answers = iter([True] * public_look_ups)
    cdn.is_public = lambda: next(answers, False)
    site = serve({"/": page("Home"), "/robots.txt": f"Sitemap: {cdn.origin}/map"})
    [report] = index(site.url, data=data)
    assert (cdn.log, report.failed) == ([], {cdn.origin + "/map": "it is on another host that is not public"})


def test_another_host_that_asks_for_a_long_pause_does_not_stop_the_crawl(serve, cdn, data):
    cdn.routes["/map"] = Reply(status=429, headers={"Retry-After": "3600"})
    site = serve({"/": page("Home", "/a"), "/a": page("A"), "/robots.txt": f"Sitemap: {cdn.origin}/map"})
    [report] = index(site.url, data=data)
    assert (paths(data), list(report.failed)) == (["/", "/a"], [cdn.origin + "/map"])


def test_pages_that_only_a_head_or_a_header_names_are_found(serve, data):
    head = '<link rel="alternate" hreflang="de" href="/de"><link rel="alternate" href="/feed"><link rel=next href=/2>'
    home = Reply(page("Home", "/moved", head=head), headers={"Link": '</fr>; rel="alternate"; hreflang="fr"'})
    site = serve({path: page(path) for path in ("/de", "/fr", "/2", "/feed", "/new")})
    site.routes |= {"/": home, "/moved": Reply(headers={"Refresh": "0;url=/new"})}
    [report] = index(site.url, data=data)
    assert (paths(data), report.failed) == (["/", "/2", "/de", "/fr", "/new"], {})


@pytest.mark.parametrize("path", ["/", "/a"])
@pytest.mark.parametrize("detour", ["", "?check=1"])
def test_a_page_that_sets_a_cookie_and_redirects_to_itself_is_read(serve, data, path, detour):
    def checked(request):
        if "seen=1" in request.headers.get("Cookie", ""):
            return page("Otter", "/a", "/b", "/loop")
        return Reply(status=302, headers={"Location": path + detour, "Set-Cookie": "seen=1"})

    site = serve({"/": page("Home", "/a", "/b", "/loop"), "/a": page("A"), "/b": page("B")})
    site.routes |= {path: checked, f"{path}?check=1": redirect(path, 302)}
    site.routes["/loop"] = Reply(status=302, headers={"Location": "/loop", "Set-Cookie": "again=1"})
    [report] = index(site.url, data=data, connections=1)
    assert (found(data, "otter"), report.failed) == ([path], {site.origin + "/loop": "redirect loop"})
    assert [entry.headers["Cookie"] for entry in site.log if entry.path == "/b"] == ["seen=1" if path == "/" else None]


@pytest.mark.parametrize(
    ("charset", "href", "sent"),
    [
        ("windows-1252", "/ü?t=ü#ü", "/%C3%BC?t=%FC"),
        ("windows-1252", "?t=&#1078;", "/?t=%26%231078%3B"),
        ("shift_jis", "a?t=本", "/a?t=%96%7B"),
        ("utf-16", "/a?t=ü", "/a?t=%C3%BC"),
    ],
)
def test_a_query_is_sent_in_the_encoding_of_its_page(serve, data, charset, href, sent):
    home = Reply(page("Home", href).encode(charset), content_type=f"text/html; charset={charset}")
    index(serve({"/": home, sent: page("Otter")}).url, data=data)
    assert found(data, "otter") == [sent]


def test_a_redirect_keeps_bytes_that_are_not_utf_8(serve, data):
    index(serve({"/": page("Home", "/a"), "/a": redirect("/a?t=ü"), "/a?t=%FC": page("Otter")}).url, data=data)
    assert found(data, "otter") == ["/a?t=%FC"]


@pytest.mark.parametrize(
    ("agent", "is_us"),
    [("CA", False), ("c*", False), ("*bot", False), ("cala-news", False), ("Cala/0.1", True), ("* # all", True)],
)
def test_a_group_in_robots_txt_is_ours_only_under_our_whole_name(agent, is_us):
    robots = Robots(f"User-agent: {agent}\nDisallow: /\nCrawl-delay: 9".encode())
    assert (robots.allows("http://site.test/a"), robots.crawl_delay) == ((False, 9) if is_us else (True, 0))
