import json
import random

import networkx
import pytest
from lxml import html

from cala_core.patterns.learning import learn_classes
from cala_core.patterns.model import SiteModel
from tests.cala_core.patterns.small_sites import links, site


def library():
    """An author has co-authors and citing authors, in two lists alike. Journals and conferences both list papers."""
    rng = random.Random(3)

    def some(place, kind, count):
        return links(place, *(f"/{kind}/{number}" for number in rng.sample(range(10, 30), count)))

    pages = {"/": ""}
    for number in range(10, 30):
        pages[f"/author/{number}"] = "".join(
            f"<section><h2>{title}</h2><p>Some words.</p>{some('people', 'author', 3)}</section>"
            for title in ("Wrote with", "Cited by")
        )
        pages[f"/paper/{number}"] = some("by", "author", 2) + some("venue", "journal", 1)
        for host in ("journal", "conference"):
            pages[f"/{host}/{number}"] = some("papers", "paper", 4) + some("editors", "author", 5)
    return {path: links("menu", "/", "/paper/10", "/author/10") + body for path, body in pages.items()}


@pytest.fixture(scope="module")
def model():
    return SiteModel.of(learn_classes(site(library())))


def test_relationships_leave_menus_out_and_tell_two_between_one_pair_apart(model):
    assert sorted((link.source, link.target, link.role, link.many) for link in model.relationships) == [
        ("author", "author", "people 1", True),
        ("author", "author", "people 2", True),
        ("conference", "author", "editors", True),
        ("conference", "paper", "papers", True),
        ("journal", "author", "editors", True),
        ("journal", "paper", "papers", True),
        ("paper", "author", "by", True),
        ("paper", "journal", "venue", False),
    ]


def test_each_xpath_finds_its_links_and_no_others(model):
    for link in model.relationships:
        found = html.document_fromstring(library()[f"/{link.source}/17"]).xpath(f"{link.xpath}/@href")
        assert {url.split("/")[1] for url in found} == {link.target}


def test_classes_that_relate_alike_are_generalised(model):
    assert [general.members for general in model.generalisations] == [("conference", "journal")]


def test_json_and_graphml_hold_the_whole_model(model):
    assert len(json.loads(model.to_json())["relationships"]) == 8
    graph = networkx.parse_graphml(model.to_graphml())
    assert graph.number_of_edges("author", "author") == 2
    assert graph.nodes["paper"]["patterns"] == "/paper/{number}"
    assert graph.has_edge("journal", "conference or journal")


def test_mermaid_keeps_names_as_text():
    text = SiteModel.of(learn_classes(site(library()), {'a"]; <b>': ["/paper/{number}"]})).to_mermaid()
    assert text.startswith("classDiagram\n")
    assert '["a     b "]' in text
    assert (text.count("-->"), text.count("<|--")) == (8, 2)
