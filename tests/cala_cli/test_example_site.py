from collections import Counter

import lxml.html
import requests

from cala_cli import example_site
from cala_core.extract.html import extract
from cala_core.mining import mine
from cala_core.site import assemble


def test_the_site_has_three_levels_and_no_broken_link():
    pages = example_site.pages()
    depths = Counter(depth for depth, _ in example_site.true_tree().walk())
    assert sorted(depths) == [0, 1, 2, 3]
    assert depths.total() == len(pages) >= 60
    linked = {url for body in pages.values() for url in lxml.html.fromstring(body).xpath("//a/@href | //img/@src")}
    assert linked > set(pages)
    with example_site.serving() as origin:
        assert {requests.get(origin + path).status_code for path in linked - set(pages)} == {200}


def test_links_in_the_text_are_links():
    page = lxml.html.fromstring(example_site.pages()["/info/parking-and-travel"])
    assert page.xpath("//main/p/a[.='park and ride']/@href") == ["/place/12"]


def test_no_url_lies_in_its_parents_folder():
    tree = example_site.true_tree()
    assert not [node.key for depth, node in tree.walk() if depth > 1 and node.key.startswith(node.parent)]


def test_mining_recovers_the_whole_tree():
    origin = "https://town.example"
    pages = [extract(origin + path, body) for path, body in example_site.pages().items()]
    found, truth = mine(assemble(pages, {}, f"{origin}/")).tree, example_site.true_tree(origin)
    assert [(depth, node.url) for depth, node in found.walk()] == [(depth, node.url) for depth, node in truth.walk()]


def test_the_sites_own_search_finds_pages_and_shows_the_query_as_text():
    with example_site.serving() as origin:
        found = lxml.html.fromstring(requests.get(f"{origin}/find", {"q": "Sandbags"}).text)
        assert found.xpath("//main//a/@href") == ["/info/flood-risk"]
        assert "<b>" not in requests.get(f"{origin}/find", {"q": '"><b>'}).text
        assert requests.get(f"{origin}/info/nothing").status_code == 404
