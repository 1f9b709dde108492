"""Parents from nesting: in menus (Keller's client menus, §6.3.1.1), and in tables of contents and site maps."""

from collections import defaultdict
from collections.abc import Iterator

from cala_core.mining.detectors.menu_miner import Menu
from cala_core.mining.navigation import HOME, Navigation, Outline
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Edge, Reading, by_parent, share

_FEWEST_LISTS_UNDER_A_CAPTION = 5
_NOT_ON_ITS_PAGE = 0.6  # the strength of an entry whose own page does not show the menu
_SHARED = 1.4  # the strength that is left for all of an entry's places together


def offer(navigation: Navigation, traits: PageTraits, menus: list[Menu]) -> Iterator[Reading]:
    """Nesting in a block that many pages show is a menu's. On a page or two, it is a table of contents."""
    elements = dict.fromkeys(menu.element for menu in menus)
    menu_regions = {blocks[0].placed.region for element in elements for blocks in element.blocks_on.values()}
    regions: dict[Outline, str] = {}
    for page in navigation.voters:
        for shown in navigation.blocks[page]:
            regions.setdefault(shown.outline, shown.placed.region)
    in_menus: dict[tuple[str, int], dict[int, Edge]] = defaultdict(dict)
    in_lists: dict[tuple[str, int], dict[int, Edge]] = defaultdict(dict)
    headed: dict[tuple[str, int], dict[int, set[Outline]]] = defaultdict(lambda: defaultdict(set))
    for outline, region in regions.items():
        if max(outline.heads) < 0:
            continue
        is_menu = not navigation.is_own(outline) or (region in menu_regions and outline.pages[0] in outline.targets)
        showing = set(outline.pages)
        for edge in _nested_entries(outline):
            if is_menu:
                edge.strength = 1 if edge.child in showing else _NOT_ON_ITS_PAGE
                known = in_menus[region, edge.child].setdefault(edge.parent, edge)
                known.strength = max(known.strength, edge.strength)
            else:
                in_lists[region, edge.child].setdefault(edge.parent, edge)
                headed[region, edge.parent][edge.child].add(outline)
    for (region, head), children in headed.items():
        # A link that stands over other pages wherever it appears is a caption, such as "Contents".
        showings = [outline for outlines in children.values() for outline in outlines]
        if len(set(showings)) >= _FEWEST_LISTS_UNDER_A_CAPTION and len(showings) < 1.5 * len(children):
            for child in children:
                del in_lists[region, child][head]
    for kind, claims in (("submenu", in_menus), ("contents", in_lists)):
        by_region: dict[str, list[Edge]] = defaultdict(list)
        for (region, _), rivals in claims.items():
            by_region[region] += _shared_out(rivals)
        for region, in_region in by_region.items():
            for parent, edges in by_parent(in_region).items():
                features = {
                    "are site-wide": share(edge.child in traits.site_wide for edge in edges),
                    "parent is in menus": parent in traits.in_menus,
                    "parent links them": share(edge.child in navigation.local_links[parent] for edge in edges),
                    "is alone": len(edges) == 1,
                }
                yield Reading(kind, region, edges, features)


def _nested_entries(outline: Outline) -> Iterator[Edge]:
    for index, target in enumerate(outline.targets):
        if target > HOME and outline.heads[index] >= 0 and not outline.links[index].lead:
            owner, headings = outline.owner(index)
            if owner is not None and not outline.links[outline.heads[index]].lead:
                yield Edge(target, owner, 1, headings, outline.links[index].label)


def _shared_out(rivals: dict[int, Edge]) -> list[Edge]:
    """A page that one element shows under several others belongs to each of them that much less."""
    strongest = max((edge.strength for edge in rivals.values()), default=0)
    equals = sum(edge.strength == strongest for edge in rivals.values())
    for edge in rivals.values():
        edge.strength *= 1 if equals == 1 else _SHARED / equals
    return list(rivals.values())
