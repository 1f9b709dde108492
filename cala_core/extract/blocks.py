"""Groups of entries as the blocks that are stored."""

import re
from functools import lru_cache
from operator import attrgetter

from msgspec.structs import replace

from cala_core.extract.anchors import Anchor
from cala_core.extract.grouping import AnchorGroup
from cala_core.model.page import Block, Link, number_styles, pack

_LEVEL_CLASS = re.compile(r"\.(?:[^.#\s]*[-_])?(?:level|lvl|depth|indent|tier)[-_]?(\d)(?!\d)", re.IGNORECASE)
_long_list_of, _depth_of, _path_of = attrgetter("long_list"), attrgetter("depth"), attrgetter("path")


def as_block(group: AnchorGroup) -> Block:
    entries = group.entries
    has_long_list = any(map(_long_list_of, entries))
    if has_long_list:
        if len(entries) == 1 and (block := entries[0].long_list):
            return replace(block, path=group.path[1:], heading=group.heading)
        entries = [unfolded for entry in entries for unfolded in _unfold(entry)]
    if len(entries) > 2 and not any(map(_depth_of, entries)):
        _indent(entries, len(group.path))
    links = [Link(entry.url, entry.label, entry.depth, entry.element.get("rel", ""), entry.lead) for entry in entries]
    paths, styled = number_styles(map(_path_of, entries))
    styles = tuple([path[len(group.path) :] for path in paths])
    return Block(group.path[1:], pack(links), styles, styled, group.heading, not has_long_list)


def _unfold(entry: Anchor) -> list[Anchor]:
    if not (block := entry.long_list):
        return [entry]
    return [
        Anchor(
            entry.element,
            link.url,
            link.label,
            link.lead,
            path=entry.path + block.styles[style],
            depth=entry.depth + link.depth,
        )
        for link, style in zip(block.links, block.link_styles, strict=True)
    ]


def _indent(entries: list[Anchor], start: int) -> None:
    """A flat list may show its levels by numbered classes, or by spaces that don't collapse.

    <li class="level-1"><a href="/tea">Tea</a> <li class="level-2"><a href="/green">Green</a>
    <tr><td><a href="/tea">Tea</a> <tr><td>&nbsp;&nbsp;<a href="/green">Green</a>
    """
    levels = [_level_class(entry.path[start:]) for entry in entries]
    if len(set(levels)) == 1 and " t" in entries[0].path[start:]:
        levels = [_leading_spaces(entry) for entry in entries]
    if levels[0] == min(levels) < max(levels):
        for entry, level in zip(entries, levels, strict=True):
            entry.depth = level - levels[0]


@lru_cache(maxsize=1 << 14)
def _level_class(style: str) -> int:
    level = _LEVEL_CLASS.search(style)
    return int(level[1]) if level else 0


def _leading_spaces(entry: Anchor) -> int:
    parent = entry.element.getparent() if entry.url else entry.element
    return 0 if parent is None or (parent.text or "").strip() else (parent.text or "").count("\xa0")
