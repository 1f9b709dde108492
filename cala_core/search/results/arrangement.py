"""A flat page of hits, gathered under parents or laid out as a tree."""

from collections.abc import Sequence

from cala_core.search.catalog import Ref, crumb
from cala_core.search.indexing.records import NodeRecord
from cala_core.search.results import Branch, Group

_SMALLEST_GROUP = 3

Path = tuple[str, list[NodeRecord]]  # a hit's site, and its ancestors followed by itself


def without_doubtful_steps(path: Path) -> Path:
    """Going up from the hit, the trail stops at the first doubtful parent. Only a home page is sure after that."""
    site, records = path
    cut = max((level for level, record in enumerate(records) if record.node.is_doubtful), default=0)
    return site, [*(above for above in records[:cut] if above.node.key == above.node.subsite), *records[cut:]]


def groups(paths: Sequence[Path]) -> list[Group]:
    """Each hit is in one group at most. The root makes none: being below it says nothing."""
    positions = {(site, records[-1].id): position for position, (site, records) in enumerate(paths)}
    siblings: dict[Ref, Group] = {}
    for position, (site, records) in enumerate(paths):
        if len(records) > 2:
            siblings.setdefault((site, records[-2].id), Group(crumb(records[-2]), [])).hits.append(position)
    found = {parent: group for parent, group in siblings.items() if len(group.hits) >= _SMALLEST_GROUP}
    taken = {position for group in found.values() for position in group.hits}
    for parent, group in found.items():
        if parent in positions and positions[parent] not in taken:
            group.hits.insert(0, positions[parent])
    return sorted(found.values(), key=lambda group: min(group.hits))


def tree(paths: Sequence[Path]) -> list[Branch]:
    roots: list[Branch] = []
    branches: dict[Ref, Branch] = {}
    for position, (site, records) in sorted(enumerate(paths), key=lambda hit: (hit[1][0], hit[1][1][-1].position)):
        level = roots
        for record in records:
            if (site, record.id) not in branches:
                branches[site, record.id] = Branch(crumb(record), None, [])
                level.append(branches[site, record.id])
            level = branches[site, record.id].children
        branches[site, records[-1].id].hit = position
    return roots
