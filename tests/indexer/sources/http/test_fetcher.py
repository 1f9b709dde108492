import gzip
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise

import pytest

from cala_core.errors import CalaError
from cala_core.extract.directives import Directives, read_headers
from indexer.sources.http.fetcher import Fetcher, FetchError, Refused
from indexer.sources.http.pace import Pace
from indexer.sources.http.robots import Robots
from indexer.sources.limits import MAX_BYTES
from indexer.sources.settings import CrawlSettings
from tests.indexer.live_site import Reply, redirect


def get(site, path="/", **settings):
    with Fetcher(site.url, CrawlSettings(**settings)) as fetcher:
        return fetcher.get(site.origin + path)


def in_turn(*replies):
    waiting = list(replies)
    return lambda request: waiting.pop(0)


def test_it_asks_for_the_rules_first_and_says_who_it_is(serve):
    site = serve({"/": redirect("/b"), "/b": "here"})
    with Fetcher(site.url) as fetcher:
        response = fetcher.get(site.url)
    assert (response.url, response.body) == (site.origin + "/b", b"here")
    assert site.requested() == ["/robots.txt", "/", "/b"]
    assert fetcher.requests == 3
    assert all(entry.headers["User-Agent"].startswith("cala/") for entry in site.log)


def test_a_form_is_posted_with_the_sites_cookie(serve):
    site = serve({"/": Reply(headers={"Set-Cookie": "csrf=1"}), "/find": "hits"})
    with Fetcher(site.url) as fetcher:
        fetcher.get(site.url)
        assert fetcher.request(site.origin + "/find", [("q", "é t")]).body == b"hits"
    post = site.log[-1]
    assert (post.method, post.body, post.headers["Cookie"]) == ("POST", b"q=%C3%A9+t", "csrf=1")


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("\ufeffUser-agent: *\nDisallow: /*.pdf$", "/a.pdf", False),
        ("User-agent: *\nDisallow: /*.pdf$", "/a.pdf.html", True),
        ("User-agent: *\nDisallow: /\n\nUser-agent: CALA\nDisallow: /x", "/a", True),
        ("User-agent: scala\nDisallow: /", "/a", True),
        ("User-agent: *\nDisallow: /a\nAllow: /a/b", "/a/b/c", True),
        ("User-agent: *\nDisallow: /a\nAllow: /a", "/a", True),
        ("User-agent: cala\nDisallow: /a\n\nUser-agent: cala\nDisallow: /b", "/b", False),
        ("User-agent: *\rDisallow: /é", "/%C3%A9", False),
    ],
)
def test_rules_are_read_as_the_rfc_has_them(rules, path, allowed):
    assert Robots(rules.encode()).allows("http://site.test" + path) is allowed


@pytest.mark.parametrize("status", [401, 403, 404, 410])
def test_robots_txt_that_is_unavailable_allows_everything(serve, status):
    site = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", status), "/": "home"})
    assert get(site).body == b"home"


@pytest.mark.parametrize("status", [429, 500, 503])
def test_robots_txt_that_is_unreachable_allows_nothing(serve, status):
    site = serve({"/robots.txt": Reply(status=status), "/": "home"})
    with pytest.raises(FetchError, match=f"robots.txt answers {status}"):
        get(site)
    assert set(site.requested()) == {"/robots.txt"}


def test_robots_txt_is_followed_through_redirects_but_not_to_another_private_host(serve):
    site = serve({"/robots.txt": redirect("/rules"), "/rules": "User-agent: *\nDisallow: /a", "/": redirect("/a")})
    with pytest.raises(Refused, match=r"robots\.txt"):
        get(site)
    other = serve({})
    site.routes["/robots.txt"] = redirect(other.origin + "/robots.txt")
    assert get(site, "/a").status == 404
    assert not other.log


@pytest.mark.parametrize(
    ("headers", "tags"),
    [
        (["NoIndex, nofollow"], ("noindex", "nofollow")),
        (["none"], ("noindex", "nofollow")),
        (["googlebot: noindex, nofollow"], ()),
        (["googlebot: noindex", "nofollow"], ("nofollow",)),
        (["otherbot: nofollow, cala: noindex"], ("noindex",)),
        (["max-image-preview: none, noindex"], ("noindex",)),
    ],
)
def test_robots_headers_count_when_they_are_for_us(headers, tags):
    directives = read_headers("http://site.test/", [("X-Robots-Tag", header) for header in headers])
    assert directives == Directives(noindex="noindex" in tags, nofollow="nofollow" in tags)


