"""Menus as popular front-end frameworks write them, and layouts that only look like menus."""

from itertools import pairwise

import pytest

from cala_core.mining import mine
from cala_core.mining.inference.forest import MAX_DEPTH
from tests.cala_core.tiny_sites import html, links, name, path_of, site_of

SECTIONS = {"/fruit": ["/apple", "/pear", "/plum"], "/tools": ["/saw"], "/pets": ["/cat", "/dog"], "/about": []}
TREE = {"/": list(SECTIONS)} | {top: pages for top, pages in SECTIONS.items() if pages}
PATHS = ["/", *(page for pages in TREE.values() for page in pages)]


def a(path, classes="", label=None):
    return f'<a class="{classes}" href="{path}">{label or name(path)}</a>'


def each(item):
    return "".join(item(top, pages) for top, pages in SECTIONS.items())


def navbar(_):
    def item(top, pages):
        dropdown = f'<div class="dropdown-menu">{"".join(a(page, "dropdown-item") for page in pages)}</div>'
        return f'<li class="nav-item">{a(top, "nav-link")}{dropdown}</li>'

    return (
        f'<nav class="navbar">{a("/", "brand", "Shop")}<button aria-label="Toggle navigation"><i></i></button>'
        f'<div class="collapse"><ul class="navbar-nav">{each(item)}</ul></div></nav>'
    )


def mega_menu(_):
    def item(top, pages):
        columns = "".join(f'<div class="column">{links(*some)}</div>' for some in (pages[:2], pages[2:]) if some)
        return f'<li>{a(top)}<button>Open</button><div class="panel"><div class="row">{columns}</div></div></li>'

    return f"<header>{a('/', 'logo')}<ul>{each(item)}</ul></header>"


def sections_of_divs(_):
    def item(top, pages):
        leaves = "".join(f'<div class="entry"><div class="label">{a(page, "link")}</div></div>' for page in pages)
        return f'<section class="entry"><div class="label">{a(top, "link")}</div><div>{leaves}</div></section>'

    return f"<header>{a('/', 'logo')}</header><aside>{each(item)}</aside>"


def level_classes(_):
    def item(top, pages):
        return f'<li class="level-1">{a(top)}</li>' + "".join(f'<li class="level-2">{a(page)}</li>' for page in pages)

    return f"<ul>{each(item)}</ul>"


def bar_and_sidebar(path):
    pages = next((pages for top, pages in SECTIONS.items() if path in (top, *pages)), [])
    return f'<div class="bar">{links("/", *SECTIONS)}</div><div class="side">{links(*pages)}</div>'


def footer_columns(_):
    columns = each(lambda top, pages: f'<div class="column"><h4>{a(top)}</h4>{links(*pages)}</div>')
    return (
        f'<div class="bar">{links(*SECTIONS)}</div><footer>{columns}<div class="legal">{links("/", "/")}</div></footer>'
    )


def mined(navigation, paths=PATHS, **options):
    pages = {path: html(name(path), f"{navigation(path)}<h1>{name(path)}</h1><p>About {path}.</p>") for path in paths}
    return mine(site_of(pages), **options).tree


def children_by_parent(tree):
    nodes = (node for node in tree.nodes.values() if node.children)
    return {path_of(node.key): [path_of(child) for child in node.children] for node in nodes}


@pytest.mark.parametrize(
    "navigation", [navbar, mega_menu, sections_of_divs, level_classes, bar_and_sidebar, footer_columns]
)
def test_the_tree_and_the_main_menu_come_back_with_no_toggle_or_logo_in_them(navigation):
    tree = mined(navigation)
    assert children_by_parent(tree) == TREE
    assert [path_of(node.key) for _, node in tree.walk() if node.main_menu] == list(SECTIONS)


def test_a_local_menu_alone_joins_its_section():
    assert children_by_parent(mined(bar_and_sidebar, witnesses={"local menu"})) == {
        top: pages for top, pages in SECTIONS.items() if len(pages) > 1
    }


def test_a_footer_alone_puts_its_pages_below_the_home_page():
    assert children_by_parent(mined(bar_and_sidebar, witnesses={"site-wide link"})) == {"/": list(SECTIONS)}


def test_folders_alone_place_pages_and_skip_a_folder_without_a_page():
    tree = mined(lambda _: "", ["/", "/a/", "/a/b/", "/a/b/c", "/a/gap/d"], witnesses={"folder"})
    assert children_by_parent(tree) == {"/": ["/a/"], "/a/": ["/a/b/", "/a/gap/d"], "/a/b/": ["/a/b/c"]}


def test_a_page_between_two_siblings_of_a_chain_is_one_of_them():
    order = ["/", "/fruit", "/apple", "/quince", "/pear", "/plum", "/pets", "/cat", "/dog"]

    def navigation(path):
        place = order.index(path)
        steps = [f'<link rel="next" href="{page}">' for page in order[place + 1 : place + 2]]
        steps += [a(page, label="Next") for page in order[place + 1 : place + 2]]
        return "".join(steps) + navbar(path)

    tree = mined(navigation, order, witnesses={"main menu", "client menu", "sequence"})
    assert children_by_parent(tree)["/fruit"] == ["/apple", "/quince", "/pear", "/plum"]


def test_a_folder_s_index_page_stands_for_the_heading_above_it():
    paths = ["/", "/arts/", "/arts/music", "/arts/drama", "/news", "/jobs"]
    menu = f"<ul><li><span>Humanities</span>{links(*paths[1:4])}</li><li>{a('/news')}</li><li>{a('/jobs')}</li></ul>"
    assert children_by_parent(mined(lambda _: menu, paths))["/arts/"] == ["/arts/music", "/arts/drama"]


def test_a_bare_home_trail_on_products_does_not_take_them_from_their_category():
    products = [f"/product-{letter}" for letter in "abcdefgh"]

    def navigation(path):
        above = [top for top, pages in SECTIONS.items() if path in pages]
        trail = f'<ol class="breadcrumb">{"".join(f"<li>{a(p)}</li>" for p in ["/", *above])}<li>{name(path)}</li></ol>'
        return navbar(path) + trail + f"<main>{links(*products) if path == '/saw' else ''}</main>"

    assert children_by_parent(mined(navigation, PATHS + products))["/saw"] == products


def test_pages_that_each_link_only_the_next_do_not_nest_without_end():
    paths = ["/", *(f"/step-{'x' * count}" for count in range(1, 100))]
    following = dict(pairwise(paths))
    tree = mined(lambda path: a(following[path]) if path in following else "", paths)
    assert max(depth for depth, _ in tree.walk()) <= MAX_DEPTH


def test_the_neighbours_in_a_flat_book_s_sidebar_are_no_menu():
    paths = ["/", "/ant", "/bee", "/cow", "/doe", "/elk", "/fox", "/gnu"]

    def navigation(path):
        place = paths.index(path)
        near = "".join(f"<p>{a(page)}</p>" for page in paths[max(0, place - 1) : place + 2])
        return f'<main>{links(*paths[1:]) if path == "/" else ""}</main><div class="side">{near}</div>'

    assert children_by_parent(mined(navigation, paths)) == {"/": paths[1:]}
