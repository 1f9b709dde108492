"""Joins each menu to the page whose section it serves: the inter-menu problem that Keller §6.3.1.3 leaves open.

The pages that show a menu are a section, and a section's own page is the one through which visitors enter it.
"""

from cala_core.mining.evidence import Edge
from cala_core.mining.menu_miner import Menu
from cala_core.mining.navigation import HOME, Navigation


def propose(navigation: Navigation, menus: list[Menu]) -> tuple[list[Edge], list[Edge]]:
    """The edges of sections' menus, and those of menus that a whole site shows.

    The second kind may be a footer's pages, but as well the latest posts or the months of an archive.
    """
    local: list[Edge] = []
    site_wide: list[Edge] = []
    sites: list[tuple[int, set[int]]] = []
    for menu in menus:
        if (owner := owner_of(navigation, menu)) is None:
            continue
        if not any(len(menu.pages & pages) > len(menu.pages) / 2 for _, pages in sites):
            sites.append((owner, menu.pages))
        is_site_wide = any(root == owner and len(menu.pages) > len(pages) / 2 for root, pages in sites)
        is_site_wide &= len(menu.pages) > len(menu.entries) * 2
        for entry in menu.entries:
            label, headings = menu.state.entries.get(entry, ("", ()))
            (site_wide if is_site_wide else local).append(Edge(entry, owner, 1, menu, headings, label))
    return local, site_wide


def owner_of(navigation: Navigation, menu: Menu) -> int | None:
    """The page that shows the menu nearest to the home page, and of those the one most linked from outside."""
    if HOME in menu.pages:
        return HOME
    depths, entries = navigation.link_depths, set(menu.entries)
    nearest = min(depths[page] for page in menu.pages)

    def merit(page: int) -> tuple[int, bool, bool]:
        outside = sum(
            len(source.pages)
            for source in navigation.linked_from[page]
            if source.pages[-1] not in menu.pages or source.pages[0] not in menu.pages
        )
        return outside, page not in entries, page == menu.entries[0]

    ranked = sorted(((merit(page), page) for page in menu.pages if depths[page] == nearest), reverse=True)
    outsiders = [(merits, page) for merits, page in ranked if page not in entries]
    (best, *_), page = ranked[0]
    if outsiders and outsiders[0][0][0] >= best * 0.8:
        tied = len(outsiders) > 1 and outsiders[1][0] == outsiders[0][0]
        return None if tied else outsiders[0][1]
    stands_out = len(ranked) == 1 or best > 2 * ranked[1][0][0]
    return page if stands_out and page == menu.entries[0] else None