@pytest.mark.parametrize("when", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_is_waited_out(serve, when):
    site = serve({"/": in_turn(lambda _: Reply(status=429, headers={"Retry-After": when()}), "home")})
    assert get(site).body == b"home"
    assert site.log[-1].time - site.log[-2].time >= 0.9


def test_a_server_that_asks_for_a_long_rest_gets_no_more_requests(serve):
    site = serve({"/": Reply(status=503, headers={"Retry-After": "86400"}), "/a": "a"})
    with Fetcher(site.url) as fetcher:
        for path in ("/", "/a"):
            with pytest.raises(FetchError, match="left alone for 86400 seconds"):
                fetcher.get(site.origin + path)
    assert site.requested() == ["/robots.txt", "/"]


def test_a_broken_connection_and_a_cut_body_are_tried_again(serve):
    def cut(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf")

    assert get(serve({"/": in_turn(None, cut, "whole")})).body == b"whole"
    with pytest.raises(FetchError, match="connection broken"):
        get(serve({"/": cut}))


def test_connections_are_few_and_fewer_once_the_server_is_busy(serve):
    open_now, most, lock, has_company = [], [], threading.Lock(), threading.Event()

    def counted(request):
        with lock:
            open_now.append(1)
            most.append(len(open_now))
            if len(open_now) > 1:
                has_company.set()
        assert has_company.wait(30)
        time.sleep(0.02)  # time for too many to come
        open_now.pop()
        return "page"

    site = serve({"/busy": Reply(status=503), "/robots.txt": ""}, counted)
    with Fetcher(site.url) as fetcher, ThreadPoolExecutor(12) as threads:
        list(threads.map(fetcher.get, [site.url] * 24))
        assert 1 < max(most) <= 4
        assert fetcher.get(site.origin + "/busy").status == 503
        most.clear()
        list(threads.map(fetcher.get, [site.url] * 8))
        assert max(most) == 1


def test_the_pace_eases_when_answers_slow_down_and_recovers():
    pace, seen = Pace(4, 0), []
    for seconds in (0.05, 1.0, 0.05):
        for _ in range(100):
            pace.answered(seconds)
        seen.append(pace.connections)
    assert seen == [4, 1, 4]


def test_the_delay_holds_between_requests(serve):
    site = serve({}, "page")
    with Fetcher(site.url, CrawlSettings(delay=0.1)) as fetcher:
        started = time.monotonic()
        for _ in range(3):
            fetcher.get(site.url)
    assert site.log[-1].time - started >= 0.3
    assert all(earlier.time < later.time for earlier, later in pairwise(site.log))


@pytest.mark.parametrize("beginning", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_an_answer_that_drips_runs_out_of_time(serve, beginning):
    def drip(request):
        request.wfile.write(beginning)
        for _ in range(400):
            request.wfile.write(b"x")
            time.sleep(0.02)

    site = serve({"/": drip})
    with Fetcher(site.url, CrawlSettings(timeout=0.5)) as fetcher, pytest.raises(FetchError, match="timed out"):
        fetcher.get(site.url)


def test_size_is_limited_after_decompression(serve):
    site = serve(
        {
            "/bomb": Reply(gzip.compress(bytes(MAX_BYTES + 1), 1), headers={"Content-Encoding": "gzip"}),
            "/declared": Reply("x", headers={"Content-Length": str(2**40)}),
            "/fine": Reply(gzip.compress(b"fine"), headers={"Content-Encoding": "gzip"}),
        }
    )
    for path in ("/bomb", "/declared"):
        with pytest.raises(Refused, match="larger than 50 MB"):
            get(site, path)
    assert get(site, "/fine").body == b"fine"


def test_a_host_that_does_not_answer_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with Fetcher(url) as fetcher, pytest.raises(FetchError, match=f"^Cannot fetch {url}: connection refused.$"):
            fetcher.get(url)


def test_credentials_and_session_cookies_stay_on_their_origin(serve):
    other = serve({}, "other")
    site = serve({"/": Reply(status=302, headers={"Location": "/b", "Set-Cookie": "s=2"}), "/b": redirect(other.url)})
    get(site, headers={"X-Key": "k"}, cookies={"s": "1", "t": "1"}, auth="me:pw")
    headers = site.log[-1].headers
    assert (headers["X-Key"], headers["Cookie"], headers["Authorization"]) == ("k", "s=2; t=1", "Basic bWU6cHc=")
    assert other.requested() == ["/robots.txt", "/"]
    assert not any(entry.headers[name] for entry in other.log for name in ("X-Key", "Cookie", "Authorization"))


def test_a_header_cannot_carry_another_and_is_not_quoted(serve):
    with pytest.raises(CalaError, match="HTTP does not allow") as raised:
        get(serve({}), headers={"X-Key": "secret\r\nX-Other: 1"})
    assert "secret" not in str(raised.value)
