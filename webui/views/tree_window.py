"""What the explorer shows of a hierarchy: sizes, and a window onto the tree."""

from collections import Counter
from functools import cached_property
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from cala_core.model.tree import Hierarchy, Node

WINDOW = 100  # siblings on one page
MAX_DEPTH = 24  # levels on one page
UNPLACED = "unplaced"  # the key of the heading that gathers the branches without a place


class Twig(Struct):
    """A node and, if it is open, a window onto its children."""

    node: Node
    size: int
    start: int = 0
    children: list["Twig"] = []

    @property
    def later(self) -> int:
        return len(self.node.children) - self.start - len(self.children)


class TreeView:
    """A site as one reader may browse it. In `tree`, every branch can be reached from one of `tops`."""

    def __init__(self, tree: Hierarchy, *, for_owner: bool) -> None:
        nodes = dict(tree.nodes) if for_owner else _for_visitors(tree)
        self.tree = Hierarchy(tree.home, nodes)
        roots = [root for root in self.tree.roots() if not root.continues]
        self.tops = [root for root in roots if tree.is_placed(root)]
        self.sizes = _sizes(nodes, roots)  # pages that can be found, at and below each key
        self.unplaced = sorted((root for root in roots if not tree.is_placed(root)), key=lambda n: -self.sizes[n.key])
        if self.unplaced:
            nodes[UNPLACED] = Node(UNPLACED, "Other pages", children=tuple(root.key for root in self.unplaced))
            nodes |= {root.key: replace(root, parent=UNPLACED) for root in self.unplaced}
            self.sizes[UNPLACED] = sum(self.sizes[root.key] for root in self.unplaced)
            self.tops.append(nodes[UNPLACED])

    @cached_property
    def names(self) -> dict[str, str]:
        """What to find each node by."""
        nodes = (node for node in self.tree.nodes.values() if not node.continues and node.key != UNPLACED)
        return {node.key: f"{node.title}\n{node.label}".casefold() for node in nodes}

    def opened(self, at: Node, start: int) -> list[Twig]:
        """The tree, open along the path to `at`, and showing its children from `start` on."""
        twig = self._window(at, start)
        for above in reversed(self.tree.ancestors(at)[-MAX_DEPTH:]):
            position = above.children.index(twig.node.key)
            parent = self._window(above, position - position % WINDOW)
            parent.children[position % WINDOW] = twig
            twig = parent
        if twig.node not in self.tops:
            return [twig]
        return [twig if top is twig.node else Twig(top, self.sizes[top.key]) for top in self.tops]

    def _window(self, node: Node, start: int) -> Twig:
        children = [Twig(self.tree.nodes[key], self.sizes[key]) for key in node.children[start : start + WINDOW]]
        return Twig(node, self.sizes[node.key], start, children)


_views: WeakKeyDictionary[Hierarchy, dict[bool, TreeView]] = WeakKeyDictionary()


def view_of(tree: Hierarchy, *, for_owner: bool) -> TreeView:
    """Reads the whole tree once, and keeps the result for as long as the tree is in use."""
    views = _views.setdefault(tree, {})
    if for_owner not in views:
        views[for_owner] = TreeView(tree, for_owner=for_owner)
    return views[for_owner]


def _sizes(nodes: dict[str, Node], roots: list[Node]) -> Counter[str]:
    from_the_top = list(roots)
    for node in from_the_top:
        from_the_top += map(nodes.__getitem__, node.children)
    sizes = {node.key: int(node.url is not None and node.indexed) for node in from_the_top}
    for node in reversed(from_the_top):
        if node.parent:
            sizes[node.parent] += sizes[node.key]
    return Counter(sizes)


def _for_visitors(tree: Hierarchy) -> dict[str, Node]:
    """Without the `noindex` pages, except for those in the trail of a page that can be found."""
    kept = {tree.home}
    for node in tree.nodes.values():
        key = node.key if node.url and node.indexed else None
        while key and key not in kept:
            kept.add(key)
            key = tree.nodes[key].parent
    return {
        node.key: replace(
            node,
            children=tuple(child for child in node.children if child in kept),
            continues=node.continues if node.continues in kept else None,
        )
        for node in tree.nodes.values()
        if node.key in kept
    }
