import random
from contextlib import suppress

import pytest

from cala_cli import example_site
from cala_core.extract import MAX_NESTING, ContentSelectors, PageRefused, extract

URL = "https://site.example/a/b"


def test_encodings():
    assert extract(URL, "<title>Мир</title>".encode("koi8-r"), "text/html; charset=koi8-r").title == "Мир"
    assert extract(URL, "<meta charset=shift_jis><title>日本</title>".encode("shift_jis")).title == "日本"


def test_base_robots_up_and_frames():
    page = extract(URL, b'<base href="/x/"><meta name=ROBOTS content=none><link rel=up href=u><iframe src=f></iframe>')
    assert (page.noindex, page.nofollow, page.relations) == (True, True, (("up", "https://site.example/x/u"),))
    assert [link.url for link in page.links()] == ["https://site.example/x/f"]


@pytest.mark.parametrize(
    "markup",
    [
        '<script type="application/ld+json">{"@type": "BreadcrumbList", "itemListElement": [{"item": "/a"}]}</script>',
        '<ol itemtype="https://schema.org/BreadcrumbList"><li itemtype="https://schema.org/ListItem"><a href="/a">A',
        '<ol typeof="BreadcrumbList"><li typeof="ListItem"><a href="/a">A',
    ],
)
def test_declared_trails(markup):
    assert extract(URL, markup.encode()).declared_trail == ("https://site.example/a",)


def test_selectors():
    body = b"<p>Out</p><main><p>In</p><p class=ad>Buy</p></main>"
    assert extract(URL, body, "", ContentSelectors(keep=("main",), ignore=(".ad", "aside"))).text == "In"


def test_deep_nesting_is_refused():
    with pytest.raises(PageRefused, match="nest"):
        extract(URL, b"<div>" * (MAX_NESTING + 9) + b"<a href=/>Home</a>")


def test_damaged_html_is_read_or_refused():
    draw, bodies = random.Random(1), list(example_site.pages().values())
    scraps = [b"<", b"\0", b"\xff", b"<li>", b"</ul>", b"<table><td>", b"<a href='//['>", b"&#x82;", b"<h1>", b"<dt>"]
    for _ in range(300):
        body = bytearray(draw.choice(bodies))
        for _ in range(20):
            at = draw.randrange(len(body))
            body[at : at + draw.randrange(30)] = draw.choice(scraps)
        with suppress(PageRefused):
            assert extract(URL, bytes(body)).url == URL
