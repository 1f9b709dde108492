"""Answers that are odd, byte for byte, and must leave the next one on their connection whole."""

import gzip
import time

import pytest

from indexer.sources.http.fetcher import Fetcher
from indexer.sources.settings import CrawlSettings

OK = b"HTTP/1.1 200 OK\r\n"
ZIPPED = gzip.compress(b"page")


@pytest.fixture
def answer(serve):
    """What the fetcher makes of `pieces`, which are sent a moment apart."""

    def fetch(*pieces):
        def odd(request):
            for piece in pieces:
                request.wfile.write(piece)
                time.sleep(0.02)
            request.handle_one_request()

        site = serve({"/odd": odd, "/next": "next"})
        with Fetcher(site.url, CrawlSettings(timeout=5)) as fetcher:
            response, following = (fetcher.get(site.origin + path) for path in ("/odd", "/next"))
            assert (following.body, fetcher.requests) == (b"next", 3)
        return response

    return fetch


def sized(headers, body=b"page"):
    return OK + headers + b"Content-Length: %d\r\n\r\n" % len(body) + body


@pytest.mark.parametrize("status", [b"100 Continue", b"102 Processing", b"103 Early Hints\r\nLink: </a.css>"])
def test_interim_answers_are_passed_over(answer, status):
    interim = b"HTTP/1.1 " + status + b"\r\n\r\n"
    response = answer(interim, interim, sized(b""))
    assert (response.status, response.body, response.headers.get("Link")) == (200, b"page", None)


@pytest.mark.parametrize("rest", [(), (b"0\r\n\r\n",)])
@pytest.mark.parametrize("header", [b"Transfer-Encoding: chunked", b"Transfer-Encoding: chunked "])
def test_a_304_has_no_body_even_if_it_says_that_its_page_is_chunked(answer, header, rest):
    response = answer(b"HTTP/1.1 304 Not Modified\r\n" + header + b"\r\n\r\n", *rest)
    assert (response.status, response.body) == (304, b"")


@pytest.mark.parametrize("spelling", [b" %b", b"%b \t", b"\r\n  %b"])
def test_white_space_around_a_headers_value_means_nothing(answer, spelling):
    def header(name, value):
        return name + b":" + spelling % value + b"\r\n"

    assert answer(sized(header(b"Content-Encoding", b"gzip"), ZIPPED)).body == b"page"
    assert answer(OK + header(b"Transfer-Encoding", b"chunked") + b"\r\n4\r\npage\r\n0\r\n\r\n").body == b"page"
    response = answer(sized(header(b"Content-Type", b"application/pdf") + header(b"ETag", '"voilà'.encode())))
    assert (response.content_type, response.headers["ETag"].encode("latin-1")) == ("application/pdf", '"voilà'.encode())


def test_of_two_content_types_the_last_counts_and_of_robots_tags_all(answer):
    types = b"Content-Type: text/html\r\nContent-Type: text/html; charset=koi8-r\r\n"
    response = answer(sized(types + b"X-Robots-Tag: noindex \r\nX-Robots-Tag: nofollow\r\n"))
    assert response.content_type == "text/html; charset=koi8-r"
    assert (response.directives.noindex, response.directives.nofollow) == (True, True)
