"""The nodes that the owner's words name."""

from cala_core.model.tree import Hierarchy, Node
from cala_core.urls import resolve


def find_node(tree: Hierarchy, name: str) -> Node | None:
    """By key, URL or path. `/guide#Topics` is a heading below that page, and `#Topics` one below the home page."""
    if name in tree.nodes:
        return tree.nodes[name]
    address, _, title = name.partition("#")
    page = tree.find(resolve(tree.home, address) or address)
    if not page or not title:
        return page
    headings = _mined_headings(tree, page)
    for heading in headings:
        if title.casefold() == (heading.overruled.title or heading.title).casefold():
            return heading
        headings += _mined_headings(tree, heading)
    return None if headings or not address.strip("/") else page


def _mined_headings(tree: Hierarchy, node: Node) -> list[Node]:
    """A heading keeps its name wherever it is moved."""
    children = (tree.nodes[key] for key in node.overruled.children or node.children)
    return [child for child in children if not child.url]


def find_place(tree: Hierarchy, name: str) -> Node | None:
    """The later pages of a list share the place of its first."""
    node = find_node(tree, name)
    return tree.nodes[node.continues] if node and node.continues else node
