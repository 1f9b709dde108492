"""Page assignment by highlighted menu items (Keller §6.3.1.2), whatever the class that highlights them is called."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import inf

from cala_core.mining.detectors.menu_miner import Element, Menu
from cala_core.mining.navigation import HOME, Outline
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Edge, Reading, by_parent
from cala_core.model.page import LONG_LIST
from cala_core.model.selector_paths import CLASS
from cala_core.site.template import PlacedBlock


def offer(traits: PageTraits, menus: list[Menu]) -> Iterator[Reading]:
    for element in dict.fromkeys(menu.element for menu in menus):
        for parent, edges in by_parent(_assign(element)).items():
            # A top section is highlighted on all its levels. A menu that changes with the section marks a nearer page.
            features = {
                "menu varies": float(len(element.states) > 1),
                "parent is site-wide": parent in traits.site_wide,
            }
            yield Reading("highlight", element.region, edges, features)


def _assign(element: Element) -> Iterator[Edge]:
    shown_on: dict[PlacedBlock, list[int]] = defaultdict(list)
    outlines: dict[PlacedBlock, Outline] = {}
    for page, blocks in element.blocks_on.items():
        for shown in blocks:
            if len(shown.outline.targets) <= LONG_LIST or page not in shown.outline.targets:
                shown_on[shown.placed].append(page)
                outlines[shown.placed] = shown.outline

    classes = {
        block: [_item_classes(block.block.styles[style]) for style in block.block.link_styles] for block in outlines
    }
    always: dict[tuple[int, int], frozenset[str]] = {}
    for block, outline in outlines.items():
        for target, link, names in zip(outline.targets, outline.links, classes[block], strict=True):
            if link.url:
                always[target, link.depth] = always.get((target, link.depth), names) & names

    for block, outline in outlines.items():
        marked = [
            (link.depth, target)
            for target, link, names in zip(outline.targets, outline.links, classes[block], strict=True)
            if target > HOME and link.url and names > always[target, link.depth]
        ]
        if len({depth for depth, _ in marked}) + 2 < len(marked):
            continue  # more than one path: stripes or icons, not a highlight
        for page in shown_on[block]:
            own_depth = outline.links[outline.targets.index(page)].depth if marked and page in outline.targets else inf
            if above := [(depth, target) for depth, target in marked if target != page and depth <= own_depth]:
                yield Edge(page, max(above, key=lambda entry: entry[0])[1])


@lru_cache(maxsize=1 << 12)
def _item_classes(style: str) -> frozenset[str]:
    """The classes of a link and of its own item, not of the items that it is nested in."""
    item = style.rfind(" li")
    return frozenset(CLASS.findall(style[item:] if item >= 0 else " ".join(style.split()[-2:])))
