"""The nodes that the owner's words name."""

import re

from cala_core.model.tree import Hierarchy, Node
from cala_core.overrides import Overrides
from cala_core.urls import folder_keys, page_key, resolve

_HEADING_KEY = re.compile(r"heading-[\da-f]{8}")  # how the made-up key of a heading ends


def find_node(tree: Hierarchy, name: str) -> Node | None:
    """By key, URL or path. `/guide#Topics` is a heading below that page, and `#Topics` one below the home page."""
    if name in tree.nodes:
        return tree.nodes[name]
    address, _, title = name.partition("#")
    page = tree.find(resolve(tree.home, address) or address)
    if not page or not title:
        return page
    if _HEADING_KEY.fullmatch(title):
        return tree.nodes.get(f"{page.key}#{title}")
    headings = _mined_headings(tree, page)
    for heading in headings:
        if title.casefold() == (heading.overruled.title or heading.title).casefold():
            return heading
        headings += _mined_headings(tree, heading)
    return None if headings or not address.strip("/") else page


def name_in_overrides(tree: Hierarchy, node: Node) -> str:
    """One by which `find_node` finds it. A heading goes by its title, unless another has that too."""
    by_title = f"{node.key.partition('#')[0]}#{node.overruled.title or node.title}"
    return by_title if not node.url and find_node(tree, by_title) is node else node.key


def _mined_headings(tree: Hierarchy, node: Node) -> list[Node]:
    """A heading keeps its name wherever it is moved."""
    children = (tree.nodes[key] for key in node.overruled.children or node.children)
    return [child for child in children if not child.url]


def find_place(tree: Hierarchy, name: str) -> Node | None:
    """The later pages of a list share the place of its first."""
    node = find_node(tree, name)
    return tree.nodes[node.continues] if node and node.continues else node


def find_subject(tree: Hierarchy, name: str) -> Node | None:
    """The node to move, sort, rename or hide. The page above one that has gone must not suffer that in its stead."""
    node = find_node(tree, name)
    if not node or not node.url or node.key == name:
        return node
    address, _, heading = name.partition("#")
    return None if heading or stands_in_for(resolve(tree.home, address) or address, node.key, tree.home) else node


def find_pinned(tree: Hierarchy, overrides: Overrides, name: str) -> Node | None:
    """`parents` and a CMS may name a page by any of its aliases."""
    return find_subject(tree, name) if name in overrides.moves else find_node(tree, name)


def stands_in_for(url: str, page: str, home: str) -> bool:
    """Whether `url`, which leads to `page`, looks deleted: such a page often redirects to a folder above, or home."""
    if page_key(url) in (page_key(page), *folder_keys(page)):
        return False
    return page == home or page_key(page) in folder_keys(url)
