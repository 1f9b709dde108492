"""Text that many pages repeat: found within their content, and left out as part of the template."""

import pytest
from msgspec.structs import replace

from cala_core.extract.html import extract
from cala_core.extract.selectors import ContentSelectors
from cala_core.site import assemble
from tests.cala_core.tiny_sites import ORIGIN, documents, html, links, own_lines

WARNING = "Allergy advice: made in a kitchen that also handles peanuts, sesame and other kinds of nut."
BANNER = "Our zeppelin brings your order to the door on every day of the week, whatever the weather."
PRODUCTS = 40

LAYOUTS = {
    "flat": "{top}<h1>{name}</h1>{text}{notice}{bottom}{beside}",
    "wrapped": "<div>{top}<h1>{name}</h1>{text}{notice}{bottom}</div>{beside}",
    "main": "{top}{beside}<main><h1>{name}</h1>{text}{notice}</main>{bottom}",
    "notice first": "{top}<article><h1>{name}</h1>{notice}{text}</article>{beside}{bottom}",
    "divs": "{top}{beside}<div class=has-sidebar><h1>{name}</h1><div>{text}{notice}</div></div>{bottom}",
    "after the product": "{top}<div><div><h1>{name}</h1>{text}</div>{notice}</div>{beside}{bottom}",
    "table": "{top}<table><tr><td>{beside}</td><td><h1>{name}</h1>{text}{notice}</td></tr></table>{bottom}",
}
NOTICES = {
    "paragraph": f"<p>{WARNING}</p>",
    "box": f'<div class="notice" role="alert"><h3>Allergens</h3><p>{WARNING}</p></div>',
    "short": "<ul><li>Has peanuts</li><li>Has milk</li><li>Has eggs</li></ul>",
    "sentence with a link": '<p>Contains <a href="/allergens">peanuts</a>.</p>',
    "several links": '<p>Contains: <a href="/a">peanuts</a>, <a href="/b">milk</a>, <a href="/c">soy</a></p>',
}


def shop(layout, notice, carriers, beside=f"<div>{BANNER}</div>"):
    """The first `carriers` products have the notice, and every other product has `beside`."""
    frame = {"top": f"<div>Zeppelin Bakery</div>{links('/', '/0', '/1')}", "bottom": "<div>© Zeppelin Ltd</div>"}

    def page(name, notice="", beside=""):
        text = f"<p>{name} is baked fresh.</p><p>Order {name} today.</p>"
        return html(name, layout.format(name=name, text=text, notice=notice, beside=beside, **frame))

    products = {f"/{n}": page(f"Cake {n}", notice * (n < carriers), beside * (n % 2)) for n in range(PRODUCTS)}
    return {"/": page("Welcome"), **products}


def having(word, lines):
    return {path for path, own in lines.items() if word in " ".join(own).lower()}


@pytest.mark.parametrize("carriers", [10, 30, PRODUCTS])
@pytest.mark.parametrize("notice", NOTICES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_notice_in_the_content_is_found_and_the_template_is_not(layout, notice, carriers):
    lines = own_lines(shop(LAYOUTS[layout], NOTICES[notice], carriers))
    assert having("peanuts", lines) == {f"/{n}" for n in range(carriers)}
    assert having("zeppelin", lines) == set()


def test_an_aside_is_a_notice_within_the_description_and_a_sidebar_beside_it():
    layout = "{top}<main><div><h1>{name}</h1>{text}{notice}</div>{beside}</main>{bottom}"
    lines = own_lines(shop(layout, f"<aside>{WARNING}</aside>", 10, f"<aside>{BANNER}</aside>"))
    assert (len(having("peanuts", lines)), having("zeppelin", lines)) == (10, set())


@pytest.mark.parametrize(
    "part",
    [
        f'<div class="cookie-banner">{BANNER}</div>',
        f'<div id="sidebar"><p>{BANNER}</p></div>',
        f"<footer>{BANNER}</footer>",
        f"<button>{BANNER}</button>",
        f'<a href="/0"><div>{BANNER}</div></a>',
        f"<div><h3>Zeppelin's picks</h3>{links('/strawberry-cake', '/lemon-cake', '/carrot-cake')}</div>",
    ],
)
def test_parts_of_the_template_stay_out_even_within_the_content(part):
    layout = "{top}<main><h1>{name}</h1>{text}{beside}{notice}<p>Was this zeppelin helpful?</p></main>{bottom}"
    lines = own_lines(shop(layout, NOTICES["paragraph"], 10, part))
    assert (len(having("peanuts", lines)), having("zeppelin", lines)) == (10, set())


def test_a_description_that_is_all_that_many_products_say_is_found():
    layout = "{top}<div><h1>{name}</h1>{notice}</div>{bottom}"
    assert len(having("peanuts", own_lines(shop(layout, NOTICES["paragraph"], 30)))) == 30


def texts(pages):
    return ["".join(s.text for s in document.sections) for document in documents(assemble(pages, {}, ORIGIN))]


def test_what_the_owner_keeps_is_content():
    pages = shop("{notice}{top}<div id=own><h1>{name}</h1>{text}</div>", f"<p id=also>{WARNING}</p>", 10)
    kept = [
        extract(ORIGIN + path, pages[path].encode(), "", ContentSelectors(keep=("#own", "#also"))) for path in pages
    ]
    assert sum(WARNING in text for text in texts(kept)) == 10


def test_pages_that_were_stored_without_their_structure_keep_the_template_out():
    pages = shop(LAYOUTS["main"], "", 0)
    stored = [replace(extract(ORIGIN + path, pages[path].encode()), boxes=b"") for path in pages]
    assert all("baked fresh" in text and "eppelin" not in text for text in texts(stored))


def test_a_page_opens_with_its_own_words():
    lines = own_lines(shop(LAYOUTS["notice first"], NOTICES["paragraph"], 30))
    assert lines["/3"] == ["Cake 3", "Cake 3 is baked fresh.", "Order Cake 3 today.", WARNING]
