from itertools import permutations

import pytest

from cala_core.urls import page_key, resolve
from tests.cala_core.tiny_sites import ORIGIN, html, links, path_of, site_of

HOME = {"/": html("Home", "Welcome")}


def folded(pages, redirects=None):
    site = site_of(HOME | pages, redirects)
    return {path_of(p.url): [*map(path_of, a)] for p, a in zip(site.pages[1:], site.aliases[1:], strict=True)}


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def forward(path):
    return html("Moved", "", f'<meta http-equiv="refresh" content="0; url={path}">')


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("http://www.a.example/caf%C3%A9/index.html?b=2&a=1&utm_source=x", "https://a.example:443/café?a=1&b=2", True),
        ("https://a.example/A", "https://a.example/a", False),
        ("https://a.example:8080/", "https://a.example/", False),
        ("https://a.example/caf%E9", "https://a.example/caf%E8", False),
        ("https://a.example/?q=%E9", "https://a.example/?q=%E8", False),
    ],
)
def test_url_identity(one, other, same):
    assert (page_key(one) == page_key(other)) is same


def test_resolving_drops_what_names_no_page():
    assert resolve("https://me:pw@a.example/x/y", "../b;jsessionid=1?gclid=2&p=3#top") == "https://a.example/b?p=3"
    assert resolve("https://a.example/", "mailto:me@a.example") is None


def test_a_tracked_address_is_an_alias():
    page = html("A", "Text", canonical("/a"))
    assert folded({"/a?utm_source=x": page, "/a": page}) == {"/a": ["/a?utm_source=x"]}


def test_loops_fold_alike_in_any_order():
    pages = {"/a": html("A", "Text", canonical("/bb")), "/bb": html("A", "Text", canonical("/a")), "/c": forward("/bb")}
    for order in permutations(pages.items()):
        assert folded(dict(order), {"/x": "/y", "/y": "/x"}) == {"/a": ["/bb", "/c"]}


def test_long_chains_end_at_their_page():
    pages = {f"/m{n}": forward(f"/m{n + 1}") for n in range(2000)} | {"/m2000": html("End", "Text")}
    site = site_of(HOME | pages, {f"/r{n}": f"/r{n + 1}" for n in range(2000)} | {"/r2000": "/m0"})
    assert (len(site.pages), site.number(f"{ORIGIN}/r0"), len(site.aliases[1])) == (2, 1, 4001)


@pytest.mark.parametrize("target", ["/", "/missing", "/story"])
def test_a_canonical_link_that_would_lose_text_is_not_believed(target):
    rest = html("Story", "It ends well. " * 20, canonical(target))
    assert folded({"/story": html("Story", "It begins badly."), "/story?page=2": rest}).keys() == {
        "/story",
        "/story?page=2",
    }


def test_copies_fold_within_an_edition_only():
    pages = dict.fromkeys(["/v1/a", "/v1/a?print", "/v2/a", "/v2/a?print"], html("A", "Text"))
    pages["/v0/a"] = html("A", "Text", canonical("/v2/a"))
    assert folded(pages) == {"/v0/a": [], "/v1/a": ["/v1/a?print"], "/v2/a": ["/v2/a?print"]}


def test_a_product_under_several_categories_is_one_page():
    def product(category, steel="carbon"):
        basket = f'<div class="sidebar">{len(category)} items</div>'
        about = f"<p>A blade of {steel} steel, ground by hand, in a handle of oiled oak. {'It stays sharp. ' * 4}</p>"
        return html("Oak knife", f'<p><a href="/{category}">{category}</a></p><h1>Oak knife</h1>{about}{basket}')

    pages = {"/": html("Shop", links("/knives/oak-bread-knife"))} | {f"/{n}": html(f"T{n}", str(n)) for n in range(20)}
    pages |= {f"/{category}/oak-bread-knife": product(category) for category in ("gifts", "knives", "sale")}
    site = site_of(pages | {"/new/oak-bread-knife": product("new", "stainless")})
    kept = [path_of(page.url) for page in site.pages if page.heading]
    assert kept == ["/knives/oak-bread-knife", "/new/oak-bread-knife"]


def test_of_two_linked_copies_the_one_with_a_readable_url_is_kept():
    pages = {"/": html("Home", links("/index7f.html", "/jobs/")), "/a": html("A", links("/index7f.html"))}
    site = site_of(pages | dict.fromkeys(("/index7f.html", "/jobs/"), html("Jobs", "Work with us.")))
    assert [path_of(page.url) for page in site.pages] == ["/", "/a", "/jobs/"]


def test_two_years_lists_with_one_introduction_stay_apart():
    def listing(year):
        entries = links(*(f"/{year}/the-minutes-of-meeting-number-{year}-{n}" for n in range(9)))
        return html("Minutes", f"<h1>Minutes</h1><p>{'We meet monthly. ' * 8}</p>{entries}")

    pages = {"/": html("Home", "Hello")} | {f"/{n}": html(f"T{n}", str(n)) for n in range(20)}
    site = site_of(pages | {f"/{year}/minutes-of-meetings": listing(year) for year in (2030, 2031)})
    assert sum(page.heading == "Minutes" for page in site.pages) == 2
