from itertools import pairwise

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


def order_below(parent, bodies):
    tree = mine(site_of({path: html(name(path), f"<h1>{name(path)}</h1>{body}") for path, body in bodies.items()})).tree
    return [path_of(child.url) for child in tree.child_pages(tree.nodes[ORIGIN + parent])]


def test_what_a_sibling_calls_related_does_not_break_into_the_parent_s_list():
    listed, unlisted = ["/tea/mint", "/tea/green", "/tea/black"], ["/tea/white", "/tea/oolong"]
    bodies = {"/": links("/tea"), "/tea": links(*listed)}
    for page in (*listed, *unlisted):
        bodies[page] = f'<p class="trail"><a href="/">Home</a> › <a href="/tea">Tea</a> › {name(page)}</p>'
        bodies[page] += links("/tea/mint", *unlisted)
    assert order_below("/tea", bodies) == listed + unlisted


def test_a_chain_through_the_whole_site_gives_way_to_the_parent_s_list():
    chain = [f"/{section}/{letter}" for letter in "abcd" for section in ("tea", "cake")]
    teas = ["/tea/d", "/tea/a", "/tea/c", "/tea/b"]
    bodies = {"/": links("/tea", "/cake"), "/tea": links(*teas), "/cake": links(*chain[1::2])}
    bodies |= dict.fromkeys(chain, "")
    for page, following in pairwise(chain):
        bodies[page] += f'<div class="on"><a rel="next" href="{following}">Next</a></div>'
        bodies[following] += f'<p class="back"><a rel="prev" href="{page}">Previous</a></p>'
    assert order_below("/tea", bodies) == teas


def test_cards_with_numbered_ids_are_one_list():
    teas = ["/tea/mint", "/tea/green", "/tea/white", "/tea/black"]
    cards = "".join(
        f'<div id="c{number}"><p><a href="{path}">{name(path)}</a> <a href="/">Home</a></p></div>'
        for number, path in enumerate(teas, 785)
    )
    prose = '<p class="note">Try <a href="/tea/green">green</a> or <a href="/tea/mint">mint</a> first.</p>'
    bodies = dict.fromkeys(teas, f"<div>{cards}</div>") | {"/": links("/tea"), "/tea": f"<div>{cards}</div>{prose}"}
    assert order_below("/tea", bodies) == teas


def test_a_list_s_unnumbered_pages_are_read_as_next_leads_through_them():
    turns = ["/news", "/news/4", "/news/3", "/news/2", "/news/1"]
    items = [[f"/news/{letter}{number}" for number in "123"] for letter in "edcba"]
    pages = {item: html(name(item), item) for some in items for item in some} | {"/": html("Home", links("/news"))}
    for number, path in enumerate(turns):
        steps = {"First": turns[0], "Back": turns[number - 1]} if number else {}
        steps |= {"Next": turns[number + 1], "Last": turns[-1]} if path != turns[-1] else {}
        pager = " ".join(f'<a href="{target}">{label}</a>' for label, target in steps.items())
        pages[path] = html("News", f'{links(*items[number])}<p class="pager">{pager}</p>')
    tree = mine(site_of(pages)).tree
    assert [*map(path_of, tree.find(f"{ORIGIN}/news").children)] == [item for some in items for item in some]


def test_a_drop_down_whose_head_links_to_the_home_page_keeps_its_place():
    entries = [f'<li><a href="{path}">{name(path)}</a></li>' for path in ("/", *SECTIONS)]
    entries.insert(2, f'<li><a href="/">Services</a>{links("/parks", "/bins")}</li>')
    bodies = dict.fromkeys(("/", *SECTIONS, "/bins", "/parks"), f"<nav><ul>{''.join(entries)}</ul></nav>")
    bodies["/"] += f"<footer>{links('/bins', '/parks', *sorted(SECTIONS), '/legal')}</footer>"
    assert order_below("/", bodies | {"/legal": ""})[:5] == ["/travel", "/parks", "/bins", "/tickets", "/help"]
