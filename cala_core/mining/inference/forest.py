"""From ranked edges to a forest."""

from collections import defaultdict
from collections.abc import Iterable

MAX_DEPTH = 32


def forest(size: int, edges: Iterable[tuple[int, int]]) -> list[int | None]:
    """Each page's parent: the first that `edges`, as page and parent, offer it which does not lie below it."""
    parents: list[int | None] = [None] * size
    toward_root = list(range(size))
    for page, parent in edges:
        if parents[page] is None:
            root = parent
            while toward_root[root] != root:
                toward_root[root] = toward_root[toward_root[root]]  # halves the way for the next time
                root = toward_root[root]
            if root != page:
                parents[page], toward_root[page] = parent, root
    _cut_chains(parents)
    return parents


def _cut_chains(parents: list[int | None]) -> None:
    """Pages that each lead only to the next are a sequence, not ever deeper levels: leave the far ones unplaced."""
    children: dict[int | None, list[int]] = defaultdict(list)
    for page, parent in enumerate(parents):
        children[parent].append(page)
    level, depth = children[None], 0
    while level := [child for page in level for child in children.get(page, ())]:
        depth += 1
        for page in level if depth > MAX_DEPTH else ():
            parents[page] = None
