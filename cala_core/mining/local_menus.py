"""Joins each menu to the page whose section it serves: the inter-menu problem that Keller §6.3.1.3 leaves open.

The pages that show a menu are a section, and a section's own page is the one through which visitors enter it.
"""

from collections.abc import Callable, Iterator, Set
from statistics import median_low

from cala_core.mining.evidence import Edge
from cala_core.mining.menu_miner import Menu
from cala_core.mining.navigation import HOME, Navigation


def split_by_reach(navigation: Navigation, menus: list[Menu]) -> tuple[dict[Menu, int], list[Menu]]:
    """The menus that a whole site or sub-site shows, each with its home page; and those of sections.

    The first kind may be a main menu or a footer's pages, but as well the latest posts or the months of an archive.
    """
    site_wide: dict[Menu, int] = {}
    sites: list[tuple[int, set[int]]] = []
    for menu in menus:
        around = next((site for site in sites if len(menu.pages & site[1]) > len(menu.pages) / 2), None)
        if (
            around is None
            and len(menu.pages) > len(menu.entries) * 2
            and (root := owner_of(navigation, menu)) is not None
        ):
            sites.append(around := (root, menu.pages))
        if around and around[0] in menu.pages and len(menu.pages) > max(len(around[1]) / 2, len(menu.entries) * 2):
            site_wide[menu] = around[0]
    return site_wide, [menu for menu in menus if menu not in site_wide]


def entries_below(menu: Menu, owner: int) -> Iterator[Edge]:
    for entry in menu.entries:
        label, headings = menu.state.entries.get(entry, ("", ()))
        yield Edge(entry, owner, 1, menu, headings, label)


def propose(navigation: Navigation, menus: list[Menu], parent_of: Callable[[int], int | None]) -> Iterator[Edge]:
    """`parent_of` is a first verdict. A page that it, or a narrower menu, puts inside a section is not its entrance."""
    narrowest = {entry: menu for menu in menus for entry in menu.entries}
    for menu in menus:
        inside = {
            page
            for page in menu.pages
            if parent_of(page) in menu.pages or (page in narrowest and narrowest[page].pages < menu.pages)
        }
        if (owner := owner_of(navigation, menu, inside - set(menu.entries[:1]))) is not None:
            yield from entries_below(menu, owner)


def owner_of(navigation: Navigation, menu: Menu, inside: Set[int] = frozenset()) -> int | None:
    """The page that shows the menu nearest to the home page, and of those the one most linked from outside."""
    if HOME in menu.pages:
        return HOME
    depths, entries = navigation.link_depths, set(menu.entries)
    pages = (menu.pages - inside - set(menu.entries[1:])) or menu.pages
    nearest = min(depths[page] for page in pages)

    def links_from_outside(page: int) -> int:
        sources = navigation.linked_from[page]
        return sum(len(s.pages) for s in sources if s.pages[0] not in menu.pages or s.pages[-1] not in menu.pages)

    ranked = sorted(((links_from_outside(page), page) for page in pages if depths[page] == nearest), reverse=True)
    outsiders = [(links, page) for links, page in ranked if page not in entries]
    if outsiders and outsiders[0][0] >= ranked[0][0] * 0.8:
        return outsiders[0][1] if len(outsiders) == 1 or outsiders[1][0] < outsiders[0][0] else None
    # A menu may begin with its section's own page, which the rest of the site then prefers to the other entries.
    first, *others = menu.entries
    typical = median_low(map(links_from_outside, others[:20])) if others else 0
    is_logo = navigation.blocks[menu.state.pages[-1]][0].outline.targets == (first,)
    return first if ranked[0][1] == first and (is_logo or links_from_outside(first) > 2 * typical) else None
