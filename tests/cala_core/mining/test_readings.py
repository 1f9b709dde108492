"""Templates whose first reading is the wrong one, and the owner's corrections."""

import gc

import pytest

from cala_core.extract.html import extract
from cala_core.extract.selectors import ContentSelectors
from cala_core.mining import mine
from cala_core.mining.navigation import Navigation
from cala_core.mining.page_traits import PageTraits
from cala_core.site import assemble
from tests.cala_core.tiny_sites import ORIGIN, html, links, name, path_of

WORDS = "ash beech cedar elm fir hazel larch maple oak pine rowan spruce teak walnut willow yew".split()  # noqa: SIM905
LISTS = {"/news": [f"/{word}-felled" for word in WORDS[:8]], "/shop": [f"/{word}-plank" for word in WORDS[8:]]}
ITEMS = {item: section for section, items in LISTS.items() for item in items}
TOP = [*LISTS, "/about", "/visit"]


def a(path, label=None):
    return f'<a href="{path}">{label or name(path)}</a>'


def trail(*steps):
    return f'<div class="breadcrumb">{" › ".join(steps)}</div>'


def teasers(paths):
    return "".join(f'<div class="teaser"><h3>{a(path)}</h3><p>On {path}.</p></div>' for path in paths)


def mined(above=lambda path: "", below=lambda path: "", more=(), **selectors):
    """A main menu and two lists. `above` and `below` add to each page, around its content."""
    pages = []
    for path in ("/", *TOP, *ITEMS, *more):
        content = f"<main><h1>{name(path)}</h1><p>About {path}.</p>{teasers(LISTS.get(path, ()))}{below(path)}</main>"
        source = html(name(path), f"<header>{a('/', 'Home')}{above(path)}<nav>{links(*TOP)}</nav></header>{content}")
        pages.append(extract(ORIGIN + path, source.encode(), "text/html", ContentSelectors(**selectors)))
    return mine(assemble(pages, {}, f"{ORIGIN}/")).tree


def parents(tree, paths=ITEMS):
    return {path: path_of(tree.find(ORIGIN + path).parent) for path in paths}


def main_menu(tree):
    return [path_of(node.key) for _, node in tree.walk() if node.main_menu]


def reading(tree, path):
    return tree.find(ORIGIN + path).reading


@pytest.mark.parametrize(
    ("ending", "last_steps"),
    [(" › News 2024/25", ["News 2024/25"]), (" › “News”", ["“News”"]), (" | 3 May", []), (" › One › Two", [])],
)
def test_only_one_step_after_a_trails_own_separator_is_its_last(ending, last_steps):
    source = html("Ash", f"<div>{a('/', 'Home')} › {a('/about')}{ending}</div>")
    [block] = extract(f"{ORIGIN}/ash", source.encode(), "text/html").blocks
    assert [link.label for link in block.links] == ["Home", "About", *last_steps]


@pytest.mark.parametrize(
    "markup",
    [
        "<div class=breadcrumb>{} › {} › <span>News</span></div>",
        "<div class=breadcrumb>{} › {} › News</div>",
        "<div class=breadcrumb>{} &gt;&gt; {} &gt;&gt; News</div>",
        "<div class=breadcrumb>{} | {} | News</div>",
        "<div class=breadcrumb>{} <span>/</span> {} <span>/</span> News</div>",
        "<div class=breadcrumb>{} <i class=arrow></i> {} <i class=arrow></i> News</div>",
        "<div class=breadcrumb><span>{}</span> › <span>{}</span> › News</div>",
        "<p class=breadcrumb>{} › {} › <span>News</span></p>",
    ],
)
def test_a_trail_may_end_at_the_section(markup):
    def above(path):
        return markup.format(a("/", "Home"), a("/about")) if ITEMS.get(path) == "/news" else ""

    tree = mined(above)
    assert parents(tree) == ITEMS
    assert "trail" in tree.find(f"{ORIGIN}/ash-felled").witnesses


def test_an_empty_detail_view_is_no_parent():
    def above(path):
        return trail(a("/", "Home"), a("/news"), a("/detail")) if ITEMS.get(path) == "/news" else ""

    assert parents(mined(above, more=["/detail"])) == ITEMS


def test_a_stock_trail_loses_to_the_lists():
    assert parents(mined(lambda path: trail(a("/", "Home"), name(path)))) == ITEMS


def test_a_trail_whose_first_link_is_dead_starts_at_the_home_page():
    def above(path):
        return f'<p class="x"><a href="#">Home</a> » {a(ITEMS[path])} » {name(path)}</p>' if path in ITEMS else ""

    assert [*map(path_of, mined(above).find(f"{ORIGIN}/oak-plank").breadcrumb)] == ["/", "/shop"]


