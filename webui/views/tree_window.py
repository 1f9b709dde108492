"""What the explorer shows of a hierarchy: sizes, a window onto the tree, and the places to review."""

from collections import Counter
from weakref import WeakKeyDictionary

from msgspec import Struct, structs

from cala_core.model.tree import Hierarchy, Node

WINDOW = 100  # siblings on one page
MAX_DEPTH = 24  # levels on one page
DOUBTFUL = 0.75  # a place with less confidence is worth a look


class Twig(Struct):
    """A node and, if it is open, a window onto its children."""

    node: Node
    size: int
    start: int = 0
    children: list["Twig"] = []

    @property
    def later(self) -> int:
        return len(self.node.children) - self.start - len(self.children)


class TreeOverview(Struct, frozen=True):
    sizes: Counter[str]  # pages that can be found, at and below each key
    tops: list[Node]  # the home page, and the roots of sub-sites that have no parent
    unplaced: list[Node]  # those with most below them first
    doubtful: list[Node]  # the least certain first

    def opened(self, tree: Hierarchy, at: Node, start: int) -> list[Twig]:
        """The tree, open along the path to `at`, and showing its children from `start` on."""
        twig = self._window(tree, at, start)
        for above in reversed(tree.ancestors(at)[-MAX_DEPTH:]):
            position = above.children.index(twig.node.key)
            parent = self._window(tree, above, position - position % WINDOW)
            parent.children[position % WINDOW] = twig
            twig = parent
        if twig.node not in self.tops:
            return [twig]
        return [twig if top is twig.node else Twig(top, self.sizes[top.key]) for top in self.tops]

    def _window(self, tree: Hierarchy, node: Node, start: int) -> Twig:
        children = [Twig(tree.nodes[key], self.sizes[key]) for key in node.children[start : start + WINDOW]]
        return Twig(node, self.sizes[node.key], start, children)


_outlines: WeakKeyDictionary[Hierarchy, TreeOverview] = WeakKeyDictionary()
_visitors_trees: WeakKeyDictionary[Hierarchy, Hierarchy] = WeakKeyDictionary()


def visitors_tree(tree: Hierarchy) -> Hierarchy:
    """Without the `noindex` pages, except for those in the trail of a page that can be found."""
    if tree not in _visitors_trees:
        kept = {tree.home}
        for node in tree.nodes.values():
            key = node.key if node.url and node.indexed else None
            while key and key not in kept:
                kept.add(key)
                key = tree.nodes[key].parent
        nodes = (
            structs.replace(
                node,
                children=tuple(child for child in node.children if child in kept),
                continues=node.continues if node.continues in kept else None,
            )
            for node in tree.nodes.values()
            if node.key in kept
        )
        _visitors_trees[tree] = Hierarchy.of(tree.home, nodes)
    return _visitors_trees[tree]


def outline_of(tree: Hierarchy) -> TreeOverview:
    """Reads the whole tree once, and keeps the result for as long as the tree is in use."""
    if tree not in _outlines:
        nodes = [node for _, node in tree.walk()]
        sizes: Counter[str] = Counter()
        for node in reversed(nodes):
            sizes[node.key] += node.url is not None and node.indexed
            if node.parent:
                sizes[node.parent] += sizes[node.key]
        roots = [node for node in nodes if not node.parent and not node.continues]
        doubtful = (node for node in nodes if node.parent and node.url and node.confidence < DOUBTFUL)
        _outlines[tree] = TreeOverview(
            sizes,
            tops=[node for node in roots if tree.is_placed(node)],
            unplaced=sorted((node for node in roots if not tree.is_placed(node)), key=lambda node: -sizes[node.key]),
            doubtful=sorted(doubtful, key=lambda node: node.confidence),
        )
    return _outlines[tree]
