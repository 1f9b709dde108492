"""Parents from nesting: in menus (Keller's client menus, §6.3.1.1), and in tables of contents and site maps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from cala_core.mining.detectors.menu_miner import Menu
from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation, Outline

_FEWEST_LISTS_UNDER_A_CAPTION = 5


def propose(navigation: Navigation, menus: list[Menu]) -> tuple[list[Edge], list[Edge]]:
    """The edges of menus, and those of lists that stand on a page or two."""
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
                edge.source, edge.strength = region, 1 if edge.child in showing else 0.6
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
    return _shared_out(in_menus.values()), _shared_out(in_lists.values())


def _nested_entries(outline: Outline) -> Iterator[Edge]:
    for index, target in enumerate(outline.targets):
        if target > HOME and outline.heads[index] >= 0 and not outline.links[index].lead:
            owner, headings = outline.owner(index)
            if owner is not None and not outline.links[outline.heads[index]].lead:
                yield Edge(target, owner, 1, outline, headings, outline.links[index].label)


def _shared_out(rivals: Iterable[dict[int, Edge]]) -> list[Edge]:
    """A page that one source shows under several others belongs to each of them that much less."""
    edges = []
    for by_parent in filter(None, rivals):
        strongest = max(edge.strength for edge in by_parent.values())
        equals = sum(edge.strength == strongest for edge in by_parent.values())
        for edge in by_parent.values():
            edge.strength *= 1 if equals == 1 else 1.4 / equals
            edges.append(edge)
    return edges
