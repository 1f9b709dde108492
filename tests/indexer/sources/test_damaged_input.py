"""Seeded damage to what sites send. Each reader gives a result or a reason; none raises."""

import gzip
import os
import random
import re

import psutil
import pytest

from cala_core.extract.selectors import ContentSelectors
from indexer.extraction.messages import Task
from indexer.extraction.packing import unpack_page
from indexer.extraction.pool import ExtractionPool
from indexer.sources.crawl.sitemaps import read_sitemap
from indexer.sources.http.robots import Robots
from indexer.sources.scope import Filter
from tests.indexer.live_site import page, pdf

URL = "https://site.test/"
ALL = ContentSelectors()
SPLINTERS = [b"\0", b"\xff\xfe", b"<", b"&#xD800;", b"&", b'"', b"<!--", b"<![CDATA[", b"%", b"*", b"\r", b"http://["]
HTML = page(
    "Home",
    "/a?x=1",
    "../b#c",
    "//site.test:80/",
    text='<nav><ol><li class="active"><a href="/">Home</a> › <a href="x" rel="up">X</a></ol></nav><dl><dt id=t>T</dl>',
    head='<base href="/d/"><meta charset="utf-8"><meta http-equiv="refresh" content="5;url=/r"><link rel=canonical '
    'href=/c><script type="application/ld+json">{"@type": "BreadcrumbList", "itemListElement": [{"position": 1, '
    '"item": {"@id": "/"}}]}</script>',
).encode()


def damaged(whole, count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        body = whole
        for _ in range(rng.randint(1, 5)):
            at, other = rng.randrange(len(body) + 1), rng.randrange(len(body) + 1)
            piece = rng.choice([rng.choice(SPLINTERS), rng.randbytes(3), body[other : other + 40], b""])
            body = body[:at] + piece + body[at + rng.choice([0, 1, 9, 60]) :]
        yield body


@pytest.fixture(scope="module")
def pool():
    with ExtractionPool() as pool:
        yield pool


def read(pool, tasks):
    return [extraction for _, extraction in pool.map((None, task, len(task.body)) for task in tasks)]


def test_damaged_html_is_still_a_page_with_web_links(pool):
    extractions = read(pool, (Task(URL, "text/html", ALL, body) for body in damaged(HTML, 600, seed=1)))
    assert {extraction.refusal for extraction in extractions} == {""}
    pages = [unpack_page(extraction.page, extraction.shared) for extraction in extractions]
    assert all(link.url.startswith(("http://", "https://")) for page in pages for link in page.links())


def test_a_damaged_pdf_is_read_or_refused(pool):
    extractions = read(
        pool, (Task(URL, "application/pdf", ALL, body) for body in damaged(pdf("Words", "T"), 100, seed=2))
    )
    assert {extraction.refusal for extraction in extractions} == {"", "damaged or locked PDF"}


def test_a_worker_that_dies_is_replaced_and_no_page_is_lost(pool):
    tasks = [Task(URL + name, "text/html", ALL, HTML) for name in "ab"]
    before = read(pool, tasks)
    workers = [child for child in psutil.Process().children() if "indexer.extraction.worker" in child.cmdline()]
    assert workers
    for worker in workers:
        worker.kill()
    assert read(pool, tasks) == before


def test_a_page_that_takes_for_ever_is_refused_and_its_neighbours_are_read(tmp_path):
    os.mkfifo(tmp_path / "endless")
    tasks = [Task(URL, "text/html", ALL, path=bytes(tmp_path / "endless")), Task(URL, "text/html", ALL, HTML)]
    with ExtractionPool(seconds=0.7) as pool:
        assert [extraction.refusal for extraction in read(pool, tasks)] == ["too slow or too large to read", ""]


def test_damage_after_a_rule_leaves_the_rule_standing():
    tail = b"Allow: /a*b$\nCrawl-delay: 1.5\nSitemap: https://site.test/s.xml\nUser-agent: x\nRequest-rate: 1/5s\n"
    for body in damaged(tail, 1000, seed=3):
        robots = Robots(b"User-agent: *\nDisallow: /private/\n" + body)
        assert not robots.allows(URL + "private/page")
        assert robots.crawl_delay >= 0


def test_a_damaged_sitemap_gives_what_came_before_the_damage():
    head = f"<urlset><url><loc>{URL}first</loc></url>".encode()
    tail = f"<url><loc>{URL}a?x=1&amp;y=2</loc><lastmod>2026</lastmod></url></urlset>".encode()
    for body in damaged(tail, 500, seed=4):
        assert read_sitemap(URL, head + body).pages[0] == URL + "first"
    for body in [*damaged(gzip.compress(head + tail, mtime=0), 200, seed=5), *damaged(head + tail, 500, seed=6), b""]:
        assert all(url.startswith("http") for url in read_sitemap(URL, body).pages)


def test_a_sitemap_cannot_read_files(tmp_path):
    (tmp_path / "secret").write_text("sesame")
    doctype = f'<!DOCTYPE u [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert read_sitemap(URL, f"{doctype}<urlset><url><loc>{URL}&x;</loc></url></urlset>".encode()).pages == [URL]


def test_patterns_match_as_the_regular_expression_that_they_stand_for():
    rng = random.Random(7)
    for _ in range(3000):
        pattern = rng.choice(["/", "a"]) + "".join(rng.choices("ab/*", k=rng.randrange(5))) + rng.choice(["", "$"])
        path = "/" + "".join(rng.choices("ab/", k=rng.randrange(6)))
        expected = (re.match if pattern[0] == "/" else re.search)(pattern.replace("*", ".*"), path)
        assert Filter([pattern], []).admits("https://site.test" + path) is bool(expected), (pattern, path)
