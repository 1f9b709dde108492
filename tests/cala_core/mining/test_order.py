from cala_core.mining import mine
from tests.cala_core.tiny_sites import ORIGIN, html, links, name, path_of, site_of

SECTIONS = ["/travel", "/tickets", "/help"]
IN_MENU = ["/travel/train", "/travel/bus", "/travel/ferry"]
LISTED = ["/travel/bike", "/travel/bus", "/travel/ferry", "/travel/taxi", "/travel/train"]


def children_of(parent):
    entries = (
        f'<li><a href="{path}">{name(path)}</a>{links(*IN_MENU) * (path == "/travel")}</li>' for path in SECTIONS
    )
    menu = f'<nav><ul><li><a href="/">Home</a></li>{"".join(entries)}</ul></nav>'
    own = {"/": '<p>Read the <a href="/notice">Notice</a> first.</p>', "/travel": links(*LISTED)}
    paths = ["/", *SECTIONS, *LISTED, "/notice"]
    pages = {path: html(name(path), f"<div>{own.get(path, '')}</div>{menu}<h1>{name(path)}</h1>") for path in paths}
    tree = mine(site_of(pages)).tree
    return [path_of(child.url) for child in tree.child_pages(tree.nodes[ORIGIN + parent])]


def test_the_entries_of_a_submenu_come_before_the_rest_of_a_longer_list():
    assert children_of("/travel") == [*IN_MENU, "/travel/bike", "/travel/taxi"]


def test_the_main_menu_comes_first_below_the_home_page():
    assert children_of("/") == [*SECTIONS, "/notice"]


def test_a_heading_that_opens_the_main_menu_keeps_its_place():
    entries = "".join(f'<li><a href="{path}">{name(path)}</a></li>' for path in SECTIONS)
    menu = f"<nav><ul><li><span>Services</span>{links('/bins', '/parks')}</li>{entries}</ul></nav>"
    pages = {path: html(name(path), f"{menu}<h1>{name(path)}</h1>") for path in ("/", *SECTIONS, "/bins", "/parks")}
    tree = mine(site_of(pages)).tree
    assert [child.name for child in tree.children(tree.nodes[tree.home])] == ["Services", *map(name, SECTIONS)]
