"""The overrides that a tree does not follow, each with its reason."""

from collections.abc import Container, Iterator
from itertools import pairwise

from msgspec import Struct

from cala_core.model.tree import Hierarchy, Node
from cala_core.overrides import Overrides, Pins
from cala_core.overrides.names import find_pinned, find_place, find_subject
from cala_core.urls import host_key, page_key, resolve

NO_SUCH_PAGE = "no such page was indexed"
NO_SUCH_KIND = "no page is of this kind"
NO_SUCH_URL = "no URL matches this pattern of [classes]"
NO_SUCH_SITE = "this address in [estate] is no site or host, nor a folder with a weight"
NO_SUCH_READING = "no part of the site is read in this way"


class Unmet(Struct, frozen=True):
    setting: str
    name: str  # the key of its entry
    reason: str

    @property
    def may_be_elsewhere(self) -> bool:
        """One file serves many sites, so what this site lacks may be another's."""
        return self.reason in (NO_SUCH_PAGE, NO_SUCH_KIND, NO_SUCH_URL, NO_SUCH_SITE)

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def unmet(tree: Hierarchy, overrides: Overrides, imported: Pins) -> Iterator[Unmet]:
    """`tree` has been overruled with these."""
    for name, parent in overrides.pins(imported).items():
        setting = "moves" if name in overrides.moves else "parents" if name in overrides.parents else "import"
        if reason := _why_not_moved(tree, find_pinned(tree, overrides, name), parent, is_imported=setting == "import"):
            yield Unmet(setting, name, reason)
    for before, name in (pair for run in overrides.order for pair in pairwise(run)):
        if reason := _why_not_after(tree, name, before):
            yield Unmet("order", name, reason)
    for setting, names in (("titles", overrides.titles), ("hidden", overrides.hidden)):
        yield from (Unmet(setting, name, NO_SUCH_PAGE) for name in names if not find_subject(tree, name))
    if overrides.kinds:
        known = {name for node in tree.nodes.values() for name in (node.url_class, node.mined_kind)}
        yield from (Unmet("kinds", kind, NO_SUCH_KIND) for kind in overrides.kinds if kind not in known)


def waiting_home(tree: Hierarchy, parents_elsewhere: Container[str]) -> Iterator[Unmet]:
    """The pin of the home page, if it is kept although no known site has its parent."""
    home = tree.nodes[tree.home]
    if (pin := home.elsewhere) and pin.witness == "pin" and page_key(pin.url) not in parents_elsewhere:
        yield Unmet("parents", home.key, _no_such_parent(home, pin.url))


def why_not_below(tree: Hierarchy, node: Node, parent: Node | None) -> str | None:
    if node.key == tree.home:
        return "the home page has no parent" if parent else None
    if parent and not tree.can_adopt(parent.key, node):
        return f"below {parent.url or parent.title} it would be its own ancestor"
    return None


def _why_not_moved(tree: Hierarchy, node: Node | None, parent_name: str | None, *, is_imported: bool) -> str | None:
    parent = find_place(tree, parent_name) if parent_name else None
    if not node:
        return NO_SUCH_PAGE
    if parent_name and not parent:
        has_left = node.elsewhere and node.elsewhere.witness == "pin"
        return None if has_left else _no_such_parent(node, parent_name)
    if node.continues:
        return "it is a later page of a list, and stands where the first does" if parent else None
    if node.parent == (parent and parent.key) or (is_imported and tree.parent_page(node) == parent):
        return None
    return why_not_below(tree, node, parent) or "another pin or an edit names the same page"


def _no_such_parent(node: Node, name: str) -> str:
    is_on_another_host = host_key(resolve(node.key, name) or node.key) != host_key(node.key)
    return f"its parent {name} was not indexed" + ", or is private" * is_on_another_host


def _why_not_after(tree: Hierarchy, name: str, before_name: str) -> str | None:
    node, before = find_subject(tree, name), find_place(tree, before_name)
    if not node:
        return NO_SUCH_PAGE
    if not before:
        return f"it is to follow {before_name}, which was not indexed"
    is_near = node.parent and node.parent in (before.key, before.parent)
    return None if is_near else f"it is to follow {before_name}, which stands elsewhere"
