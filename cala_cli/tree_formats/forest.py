"""What is to be shown, flattened into rows: no form has to recurse, however deep a site's tree is."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from cala_core.model.tree import Hierarchy, Node


class TreeRow(Struct, gc=False):
    node: Node
    depth: int
    below: int  # pages under it, shown or not
    is_last: bool  # among its siblings
    opens: bool = False  # its children follow
    closes: int = 0  # how many ancestors end with it


class Forest(Struct):
    placed: list[TreeRow] = []
    unplaced: list[TreeRow] = []

    def add_site(self, tree: Hierarchy, levels: int | None) -> None:
        for root in tree.roots():
            if not root.continues:
                (self.placed if tree.is_placed(root) else self.unplaced).extend(_rows(tree, root, levels))

    def add_branch(self, tree: Hierarchy, top: Node, levels: int | None) -> None:
        self.placed.extend(_rows(tree, tree.nodes[top.continues or top.key], levels))

    def __iter__(self) -> Iterator[TreeRow]:
        yield from self.placed
        yield from self.unplaced


def _rows(tree: Hierarchy, top: Node, levels: int | None) -> list[TreeRow]:
    rows: list[TreeRow] = []
    below: Counter[str] = Counter()
    for depth, node in reversed(list(tree.walk(top))):
        if node.parent:
            below[node.parent] += below[node.key] + bool(node.url)
        if levels is None or depth <= levels:
            is_last = not node.parent or tree.nodes[node.parent].children[-1] == node.key
            step = (rows[-1].depth if rows else 0) - depth
            rows.append(TreeRow(node, depth, below[node.key], is_last, opens=step > 0, closes=max(-step, 0)))
    return rows[::-1]
