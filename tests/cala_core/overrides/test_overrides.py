import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cala_core.model.place import linked_children
from cala_core.model.tree import Claim, Hierarchy, Node
from cala_core.overrides import Overrides
from cala_core.overrides.applying import as_mined, overrule
from cala_core.overrides.unmet import unmet

HOST = "https://example.test"
TOPICS = f"{HOST}/#heading-1"
PARENTS = {"/a": "/", "/a1": "/a", "/a2": "/a", "/a11": "/a1", "/b": "/", "/#heading-1": "/", "/t": "/#heading-1"}


def mined():
    tree = Hierarchy.of(f"{HOST}/", [Node(HOST + path, path, HOST + path) for path in ("/", *PARENTS, "/a?page=2")])
    for path, parent in PARENTS.items():
        node = tree.nodes[HOST + path]
        node.parent, node.confidence, node.witnesses, node.label = HOST + parent, 0.4, ("trail",), f"To {path}"
        tree.nodes[node.parent].children += (node.key,)
    heading = tree.nodes[TOPICS]
    heading.url, heading.title, heading.label, heading.indexed = None, "Topics", "", False
    tree.nodes[f"{HOST}/a?page=2"].continues = f"{HOST}/a"
    for node in tree.nodes.values():
        node.subsite = tree.home
    return tree


def overruled(imported=None, tree=None, **table):
    """The tree, and what it does not follow."""
    overrides = Overrides(**table)
    tree = overrule(tree or mined(), overrides, imported or {})
    return tree, list(map(str, unmet(tree, overrides, imported or {})))


def drawn(tree):
    def draw(node):
        return node.title + (f"({' '.join(map(draw, tree.children(node)))})" if node.children else "")

    return " ".join(draw(root) for root in tree.roots() if not root.continues)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({"parents": {"/b": "#Topics"}}, "/(/a(/a1(/a11) /a2) Topics(/t /b))"),
        ({"parents": {"/t": "/"}}, "/(/a(/a1(/a11) /a2) /b Topics /t)"),
        ({"imported": {"/t": "/", "/a?page=2": None}}, "/(/a(/a1(/a11) /a2) /b Topics(/t))"),
        ({"parents": {"/#topics": "/a?page=2", "/a1": ""}}, "/(/a(/a2 Topics(/t)) /b) /a1(/a11)"),
        ({"parents": {"/b": "/a", "/a2": f"{HOST}/a/", "/a1": "/a"}}, "/(/a(/b /a2 /a1(/a11)) Topics(/t))"),
        ({"moves": {"/b": "/a", "/a2": "/a", "/a1": "/a"}}, "/(/a(/a1(/a11) /a2 /b) Topics(/t))"),
        ({"parents": {"/a": "/a1"}}, "/(/b Topics(/t) /a1(/a11 /a(/a2)))"),
        ({"order": [["/", "#Topics", "/b"], ["/a2", "/a1"]]}, "/(Topics(/t) /b /a(/a2 /a1(/a11)))"),
    ],
)
def test_pages_and_headings_go_where_the_owner_says(table, expected):
    tree, faults = overruled(**table)
    assert (drawn(tree), faults) == (expected, [])


def test_what_cannot_be_followed_is_explained():
    parents = {"/gone": "/a", "/t": "/gone", "/a1": "#Topicz", "/": "/a", "/a": "/b", "/b": "/a"}
    tree, faults = overruled(parents=parents, order=[["/t", "/a2"]], titles={"/old": "Old"}, kinds={"Post": "News"})
    assert faults == [
        "/gone: no such page was indexed",
        "/t: its parent /gone was not indexed",
        "/a1: its parent #Topicz was not indexed",
        "/: the home page has no parent",
        f"/b: below {HOST}/a it would be its own ancestor",
        "/a2: it is to follow /t, which stands elsewhere",
        "/old: no such page was indexed",
        "Post: no page is of this kind",
    ]
    assert tree.nodes[f"{HOST}/b"].witnesses == ("trail",)


def test_a_pin_makes_the_place_sure_and_leaves_the_label():
    tree, _ = overruled(moves={"/b": "#Topics"})
    page = tree.nodes[f"{HOST}/b"]
    assert (page.name, page.is_pinned, page.is_doubtful, tree.nodes[TOPICS].is_doubtful) == (
        "To /b",
        True,
        False,
        False,
    )


def test_a_moved_branch_joins_the_sub_site_of_its_parent():
    (tree := mined()).nodes[f"{HOST}/b"].subsite = f"{HOST}/b"
    tree, _ = overruled(tree=tree, moves={"/a": "/b"})
    assert {tree.nodes[HOST + path].subsite for path in ("/a", "/a11", "/a?page=2")} == {f"{HOST}/b"}


def test_hiding_a_branch_takes_its_later_pages_and_spares_exceptions():
    tree, _ = overruled(hidden={"/a": "branch", "/a11": False, "/": "page"})
    assert [node.title for node in tree.nodes.values() if node.indexed] == ["/a11", "/b", "/t"]


@pytest.mark.parametrize(
    ("hidden", "shown"),
    [
        ({"/a11": False, "/a": "branch"}, []),
        ({"/a": "branch", "/a1": False}, ["/a1", "/a11"]),
        ({"/a1": "branch", "/a": "branch", f"{HOST}/a": False}, ["/a", "/a2", "/a?page=2"]),
    ],
)
def test_showing_a_page_again_reveals_only_what_was_hidden_with_it(hidden, shown):
    tree, _ = overruled(hidden=hidden)
    assert [node.title for node in tree.nodes.values() if node.indexed and node.title.startswith("/a")] == shown


def test_the_owners_order_beats_the_dates():
    tree = mined()
    tree.nodes[f"{HOST}/a1"].date, tree.nodes[f"{HOST}/a2"].date = "2020-01-01", "2021-01-01"
    tree, _ = overruled(tree=tree, order=[["/a", "/a1"]])
    assert [page.title for page in linked_children(tree, tree.nodes[f"{HOST}/a"])] == ["/a1", "/a2"]


def test_a_page_below_is_no_possible_parent():
    node = (tree := mined()).nodes[f"{HOST}/a"]
    node.rivals = tuple(Claim(HOST + path, 0.2, ()) for path in ("/a11", "/b"))
    assert [claim.parent for claim in tree.other_parents(node)] == [f"{HOST}/b"]


NAMES = st.sampled_from(["/", *PARENTS, "/a?page=2", "/gone"])
OVERRIDES = st.builds(
    Overrides,
    parents=st.dictionaries(NAMES, NAMES | st.just("")),
    moves=st.dictionaries(NAMES, NAMES),
    order=st.lists(st.lists(NAMES, max_size=3), max_size=3),
    titles=st.dictionaries(NAMES, st.sampled_from("xy")),
    hidden=st.dictionaries(NAMES, st.sampled_from(["page", "branch", False])),
)


@settings(deadline=None, max_examples=150)
@given(OVERRIDES, OVERRIDES)
def test_any_overrides_give_a_tree_and_leave_no_trace(earlier, later):
    tree = overrule(mined(), earlier, {})
    assert sorted(node.key for _, node in tree.walk()) == sorted(tree.nodes)
    assert all(child.parent == node.key for node in tree.nodes.values() for child in tree.children(node))
    assert as_mined(tree).nodes == mined().nodes
    assert overrule(tree, later, {}).nodes == overrule(mined(), later, {}).nodes