@pytest.mark.parametrize("everything", ["/all", "/everything", "/"])
def test_a_list_of_everything_loses_to_the_specific_ones(everything):
    def below(path):
        return teasers(ITEMS) if path == everything else ""

    more = {everything} - {"/"}
    assert parents(mined(lambda _: "".join(map(a, more)), below, more)) == ITEMS


def test_an_author_s_archive_is_no_parent():
    authors = {item: f"/author/{'ada' if number % 2 else 'ben'}" for number, item in enumerate(ITEMS)}

    def below(path):
        own = [item for item, author in authors.items() if author == path]
        return f"<p>By {a(authors[path])}</p>" if path in authors else teasers(own)

    assert parents(mined(below=below, more=set(authors.values()))) == ITEMS


def test_a_utility_bar_that_comes_first_is_not_the_main_menu():
    tools = ["/login", "/account", "/basket", "/help", "/contact"]
    assert main_menu(mined(lambda _: f'<div class="bar">{links(*tools)}</div>', more=tools)) == TOP


def test_a_column_of_a_mega_menu_stands_below_its_heading():
    def column(top, pages):
        head = f'<div class="head">{a(top)} {a(top, "View all")}</div>'
        return f'<div class="column">{head}<div class="sub"><span>{name(top)}</span>{links(*pages)}</div></div>'

    columns = {"/tea": ["/green", "/black"], "/coffee": ["/beans", "/ground"]}
    panel = "".join(column(top, pages) for top, pages in columns.items())
    menu = f'<ul class="mega"><li>{a("/drinks")}<div class="panel">{panel}</div></li><li>{a("/gifts")}</li></ul>'
    wanted = {page: top for top, pages in columns.items() for page in pages}
    assert parents(mined(lambda _: menu, more=["/drinks", "/gifts", *columns, *wanted]), wanted) == wanted


def test_an_edge_names_its_reading():
    tree = mined()
    assert reading(tree, "/news") == "the main menu (nav ul)"
    assert reading(tree, "/oak-plank") == "a page's list of its children (h3 a)"


def test_the_owner_can_name_the_trail():
    def above(path):
        return f'<div aria-label="here"><b>{a("/visit")}</b></div>' if ITEMS.get(path) == "/shop" else ""

    assert parents(mined(above)) == ITEMS
    tree = mined(above, trail="[aria-label=here]")
    assert parents(tree) == ITEMS | dict.fromkeys(LISTS["/shop"], "/visit")
    assert reading(tree, "/oak-plank") == "a trail that ends at the page (as given in cala.toml)"


def test_the_owner_can_name_the_main_menu():
    tools = ["/login", "/basket"]
    tree = mined(below=lambda _: f'<div id="tools">{links(*tools)}</div>', more=tools, main_menu="#tools")
    assert main_menu(tree) == tools
    assert parents(tree) == ITEMS


@pytest.mark.parametrize("selector", [".t", ".t li", ".t a"])
def test_a_selector_may_find_the_steps_of_a_trail_or_its_copy_for_phones(selector):
    def above(path):
        return f'<div class="t">{links("/")}</div><div class="t">{links("/", "/visit")}</div>' * (
            path in LISTS["/shop"]
        )

    assert parents(mined(above, trail=selector))["/oak-plank"] == "/visit"


@pytest.mark.parametrize("selector", ["#top", "#top ul", "#top li", "#top a"])
def test_a_selector_that_also_finds_the_submenus_keeps_their_nesting(selector):
    menu = f'<div id="top"><ul><li>{a("/tea")}{links("/green", "/black")}</li><li>{a("/pots")}</li></ul></div>'
    tree = mined(lambda _: menu, more=["/tea", "/green", "/black", "/pots"], main_menu=selector)
    assert main_menu(tree) == ["/tea", "/pots"]
    assert parents(tree, ["/green"]) == {"/green": "/tea"}


def test_the_owner_can_say_that_a_part_is_no_navigation():
    def above(path):
        return trail(a("/", "Home"), a("/visit"), name(path)) if ITEMS.get(path) == "/shop" else ""

    def below(path):
        return f'<div class="ad">{links(*LISTS["/shop"])}</div>' if path == "/visit" else ""

    assert parents(mined(above, below))["/oak-plank"] == "/visit"
    assert parents(mined(above, below, not_navigation=".breadcrumb, .ad")) == ITEMS


def test_links_that_are_no_navigation_are_still_followed():
    page = extract(f"{ORIGIN}/", links("/a", "/b").encode(), "", ContentSelectors(not_navigation="li:first-child"))
    assert [path_of(link.url) for link in page.links()] == ["/a", "/b"]


def test_mining_frees_its_tables_without_the_garbage_collector():
    def tables():
        return sum(type(each) in (Navigation, PageTraits) for each in gc.get_objects())

    gc.disable()
    try:
        before = tables()
        mined(lambda path: trail(a("/", "Home"), a(ITEMS[path])) if path in ITEMS else "")
        assert tables() == before
    finally:
        gc.enable()
