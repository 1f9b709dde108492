"""ListWalker (Keller §6.3.1.1): a page's children are the entries that its menu shows and its parent's does not."""

from collections.abc import Iterator

from cala_core.mining.detectors.menu_miner import Element, Menu, State
from cala_core.mining.navigation import HOME
from cala_core.mining.readings import Edge, Reading, by_parent


def offer(menus: list[Menu]) -> Iterator[Reading]:
    walked: dict[Element, set[int]] = {}
    for menu in menus:
        placed = walked.setdefault(menu.element, {HOME})
        if len(menu.element.states) > 1 and not placed.issuperset(menu.entries):
            for edges in by_parent(_walk(menu, placed)).values():
                yield Reading("opened menu", menu.element.region, edges, {"is alone": len(edges) == 1})


def _walk(menu: Menu, placed: set[int]) -> Iterator[Edge]:
    state_on = menu.element.state_on
    root_state = min((state_on[page] for page in sorted(menu.pages)), key=lambda state: len(state.entries))
    first_level = [entry for entry in menu.entries if entry not in placed]
    placed.update(first_level)
    queue: list[tuple[tuple[int, ...], State]] = [((entry,), root_state) for entry in first_level]
    for path, above in queue:
        state = state_on.get(path[-1])
        if state is None or state is above or path[-1] not in state.entries:
            continue
        for entry, (label, headings) in state.entries.items():
            if entry not in above.entries and entry not in placed and _shows_path(state_on.get(entry), (*path, entry)):
                placed.add(entry)
                queue.append(((*path, entry), state))
                yield Edge(entry, path[-1], 1, headings, label)


def _shows_path(state: State | None, path: tuple[int, ...]) -> bool:
    """A child's own menu shows its ancestors, in order, before it. Otherwise the entry was a cross-link."""
    entries = iter(state.entries if state else ())
    return all(page in entries for page in path)
