import pytest

from cala_core.audit.structure import deep_pages, duplicate_titles, orphans, overloaded_pages, trail_conflicts
from cala_core.model.link_graph import LinkGraph
from cala_core.model.page import Block, Link, Page, pack
from cala_core.model.tree import Claim, Hierarchy, Node


def tree_of(parents, **details):
    """Pages are named by their keys; `details` gives further fields of some."""
    nodes = [Node("home", "home", "home"), *(Node(key, key, key, parent=parents[key]) for key in parents)]
    for node in nodes:
        node.children, node.subsite = tuple(key for key in parents if parents[key] == node.key), "home"
        for name, value in details.get(node.key, {}).items():
            setattr(node, name, value)
    return Hierarchy.of("home", nodes)


def graph_of(tree, **links):
    urls = list(tree.nodes)
    groups = [tuple(map(urls.index, links.get(url, ()))) for url in urls]
    return LinkGraph(urls, groups, [(number,) for number in range(len(urls))])


@pytest.mark.parametrize(
    ("trail", "in_menu", "is_conflict"),
    [
        (("home", "health"), ["sport"], True),
        (("home", "health"), ["sport", "health"], False),  # the menu has it twice
        (("home", "sport"), ["water"], False),  # the trail skips a level
        (("home", "sport", "water"), ["sport"], False),  # the menu does
        (("home",), ["sport"], False),
        (("home", "health"), [], False),
    ],
)
def test_a_trail_contradicts_the_menu_only_by_another_branch(trail, in_menu, is_conflict):
    rivals = tuple(Claim(parent, 0.1, ("client menu",)) for parent in in_menu)
    parents = {"health": "home", "sport": "home", "water": "sport", "pools": trail[-1]}
    tree = tree_of(parents, pools={"breadcrumb": trail, "witnesses": ("trail",), "rivals": rivals})
    found = [(conflict.url, conflict.menu_parent, conflict.urls) for conflict in trail_conflicts(tree, None)]
    assert found == [("health", "sport", ["pools"])] * is_conflict


def test_a_list_that_only_its_own_later_pages_link_to_is_an_orphan():
    tree = tree_of({"list": None, "more": None}, more={"continues": "list"})
    links = {"list": "more", "more": "list"}
    pages = [Page(url, blocks=(Block("ul", pack([Link(target, target)])),)) for url, target in links.items()]
    assert [orphan.url for orphan in orphans(tree, pages, [], None)] == ["list"]


def test_a_title_may_recur_in_another_language_and_on_a_page_that_names_its_canonical():
    pages = [
        Page("/a", "Start", "en"),
        Page("/b", "Start", "de"),
        Page("/c", "Start", "en", canonical="/a"),
        Page("/d", "START", "en"),
    ]
    tree = tree_of({page.url: "home" for page in pages})
    assert [found.urls for found in duplicate_titles(tree, pages, None)] == [["/a", "/d"]]


@pytest.mark.parametrize(("details", "count"), [({}, 1), ({"date": "2020-01-01"}, 0)])
def test_posts_may_be_many_and_deep(details, count):
    posts = [f"post{number}" for number in range(51)]
    parents = {"a": "home", "b": "a", "c": "b", "list": "c", **dict.fromkeys(posts, "list")}
    tree = tree_of(parents, **dict.fromkeys(posts, details))
    graph = graph_of(tree, **{key: node.children for key, node in tree.nodes.items()})
    assert [found.urls for found in deep_pages(tree, graph, None)] == [posts] * count
    assert [found.url for found in overloaded_pages(tree, graph, None)] == ["list"] * count
