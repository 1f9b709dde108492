"""Pins whose parent is in another site."""

from collections.abc import Container, Iterator

from cala_core.model.tree import Hierarchy, Node
from cala_core.overrides import Overrides, Pins
from cala_core.overrides.names import find_pinned, find_place
from cala_core.urls import host_key, page_key, resolve


def crossing_pins(
    tree: Hierarchy, overrides: Overrides, imported: Pins, parents_elsewhere: Container[str]
) -> Iterator[tuple[Node, str]]:
    """Each page with its parent's URL. A path would name a page of every site, so it cannot lead to another host.

    A page gives up its mined place only for one of `parents_elsewhere`, by `page_key`. A home page without a place has
    none to lose, so its parent may also be in a site that another workspace publishes to the same cluster.
    """
    for name, parent in overrides.pins(imported).items():
        if not parent or find_place(tree, parent) or not (node := find_pinned(tree, overrides, name)) or node.continues:
            continue
        url = resolve(tree.home, parent)
        is_free = node.key == tree.home and not node.elsewhere
        may_cross = url and ("//" in name or host_key(url) == host_key(node.key))
        if url and may_cross and (is_free or page_key(url) in parents_elsewhere):
            yield node, url
