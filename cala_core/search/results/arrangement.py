"""A flat page of hits, gathered under parents or laid out as a tree."""

from collections.abc import Sequence

from cala_core.search.catalog import crumb
from cala_core.search.indexing.records import NodeRecord
from cala_core.search.results import Branch, Group

_SMALLEST_GROUP = 3

Path = tuple[str, list[NodeRecord]]  # a hit's site, and its ancestors followed by itself
_Place = tuple[str, int]


def without_doubtful_steps(path: Path) -> Path:
    """Going up from the hit, the trail stops at the first doubtful parent. Only a home page is sure after that."""
    site, records = path
    for cut in reversed(range(len(records))):
        if records[cut].node.is_doubtful:
            return site, [*(above for above in records[:cut] if above.node.key == above.node.subsite), *records[cut:]]
    return path


def groups(paths: Sequence[Path]) -> list[Group]:
    """Each hit is in one group at most. The root makes none: being below it says nothing."""
    positions = {_place(records, records[-1]): position for position, (_, records) in enumerate(paths)}
    siblings: dict[_Place, Group] = {}
    for position, (_, records) in enumerate(paths):
        if len(records) > 2:
            siblings.setdefault(_place(records, records[-2]), Group(crumb(records[-2]), [])).hits.append(position)
    found = {parent: group for parent, group in siblings.items() if len(group.hits) >= _SMALLEST_GROUP}
    taken = {position for group in found.values() for position in group.hits}
    for parent, group in found.items():
        if parent in positions and positions[parent] not in taken:
            group.hits.insert(0, positions[parent])
    return sorted(found.values(), key=lambda group: min(group.hits))


def tree(paths: Sequence[Path]) -> list[Branch]:
    roots: list[Branch] = []
    branches: dict[_Place, Branch] = {}
    sites = {records[0].node.key: site for site, records in paths}

    def tree_order(position: int) -> tuple[str, list[tuple[bool, int]]]:
        """Another site's root stands after its siblings."""
        records = paths[position][1]
        return sites[records[0].node.key], [(record.above is None, record.position) for record in records]

    for position in sorted(range(len(paths)), key=tree_order):
        level, records = roots, paths[position][1]
        for record in records:
            if (place := _place(records, record)) not in branches:
                branches[place] = Branch(crumb(record), None, [])
                level.append(branches[place])
            level = branches[place].children
        branches[place].hit = position
    return roots


def _place(path: list[NodeRecord], record: NodeRecord) -> _Place:
    """The hits of several sites may share a trail, so a step is known by its root and not by the hit's site."""
    return path[0].node.key, record.id
