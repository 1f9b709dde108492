"""Where pages would go if a correction were made."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

from cala_core.model.tree import Hierarchy

Trail = tuple[str, ...]  # names, down to a parent's own; empty for no place


class Shift(Struct, frozen=True):
    """The pages that go from one parent to one other."""

    old: Trail
    new: Trail
    pages: list[str]


def shifts_between(before: Hierarchy, after: Hierarchy) -> list[Shift]:
    """The largest first."""
    return shifts(before, {node.key: node.parent for node in after.nodes.values() if node.url}, after)


def shifts(before: Hierarchy, parents: Mapping[str, str | None], after: Hierarchy) -> list[Shift]:
    """Those of the pages that have other `parents`, which are nodes of `after`."""
    pages = defaultdict(list)
    for page, parent in parents.items():
        if (node := before.nodes.get(page)) and node.parent != parent:
            pages[node.parent, parent].append(page)
    found = [Shift(_trail(before, old), _trail(after, new), keys) for (old, new), keys in pages.items()]
    return sorted(found, key=lambda shift: -len(shift.pages))


def _trail(tree: Hierarchy, parent: str | None) -> Trail:
    """The home page is named only where it is the parent."""
    if not parent:
        return ()
    above = [step.name for step in tree.ancestors(tree.nodes[parent]) if step.key != tree.home]
    return *above, tree.nodes[parent].name
