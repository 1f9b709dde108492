import jinja2
import pytest

from cala_core.menus import MENU_FUNCTIONS, active, root
from cala_core.model.tree import Hierarchy, Node

CHILDREN = {"home": "b a de", "b": "b1 group b3", "group": "g1 g2", "a": "a1", "de": "de1"}


def make_tree():
    parents = {child: parent for parent, children in CHILDREN.items() for child in children.split()}
    nodes = [
        Node(
            key,
            key,
            url=None if key == "group" else f"/{key}",
            parent=parents.get(key),
            children=tuple(CHILDREN.get(key, "").split()),
            subsite="de" if key.startswith("de") else "home",
        )
        for key in ["home", *parents]
    ]
    return Hierarchy.of("home", [*nodes, Node("stray", "stray", "/stray"), Node("a-2", "a", "/a-2", continues="a")])


TREE = make_tree()


def at(key):
    return active(TREE, TREE.nodes[key])


def outline(entries):
    return " ".join(entry.label + (f"({outline(entry.children)})" if entry.children else "") for entry in entries)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (at("g1").path, "home b group g1"),
        (at("g1").ancestors - at("g1").root, "b group"),
        (at("g1").parent, "group"),
        (at("b3").siblings, "b1 group b3"),
        (at("g2").level(1).children, "b1 group b3"),
        (at("b").level(2), ""),
        (at("b").descendants(1), "b1 group b3"),
        (at("b").descendants(), "b1 group g1 g2 b3"),
        (at("b3").before(1), "group"),
        (at("b3").before() + at("b3").after(), "b1 group"),
        (at("b1").after(1), "group"),
        (at("de1").root, "de"),
        (at("a-2").path, "home a"),
        (at("stray").path + at("stray").root + at("stray").siblings + at("stray").next, "home stray"),
        (root(TREE).children, "b a de"),
    ],
)
def test_a_selection_lists_its_nodes_in_the_sites_order(selection, expected):
    assert outline(selection) == expected


def test_previous_and_next_read_the_tree_like_a_book_and_pass_over_headings():
    book = ["home", "b", "b1", "g1", "g2", "b3", "a", "a1", "de", "de1"]
    assert [outline(at(key).next) for key in book] == [*book[1:], ""]
    assert [outline(at(key).previous) for key in book] == ["", *book[:-1]]


def test_a_menu_nests_entries_under_their_nearest_selected_ancestor():
    assert outline(at("g1").path.children.menu()) == "b(b1 group(g1 g2) b3) a de"
    assert outline((at("b") + at("group").children).menu()) == "b(g1 g2)"


def test_entries_know_where_the_visitor_is():
    entries = list(at("g2").path.children)
    assert [(entry.label, entry.number) for entry in entries if entry.is_active] == [("g2", 2)]
    assert [entry.label for entry in entries if entry.is_on_path] == ["b", "group", "g2"]
    assert not any(entry.is_on_path for entry in root(TREE).path)


def test_a_popup_entry_that_another_selection_shows_is_shown():
    selection = at("a").root.children.popup() + at("a").children
    assert [entry.label for entry in selection if entry.is_popup] == ["b1", "group", "b3", "de1"]


def test_a_template_renders_a_nested_menu():
    environment = jinja2.Environment()
    environment.globals.update(MENU_FUNCTIONS)
    template = environment.from_string(
        "{% for entry in active(tree, page).path.children.menu() recursive %}"
        "[{{ entry.url }}{{ '*' if entry.is_active }}{{ loop(entry.children) }}]{% endfor %}"
    )
    assert template.render(tree=TREE, page=TREE.nodes["a1"]) == "[/b][/a[/a1*]][/de]"
