import random
from contextlib import suppress

import pytest

from cala_cli import example_site
from cala_core.extract.anchors import Resolver
from cala_core.extract.html import extract
from cala_core.extract.limits import MAX_NESTING, PageRefused
from cala_core.extract.parsing import without_highlighting
from cala_core.extract.selectors import ContentSelectors
from cala_core.model.page import Page
from cala_core.urls import resolve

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


HIGHLIGHTED = (
    b'<pre><span class="gp">&gt;&gt;&gt; </span><span class="n">a</span> <span class="o">&amp;</span>'
    b'<span class="hljs-title">copy</span><span class="token punctuation">()</span></pre>'
)


def test_highlighted_code_loses_its_spans_and_no_text():
    assert without_highlighting(HIGHLIGHTED) == b"<pre>&gt;&gt;&gt; a &amp;copy()</pre>"
    assert extract(URL, HIGHLIGHTED).text == ">>> a &copy()"


def test_a_selector_still_finds_a_token():
    assert extract(URL, HIGHLIGHTED, "", ContentSelectors(ignore=(".gp",))).text == "a &copy()"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (b'<pre>a <<span class="n">b</span><span class="p">;</span></pre>', "a <b;"),
        (b'<pre><span class="o">&</span><span class="n">copy</span></pre>', "&copy"),
        (b'<pre>&<span class="n">copy</span></pre>', "&copy"),
        (b'<pre>a&no<span class="n">t</span><span class="p">;</span></pre>', "a&not;"),
    ],
)
def test_unwrapped_tokens_form_no_tag_or_entity(markup, text):
    assert extract(URL, markup).text == text


@pytest.mark.parametrize("name", ["on", "h2", "pre"])
def test_a_span_in_a_menu_is_no_token(name):
    menu = (
        f'<div><a href="/">Home</a> <span class="{name}">Here</span><span class="s">|</span> <a href="/c">Contact</a>'
    )
    [block] = extract(URL, f"<pre>Logo</pre>{menu}</div><pre>".encode()).blocks
    assert [link.label for link in block.links] == ["Home", "Here", "Contact"]


def test_links_lead_where_they_do_in_a_browser_whatever_was_read_before():
    rng = random.Random(1)
    steps = ["../", "../", "../", "./", "a/", "b", "/", "\\", "?x=/../", ":", "%2e%2e/", " ", "c:d", "@"]
    for _ in range(3000):
        url = "https://site.example/" + "".join(rng.choices(["a/", "b/", "/", "c?d/e"], k=rng.randrange(4)))
        href = "".join(rng.choices(steps, k=rng.randrange(1, 5)))
        assert Resolver(Page(url), "")(href) == resolve(url, href), (url, href)


def test_campaign_tags_are_noted_in_text_and_in_a_long_menu_on_every_page():
    menu = "".join(f'<li><a href="/{n}{"?utm_source=menu" * (n == 7)}">Item {n}</a>' for n in range(99))
    body = f'<ul>{menu}</ul><p>See <a href="/x?mtm_campaign=a#top">this</a>.</p>'.encode()
    for url in (URL, f"{URL}/c"):
        assert extract(url, body).tagged == (
            "https://site.example/7?utm_source=menu",
            "https://site.example/x?mtm_campaign=a",
        )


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
