"""A flat page of hits, gathered under parents or laid out as a tree."""

from collections.abc import Sequence

from cala_core.search.catalog import Ref, crumb
from cala_core.search.records import Card
from cala_core.search.results import Branch, Group

_SMALLEST_GROUP = 3

Path = tuple[str, list[Card]]  # a hit's site, and its ancestors followed by itself


def groups(paths: Sequence[Path]) -> list[Group]:
    """Each hit is in one group at most. The root makes none: being below it says nothing."""
    positions = {(site, cards[-1].number): position for position, (site, cards) in enumerate(paths)}
    siblings: dict[Ref, Group] = {}
    for position, (site, cards) in enumerate(paths):
        if len(cards) > 2:
            siblings.setdefault((site, cards[-2].number), Group(crumb(cards[-2]), [])).hits.append(position)
    found = {parent: group for parent, group in siblings.items() if len(group.hits) >= _SMALLEST_GROUP}
    taken = {position for group in found.values() for position in group.hits}
    for parent, group in found.items():
        if parent in positions and positions[parent] not in taken:
            group.hits.insert(0, positions[parent])
    return sorted(found.values(), key=lambda group: min(group.hits))


def tree(paths: Sequence[Path]) -> list[Branch]:
    roots: list[Branch] = []
    branches: dict[Ref, Branch] = {}
    for position, (site, cards) in sorted(enumerate(paths), key=lambda hit: (hit[1][0], hit[1][1][-1].number)):
        level = roots
        for card in cards:
            if (site, card.number) not in branches:
                branches[site, card.number] = Branch(crumb(card), None, [])
                level.append(branches[site, card.number])
            level = branches[site, card.number].children
        branches[site, cards[-1].number].hit = position
    return roots
