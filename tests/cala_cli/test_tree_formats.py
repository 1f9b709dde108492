import json
import random
import tomllib

import click
import lxml.etree
import lxml.html
import networkx as nx
import pytest

from cala_cli import explanation
from cala_cli.tree_formats import graphml, html, sitemap, text
from cala_cli.tree_formats import json as json_form
from cala_cli.tree_formats.forest import Forest
from cala_core.model.tree import Claim, Hierarchy, Node

HOME = "https://a.example/"
HOSTILE = '<script>"\x1b[2J\u202e\uffff'


def page(path, title, **fields):
    return Node(HOME + path, title, HOME + path, **fields)


TREE = Hierarchy.of(
    HOME,
    [
        page("", "Home", children=("group", f"{HOME}news")),
        Node("group", "Examples", parent=HOME, children=(f"{HOME}a?x=1&y=|",)),
        page("a?x=1&y=|", HOSTILE, parent="group", confidence=0.8, witnesses=("client menu",)),
        page("news", "News", parent=HOME, indexed=False),
        page("news?page=2", "News", continues=f"{HOME}news"),
        page("stray", "Stray", rivals=(Claim(f"{HOME}news", 0.2, ("link",)),)),
    ],
)


def forest_of(tree, levels=None):
    forest = Forest()
    forest.add_site(tree, levels)
    return forest


def tree_of(parents):
    nodes = [page(str(number), str(number)) for number in range(len(parents) + 1)]
    for node, parent in zip(nodes[1:], parents, strict=True):
        node.parent = nodes[parent].key
        nodes[parent].children += (node.key,)
    return Hierarchy.of(nodes[0].key, nodes)


def test_text_shows_headings_and_unplaced_pages_but_no_control_characters():
    assert click.unstyle(text.render(forest_of(TREE))).splitlines() == [
        "Home  https://a.example/",
        "├── Examples",
        '│   └── <script>" [2J    /a?x=1&y=|',
        "└── News  /news",
        "",
        "Without a place:",
        "Stray  https://a.example/stray",
    ]


def test_a_title_stays_text_in_every_form():
    forest = forest_of(TREE)
    assert json.loads(json_form.render(forest))["trees"][0]["children"][0]["children"][0]["title"] == HOSTILE
    assert nx.parse_graphml(graphml.render(forest)).nodes[f"{HOME}a?x=1&y=|"]["title"].startswith('<script>"')
    assert not lxml.html.fromstring(html.render(forest)).xpath("//main//script")


@pytest.mark.parametrize("seed", range(20))
def test_json_and_html_nest_as_the_tree_does(seed):
    rng = random.Random(seed)
    tree, levels = tree_of([rng.randint(0, n) for n in range(rng.randint(0, 30))]), rng.choice([None, 0, 1, 3])
    expected = [(depth, node.url) for depth, node in tree.walk() if levels is None or depth <= levels]

    def flatten(objects, depth=0):
        return [row for item in objects for row in [(depth, item["url"]), *flatten(item["children"], depth + 1)]]

    assert flatten(json.loads(json_form.render(forest_of(tree, levels)))["trees"]) == expected
    links = lxml.html.fromstring(html.render(forest_of(tree, levels))).xpath("//a")
    assert [(len(link.xpath("ancestor::li")) - 1, link.get("href")) for link in links] == expected


@pytest.mark.parametrize("form", [text, json_form, graphml, html])
def test_a_chain_deeper_than_the_call_stack_is_written(form):
    assert "/1200" in form.render(forest_of(tree_of(range(1200))))


def test_a_sitemap_lists_what_may_be_indexed_on_its_own_host():
    barred = [Node("http://a.example/old", "", "http://a.example/old"), page("x" * 2048, "")]
    urls, left_out = sitemap.locations(forest_of(Hierarchy.of(HOME, [*TREE.nodes.values(), *barred])), HOME)
    assert (urls, left_out) == ([HOME, f"{HOME}a?x=1&y=%7C", f"{HOME}stray"], 2)
    assert lxml.etree.fromstring(sitemap.render(urls, HOME, "s")[0].encode())[1][0].text == urls[1]


def test_no_sitemap_passes_the_size_limit(monkeypatch):
    monkeypatch.setattr(sitemap, "MAX_BYTES", 400)
    _, *parts = sitemap.render([f"{HOME}{number}&" for number in range(20)], HOME, "s")
    assert max(map(len, parts)) <= 400
    assert sum(part.count("<loc>") for part in parts) == 20


@pytest.mark.parametrize(
    ("path", "sentence"),
    [
        ("", "It is the home page"),
        ("a?x=1&y=|", f'Its parent is "Home" ({HOME}), under the heading "Examples", with confidence 80%.'),
        ("news", "It is kept out of search results."),
        ("news?page=2", 'It is a later page of the list "News"'),
        ("stray", "It has no place: no proposed parent was convincing"),
        ("stray", f'Passed over: "News" ({HOME}news), with confidence 20%.'),
    ],
)
def test_each_kind_of_place_is_explained(path, sentence):
    paragraphs = explanation.paragraphs(TREE, TREE.nodes[HOME + path])
    assert any(line.startswith(sentence) for lines in paragraphs for line in lines)


def test_the_suggested_pin_is_valid_toml_for_the_best_rival():
    *_, (_, *lines) = explanation.paragraphs(TREE, TREE.nodes[f"{HOME}stray"])
    assert tomllib.loads("\n".join(lines)) == {"hierarchy": {"parents": {f"{HOME}stray": f"{HOME}news"}}}
