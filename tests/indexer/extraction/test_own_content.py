"""What is found and what is quoted, from a folder to a hit."""

import pytest

from cala_core.search.query.request import SearchRequest
from indexer.config import Config
from indexer.pipeline import index
from indexer.searcher import Searcher
from tests.indexer.live_site import page


@pytest.fixture
def search(tmp_path, data):
    def indexed(query, pages, **tables):
        (folder := tmp_path / "out").mkdir()
        home = page("Home", text="".join(f'<a href="{name}">Link</a>' for name in pages))
        for name, body in {"index.html": home, **pages}.items():
            (folder / name).write_text(body, encoding="utf-8")
        index(folder, data=data, base_url="https://site.test", config=Config(tables))
        hits = Searcher.open(data).search(SearchRequest(query=query, correct=False)).hits
        return [(hit.title, hit.snippet) for hit in hits if hit.title != "Home"]

    return indexed


@pytest.mark.parametrize(
    "markup",
    [
        "<div data-pagefind-ignore>badger</div>",
        '<div data-swiftype-index="false">badger</div>',
        '<span class="x robots-nocontent">badger</span>',
        "<!--googleoff: index--><div>badger</div><!--googleon: index-->",
        "<!-- noindex -->badger<!-- /noindex -->",
        "<div hidden>badger</div>",
        '<i class="material-icons">badger</i>',
        "<div data-pagefind-body>Otters swim.</div>badger",
        '<div data-pagefind-body>Otters swim.</div><img src="a.jpg" alt="badger">',
        '<div data-pagefind-ignore><img src="a.jpg" alt="badger"><ruby>穴<rt>badger</rt></ruby></div>',
        '<div itemscope itemtype="https://schema.org/Course"><p hidden itemprop="courseCode">badger</p></div>',
        '<div><!--googleoff: all-->badger<img src="a.jpg" alt="badger"></div><div>badger<!--googleon: all--></div>',
    ],
)
def test_what_is_marked_or_hidden_is_no_text(search, markup):
    [(_, snippet)] = search("otters -badger", {"a.html": page("A", text=f"{markup}<p>Otters swim.</p>")})
    assert snippet == "Otters swim."


@pytest.mark.parametrize(
    "markup",
    [
        '<button aria-controls="a">Why?</button><hr><div id="a" hidden>Badgers dig.</div>',
        '<div hidden="until-found">Badgers dig.</div>',
        "<details><summary>Why?</summary>Badgers dig.</details>",
    ],
)
def test_a_closed_accordion_is_text(search, markup):
    assert search("badgers", {"a.html": page("A", text=markup)}) == [("A", "Badgers dig.")]


@pytest.mark.parametrize(
    ("name", "head", "markup"),
    [
        ("a.html", "", "<div data-nosnippet>badger</div>"),
        ("a.html", "", "<form><label>badger</label></form>"),
        ("a.html", "", '<img src="a.jpg" alt="A badger">'),
        ("a.html", '<meta name="keywords" content="badger, sett">', ""),
        ("a.html", '<script type="application/ld+json">{"@type": "Course", "courseCode": "badger"}</script>', ""),
        ("a.html", "", "<span data-nosnippet><ruby>穴<rt>bad</rt>熊<rt>ger</rt></ruby></span>"),
        ("the-badger.html", "", ""),
    ],
)
def test_words_beside_the_text_are_found_last_and_never_quoted(search, name, head, markup):
    pages = {name: page("A", text=f"Otters swim.</p>{markup}<p>", head=head)}
    pages["b.html"] = page("B", text="Owls hoot at night. " * 30 + "A badger digs.")
    assert search("badger", pages) == [("B", "A badger digs."), ("A", "Otters swim.")]


SENTENCE = "Otters swim in the river below the mill, and fish there at dusk and at dawn all year."


@pytest.mark.parametrize(
    "body",
    [
        f"<p>Animals > Otters</p><h1>Otters</h1><p>Otters</p><p>£3</p><p>{SENTENCE}</p><p>4 reviews</p><p>Size</p>",
        f"<h2>Otters in the news</h2><h1>Otters</h1><ul><li>About otters<li>Maps</ul><p>{SENTENCE}</p>",
        f'<h1>Otters</h1><p>{SENTENCE}</p><p>1 <a href="?p=2">2</a> <a href="?p=3">3</a> <a href="?p=2">Next.</a></p>',
    ],
)
def test_a_snippet_is_a_sentence_and_no_title_label_or_pager(search, body):
    assert search("otters", {"a.html": f"<title>Otters</title>{body}"}) == [("Otters", SENTENCE)]


def test_a_match_in_a_sentence_is_quoted_rather_than_one_in_a_label(search):
    body = f"<h1>Animals</h1><p>River tour</p><p>Map</p><p>{SENTENCE}</p><p>Share</p>"
    assert search("river", {"a.html": body}) == [("Animals", SENTENCE)]


def test_a_page_may_refuse_snippets(search):
    assert search("otters", {"a.html": page("A", text="Otters", head='<meta name=robots content="nosnippet">')}) == [
        ("A", "")
    ]


def test_a_feed_that_was_saved_as_html_is_no_result(search):
    assert search("otters", {"feed.html": '<?xml version="1.0"?><rss><title>Otters</title></rss>'}) == []


def test_the_owner_can_name_the_site(search, data):
    search("home", {}, content={"site_name": "Hill College"})
    assert [site.title for site in Searcher.open(data).sites().values()] == ["Hill College"]


def test_a_page_that_says_only_its_title_has_no_snippet(search):
    assert search("otters", {"a.html": "<title>Otters</title><h1>Otters</h1>"}) == [("Otters", "")]
