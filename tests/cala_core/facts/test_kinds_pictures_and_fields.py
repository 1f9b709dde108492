import json

import pytest

from cala_core.errors import CalaError
from cala_core.extract.selectors import ContentSelectors
from tests.cala_core.tiny_sites import ORIGIN, facts, html, links


def schema(**thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def test_dated_pages_are_of_the_kind_that_their_section_names():
    posts = [f"/node/{n}" for n in range(1, 5)]
    pages = {"/": html("Home", links("/aktuelles", "/about")), "/aktuelles": html("Aktuelles", links(*posts))}
    pages |= {path: html(f"T{n}", f"<h1>T{n}</h1><p>{n + 1}.5.2021</p>") for n, path in enumerate(posts)}
    kinds = {path: node.kind for path, node in facts(pages | {"/about": html("About", "Us")}).items() if node.kind}
    assert kinds == dict.fromkeys(posts, "Aktuelles")


def test_the_owners_name_for_a_class_is_its_kind():
    pages = {"/": html("Home", links("/c/1")), "/c/1": html("Rugs", "All rugs")}
    assert [node.kind for node in facts(pages, classes={"product-list": ["/c/{number}"]}).values()] == [
        None,
        "product-list",
    ]


def test_a_picture_is_the_pages_own_and_on_the_site():
    top = '<img src="/crest.png" alt="Acme"><a href="/"><img src="/home.jpg"></a>'
    default = '<meta property="og:image" content="/share.jpg">'
    bodies = {
        "/": "",
        "/own": '<img src="/dot.png" width="16"><img src="data:," data-src="/rug.jpg">',
        "/teaser": '<a href="/own"><img src="/small-rug.jpg"></a>',
        "/partner": '<img src="/partner-logo.png">',
        "/elsewhere": '<img src="https://cdn.other.example/a.jpg">',
    }
    pages = {path: html(path, top + body, default) for path, body in bodies.items()}
    pages["/declared"] = html(
        "D", top + '<img src="/b.jpg">', '<meta property="og:image" content="http://site.example/a.jpg">'
    )
    images = {path: node.image for path, node in facts(pages).items() if node.image}
    assert images == {"/own": f"{ORIGIN}/rug.jpg", "/declared": f"{ORIGIN}/a.jpg"}


@pytest.mark.parametrize(
    ("markup", "fields"),
    [
        (
            schema(**{"@type": "Product", "sku": "R7", "offers": [{"price": 12.5, "priceCurrency": "EUR"}]}),
            {"price": "12.5", "currency": "EUR", "code": "R7"},
        ),
        (
            '<div itemscope itemtype="https://schema.org/Event"><p itemprop="location" itemscope>'
            '<b itemprop="name">Town Hall</b></p></div>',
            {"place": "Town Hall"},
        ),
        (schema(**{"@graph": [{"@type": "Course", "courseCode": "BIO110"}]}), {"code": "BIO110"}),
        ('<meta property="product:price:amount" content="3.00">', {"price": "3.00"}),
        (schema(**{"@graph": [{"@type": "Event", "name": name, "location": name} for name in "AB"]}), {}),
        (schema(**{"@type": ["Product", 7], "offers": "none", "sku": {"a": None}}), {}),
        ('<meta name="author" content="Web Agency Ltd"><script type="application/ld+json">{oops</script>', {}),
    ],
)
def test_fields_come_from_schema_org_and_meta_tags(markup, fields):
    assert facts({"/": html("Home", "Hello"), "/a": html("A", markup)})["/a"].fields == fields


def test_the_owners_fields_come_from_selectors():
    page = html("Law", '<b class="level">Master</b><i>North</i><i>South</i>')
    found = facts({"/": page}, fields={"level": ".level", "campus": "i", "fee": ".fee"})
    assert found["/"].fields == {"level": "Master", "campus": ["North", "South"]}


@pytest.mark.parametrize("name", ["a=b", "", "date"])
def test_an_unusable_name_for_a_field_is_refused(name):
    with pytest.raises(CalaError, match="cannot have a field"):
        ContentSelectors(fields={name: "p"})
