import pytest

from cala_cli import example_site
from cala_core.errors import CalaError
from cala_core.extract.selectors import ContentSelectors
from tests.cala_core.tiny_sites import html, links, name, own_lines, site_of


@pytest.mark.parametrize("size", [2, 3, 5, 20, 200])
@pytest.mark.parametrize("tag", ["nav", "div"])
def test_menus_headers_and_footers_stay_out(size, tag):
    paths = ["/", *(f"/page{n}" for n in range(1, size))]
    top = f'<div class="top">Call us today</div><{tag} class="menu">{links(*paths[:5])}</{tag}>'
    pages = {p: html(name(p), f"{top}<h1>{name(p)}</h1><p>About {p}.</p><div>© Acme</div>") for p in paths}
    assert own_lines(pages) == {p: [name(p), f"About {p}."] for p in paths}


def test_the_example_sites_trails_stay_out():
    lines = own_lines({path: body.decode() for path, body in example_site.pages().items()})
    assert [line for page in lines.values() for line in page if "›" in line] == []


def test_bylines_and_cells_that_many_pages_share_are_kept():
    def own(n):
        return [f"Item {n}", f"By {['Ann', 'Bo', 'Cy'][n % 3]}", f"Size {n}", ["Wool", "Silk"][n % 2]]

    body = "<h1>{}</h1><p>{}</p><table><tr><td>{}</td><td>{}</td></tr></table><p>© Acme</p>"
    pages = {f"/{n}": html(f"Item {n}", body.format(*own(n))) for n in range(60)}
    assert own_lines(pages) == {f"/{n}": own(n) for n in range(60)}


def test_short_lists_of_links_are_kept():
    pages = {f"/{n}": html(f"T{n}", f"<h1>T{n}</h1>{links(f'/form{n}', f'/guide{n}')}") for n in range(10)}
    assert own_lines(pages)["/3"] == ["T3", "Form3", "Guide3"]


def test_each_language_loses_its_own_name_and_footer():
    pages = {
        f"/{code}/p{n}": html(f"T{code}{n} | Acme {code}", f"<p>Text {code}{n}</p><p>Footer {code}</p>")
        for code in ("en", "de", "fr", "es", "it", "nl", "pl", "sv")
        for n in range(5)
    }
    assert own_lines(pages)["/sv/p1"] == ["Text sv1"]
    assert site_of(pages).titles[-1] == "Tsv4"


@pytest.mark.parametrize(
    "titles",
    [
        {"Acme": "Acme", "About | Acme": "About"},
        {"Acme: Home": "Home", "Acme: Jobs": "Jobs", "Acme: &lt;Tag&gt; &amp; co": "<Tag> & co"},
        {title: title for title in ("Home", "Jobs", "Install (Linux)", "Remove (Linux)", "Install (Mac)")},
        {title: title for title in ("Fair (May 1 - 3)", "Show (June 2 - 3)")},
    ],
)
def test_titles_lose_the_sites_name_and_nothing_else(titles):
    assert site_of({f"/{n}": html(title, "Text") for n, title in enumerate(titles)}).titles == list(titles.values())


def test_pages_without_titles_are_named_by_heading_or_address():
    pages = {"/": "<h1>Start</h1>", "/a": "<h2>Fees</h2>", "/maps/index.html": "Text"}
    assert site_of(pages).titles == ["Start", "Fees", "maps"]


@pytest.mark.parametrize("selector", ["p >", "", "svg|a", "p::text"])
def test_an_unusable_selector_is_named(selector):
    with pytest.raises(CalaError, match="cannot be used") as refusal:
        ContentSelectors(ignore=("main", selector))
    assert f'"{selector}"' in str(refusal.value)
