"""Pins whose parent is in another site."""

from collections.abc import Iterator
from functools import cache

from cala_core.model.tree import Hierarchy, Node
from cala_core.overrides import Pins
from cala_core.overrides.names import find_node, find_place
from cala_core.urls import folder_keys, host_key, resolve


def crossing_pins(tree: Hierarchy, pins: Pins) -> Iterator[tuple[Node, str]]:
    """Each page with its parent's URL. A path would name a page of every site, so it cannot lead to another host."""

    @cache
    def folders(host: str) -> set[str] | None:
        """Those that hold all the tree's pages on a host. A parent that is missing within them is a slip."""
        own = [set(folder_keys(key)) for key in tree.nodes if host_key(key) == host]
        return set.intersection(*own) if own else None

    for name, parent in pins.items():
        if not parent or find_place(tree, parent) or not (node := find_node(tree, name)) or node.continues:
            continue
        url = resolve(tree.home, parent)
        if url and ("//" in name or host_key(url) == host_key(node.key)):
            around = folders(host_key(url))
            if around is None or not around.issubset(folder_keys(url)):
                yield node, url
