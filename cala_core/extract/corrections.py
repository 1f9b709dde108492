"""The parts of a page whose meaning the owner has given, as groups of links that mix with no others."""

from collections.abc import Mapping

from lxml.etree import _Element as Element

from cala_core.extract.anchors import Anchor
from cala_core.extract.grouping import AnchorGroup
from cala_core.extract.simplify import find_groups
from cala_core.model.page import Given


def groups_with_corrections(
    root: Element, anchors: dict[Element, Anchor], given: Mapping[Element, Given]
) -> list[AnchorGroup]:
    """In the page's order. A given group's path begins with its meaning, which is that of the innermost part."""
    if not given:
        return find_groups(root, anchors)
    outer_first = sorted(given, key=lambda part: len(list(part.iterancestors())))
    meanings = {element: given[part] for part in outer_first for element in part.iter()}
    rest, groups = dict(anchors), []
    for meaning in Given:
        found = find_groups(root, {link: rest.pop(link) for link in anchors if meanings.get(link) is meaning})
        for group in _as_one(found) if meaning is Given.TRAIL else found:
            group.path = f" {meaning}{group.path}"
            for entry in group.entries:
                entry.path = f" {meaning}{entry.path}"
            groups.append(group)
    return sorted(groups + find_groups(root, rest), key=lambda group: group.entries[0].position)


def _as_one(groups: list[AnchorGroup]) -> list[AnchorGroup]:
    """A trail's steps may each be wrapped differently."""
    if len(groups) < 2:
        return groups
    shared = min((group.path for group in groups), key=len)
    while not all(f"{group.path} ".startswith(f"{shared} ") for group in groups):
        shared = shared.rpartition(" ")[0]
    entries = [entry for group in groups for entry in group.entries]
    return [AnchorGroup(groups[0].element, shared, entries)]
