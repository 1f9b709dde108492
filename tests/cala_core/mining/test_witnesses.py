import pytest

from cala_core.mining import mine
from tests.cala_core.tiny_sites import ORIGIN, html, links, name, path_of, site_of

SECTIONS = {
    "/fruit": ["/apple", "/pear", "/plum"],
    "/tools": ["/saw", "/drill", "/file"],
    "/pets": ["/cat", "/dog", "/fish"],
}
PARENTS = dict.fromkeys(SECTIONS, "/") | {page: top for top, pages in SECTIONS.items() for page in pages}


def above(path):
    return [*above(PARENTS[path]), PARENTS[path]] if path in PARENTS else []


def link(path):
    return f'<a href="{path}">{name(path)}</a>'


def menu(is_open, active=()):
    items = (
        f'<li class="{"active" * (top in active)}">{link(top)}{links(*pages) if is_open(top) else ""}</li>'
        for top, pages in SECTIONS.items()
    )
    return f'<ul class="menu">{"".join(items)}</ul>'


def listing(path):
    return links(*[page for page, parent in PARENTS.items() if parent == path])


def mined(navigation, **options):
    pages = {p: html(name(p), f"{navigation(p)}<h1>{name(p)}</h1><p>About {p}.</p>") for p in ("/", *PARENTS)}
    return mine(site_of(pages), **options).tree


NAVIGATION = {
    "trail": lambda path: f"<div class=t>{' › '.join([*map(link, above(path)), name(path)])}</div>{listing(path)}",
    "declared": lambda path: f'<link rel="up" href="{PARENTS[path]}">' if path in PARENTS else "",
    "client menu": lambda path: menu(lambda top: True),
    "server menu": lambda path: links(
        *(page for top, pages in SECTIONS.items() for page in [top, *pages * (top in (path, *above(path)))])
    ),
    "active item": lambda path: menu(lambda top: False, (path, *above(path))) + listing(path),
    "nested list": lambda path: menu(lambda top: True) if path == "/" else "",
    "list page": listing,
    "up link": lambda path: (
        f"<p class=up>Up: {link(PARENTS[path])}</p>{listing(path)}" if path in PARENTS else listing(path)
    ),
}


@pytest.mark.parametrize("witness", NAVIGATION)
def test_a_witness_alone_places_the_second_level(witness):
    tree = mined(NAVIGATION[witness], witnesses={witness})
    for section, pages in SECTIONS.items():
        found = [tree.find(ORIGIN + page) for page in pages]
        assert [(path_of(node.parent), node.witnesses) for node in found] == [(section, (witness,))] * len(pages)


def test_the_main_menu_alone_places_the_first_level():
    tree = mined(NAVIGATION["client menu"], witnesses={"main menu"})
    assert [path_of(node.key) for node in tree.children(tree.roots()[0]) if node.main_menu] == list(SECTIONS)


def test_links_alone_place_what_only_the_home_page_links_to():
    node = mined(listing, witnesses={"link"}).find(f"{ORIGIN}/fruit")
    assert (path_of(node.parent), node.witnesses) == ("/", ("link",))


def test_a_label_without_a_page_is_in_the_path_but_no_link():
    examples = f"<li><span>Examples</span>{links('/e/a', '/e/b')}</li>"
    bar = f"<ul><li>{link('/guide')}</li>{examples}<li>{link('/faq')}</li></ul>"
    tree = mine(site_of({p: html(name(p), bar + p) for p in ("/", "/guide", "/e/a", "/e/b", "/faq")})).tree
    path = tree.ancestors(tree.find(f"{ORIGIN}/e/a"))
    assert [(node.title, path_of(node.url)) for node in path] == [("Home", "/"), ("Examples", None)]


def test_later_pages_of_a_list_share_its_place():
    pages = {p: html(name(p), p) for p in ("/ant", "/bee", "/cow", "/doe")} | {
        "/": html("Home", link("/news")),
        "/news": html("News", links("/ant", "/bee") + '<p><a href="/news?p=2">2</a></p>'),
        "/news?p=2": html("News, page 2", links("/cow", "/doe") + '<p><a href="/news">1</a></p>'),
    }
    tree = mine(site_of(pages)).tree
    assert path_of(tree.find(f"{ORIGIN}/news?p=2").continues) == "/news"
    assert [*map(path_of, tree.find(f"{ORIGIN}/news").children)] == ["/ant", "/bee", "/cow", "/doe"]


@pytest.mark.parametrize("roots", [("/en/", "/de/"), ("/v1/", "/v2/"), ("/physics/", "/library/")])
def test_each_part_with_a_main_menu_has_its_own_tree(roots):
    pages, leaves = {"/": html("Home", links(*roots))}, ("start", "guide", "help", "changelog")
    for root in roots:
        paths = [root, *(root + leaf for leaf in leaves)]
        pages |= {p: html(name(p), f"{links(*paths)}<h1>{name(p)}</h1>") for p in paths}
    tree = mine(site_of(pages)).tree
    for root in roots:
        below = tree.children(tree.find(ORIGIN + root))
        assert [(path_of(node.url), path_of(node.subsite)) for node in below] == [
            (root + leaf, root) for leaf in leaves
        ]


def test_a_site_of_one_page():
    assert [node.title for _, node in mine(site_of({"/": html("Alone", "Text")})).tree.walk()] == ["Alone"]
