import random

import pytest

from cala_core.extract.html import extract
from cala_core.extract.limits import MAX_LINKS, PageRefused
from cala_core.mining import mine
from cala_core.model.page import LONG_LIST
from tests.cala_core.tiny_sites import ORIGIN, documents, html, links, name, own_lines, path_of, site_of

MANY = [f"/docs/page-{number}" for number in range(LONG_LIST + 10)]


def outlines(body, path="/"):
    page = extract(ORIGIN + path, html(name(path), body).encode())
    return [[(link.depth, path_of(link.url) or link.label) for link in block.links] for block in page.blocks]


def sidebar(current=None):
    """Relative links, as a generator writes them: the page itself is `#`, and highlighted."""
    items = (
        f'<li class=current><a href="#">{name(path)}</a></li>'
        if path == current
        else f'<li><a href="{path.removeprefix("/docs/")}">{name(path)}</a></li>'
        for path in MANY
    )
    return f"<ul>{''.join(items)}</ul>"


def test_a_long_menu_is_one_block_on_every_page_and_not_in_the_text():
    pages = [extract(ORIGIN + path, html(name(path), f"{sidebar(path)}<p>Own</p>").encode()) for path in MANY[:3]]
    assert len({page.blocks for page in pages}) == 1
    assert [path_of(link.url) for link in pages[2].links()] == MANY
    assert pages[2].text == "Own"


def test_the_same_long_menu_in_another_folder_leads_elsewhere():
    assert outlines(sidebar(), "/docs/a")[0][0] == (0, "/docs/page-0")
    assert outlines(sidebar(), "/other/a")[0][0] == (0, "/other/page-0")


def test_a_long_submenu_stays_below_its_head():
    (menu,) = outlines(f'<div><h3><a href="/a">A</a></h3>{links(*MANY)}<h3><a href="/b">B</a></h3>{links("/c")}</div>')
    assert menu == [(0, "/a"), *((1, path) for path in MANY), (0, "/b"), (1, "/c")]


def test_a_page_s_own_long_list_can_be_searched():
    lines = own_lines({"/": html("Home", links(*MANY)), "/x": html("X", "<p>x</p>"), "/y": html("Y", "<p>y</p>")})
    assert lines["/"] == [name(path) for path in MANY]


def test_a_word_break_opportunity_does_not_split_a_trail():
    assert outlines('<p><a href="/a">a</a>::<wbr><a href="/b">b</a>::<wbr><a href="/c">c</a></p>') == [
        [(0, "/a"), (0, "/b"), (0, "/c")]
    ]


def test_a_list_of_nothing_but_toggles_is_no_block():
    toggles = '<div><a href="#">One</a><a href="#">Two</a></div>'
    assert outlines(f"<div><ul><li>{toggles}</li></ul>{links('/a')}</div>") == [[(0, "/a")]]


def test_too_many_links_are_refused():
    with pytest.raises(PageRefused, match="links"):
        extract(ORIGIN, b"<a href=x></a>" * (MAX_LINKS + 1))


def test_headings_and_terms_keep_the_fragment_that_leads_to_them():
    body = (
        '<h2 id="own">Own<a href="#own">¶</a></h2><p>1</p><section id="around"><h2>Around</h2><p>2</p></section>'
        '<a name="before"></a><h2>Before</h2><dl><dt id="term">Term</dt><dd>3</dd></dl>'
    )
    (document,) = documents(site_of({"/": html("Home", body)}))
    assert [(s.heading, s.anchor) for s in document.sections] == [
        ("Own", "own"),
        ("Around", "around"),
        ("Before", "before"),
    ]
    assert document.terms == (("Term", "term"),)


def test_the_titles_of_the_previous_and_next_page_are_not_a_page_s_own():
    paths = ["/", "/ant", "/bee", "/cow", "/doe", "/elk", "/fox"]

    def page(place):
        near = (path for path in paths[max(0, place - 1) : place + 2] if path != paths[place])
        pager = " ".join(f'<a href="{path}">{name(path)}</a>' for path in near)
        return html(name(paths[place]), f'<p>Text {place} of seven.</p><div class="steps">{pager}</div>')

    assert own_lines({path: page(place) for place, path in enumerate(paths)})["/cow"] == ["Text 3 of seven."]


def random_markup(rng, depth=0):
    tag = rng.choice("div div ul ul li li li dl dt dd span p h2 table tr td details summary button a a a a a".split())  # noqa: SIM905
    attributes = rng.choice(["", "", " class=item", " class='item active'", " class=level-2", " class=crumb"])
    if tag == "a":
        attributes += f' href="{rng.choice(["#", "", "#x", "?page=2", "/", *(f"/{n}" for n in range(8))])}"'
    inner = "".join(random_markup(rng, depth + 1) for _ in range(rng.randint(0, 3) if depth < 5 else 0))
    return f"<{tag}{attributes}>{inner or rng.choice(['', 'One', '2', 'Up'])}" + f"</{tag}>" * (rng.random() > 0.05)


@pytest.mark.parametrize("seed", range(40))
def test_any_nesting_of_links_gives_a_forest_of_all_pages_whatever_their_order(seed):
    rng = random.Random(seed)
    template = random_markup(rng)
    pages = {
        path: html(path, template + random_markup(rng) + random_markup(rng))
        for path in ["/", *(f"/{n}" for n in range(8))]
    }
    tree = mine(site_of(pages)).tree
    assert sorted(path_of(node.url) for _, node in tree.walk() if node.url) == sorted(pages)
    assert mine(site_of(dict(reversed(pages.items())))).tree.nodes == tree.nodes


def test_a_long_menu_that_shows_the_page_as_plain_text_has_the_same_links_on_every_page():
    def page(current):
        menu = links(*MANY).replace(f'<a href="{current}">{name(current)}</a>', f"<b>{name(current)}</b>")
        return extract(ORIGIN + current, html(name(current), menu).encode())

    assert len({page(path).blocks[0].packed for path in MANY[:3]}) == 1
    assert [path_of(link.url) for link in page(MANY[1]).links()] == MANY
