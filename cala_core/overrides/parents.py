"""The parents that pins give, without a loop."""

from cala_core.mining.inference.forest import forest
from cala_core.model.tree import Hierarchy
from cala_core.overrides import Pins


def parents_with(tree: Hierarchy, pins: Pins) -> dict[str, str | None]:
    """The parent of each node that is pinned, or has to give way to a pin. All are named by key.

    Of pins that close a loop, the last is left out. Where a page is pinned below one that was mined below it, that
    one's branch is lifted out first.
    """
    pins = _without_loops(pins)
    parents = dict(pins)

    def parent_of(key: str) -> str | None:
        return parents.get(key, tree.nodes[key].parent)

    def loop_above(key: str | None) -> list[str]:
        path: list[str] = []
        while key and key not in path:
            path.append(key)
            key = parent_of(key)
        return path[path.index(key) :] if key else []

    for page in pins:
        while loop := loop_above(page):
            lifted = next(key for key in reversed(loop) if key not in pins)
            parents[lifted] = tree.nodes[parent_of(lifted) or lifted].parent
    return parents


def _without_loops(pins: Pins) -> Pins:
    keys = list(dict.fromkeys(filter(None, (*pins, *pins.values()))))
    numbers = {key: number for number, key in enumerate(keys)}
    edges = [(numbers[page], numbers[parent]) for page, parent in pins.items() if parent]
    possible = forest(len(keys), edges)
    return {page: parent for page, parent in pins.items() if not parent or possible[numbers[page]] is not None}
