"""Joins each menu to the page whose section it serves: the inter-menu problem that Keller §6.3.1.3 leaves open.

The pages that show a menu are a section, and a section's own page is the one through which visitors enter it.
"""

from collections import Counter
from collections.abc import Iterator, Set
from math import log

from cala_core.mining.detectors.menu_miner import Menu
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Edge, Reading, share

_MOST_OWNERS = 2  # of each kind, that are offered for one menu
_SAMPLE = 20  # entries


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


def entries_below(menu: Menu, owner: int) -> list[Edge]:
    entries = ((entry, *menu.state.entries.get(entry, ("", ()))) for entry in menu.entries if entry != owner)
    return [Edge(entry, owner, 1, headings, label) for entry, label, headings in entries]


def offer(
    navigation: Navigation, traits: PageTraits, site_wide: dict[Menu, int], local: list[Menu]
) -> Iterator[Reading]:
    for menu, root in site_wide.items():
        features = {"size": log(len(menu.entries)), "are peers": _uniformity(traits, menu)}
        yield Reading("utility bar", menu.element.region, entries_below(menu, root), features)
    narrowest = {entry: menu for menu in local for entry in menu.entries}
    for menu in local:
        inner = {page for page in menu.pages if page in narrowest and narrowest[page].pages < menu.pages}
        entrances = _entrances(menu, inner, navigation.link_depths)
        likeliest, title = owner_of(navigation, menu, inner), _title_link(navigation, menu)
        others = menu.entries[1:]
        listers = Counter(page for entry in others[:_SAMPLE] for page in _listers(navigation, menu, entry))
        owners = [
            likeliest,
            title,
            menu.entries[0],
            *entrances[:_MOST_OWNERS],
            *dict(listers.most_common(_MOST_OWNERS)),
        ]
        for owner in dict.fromkeys(owner for owner in owners if owner is not None):
            if edges := entries_below(menu, owner):
                features = {
                    "is likeliest": owner == likeliest,
                    "titles it": owner == title,
                    "is an entrance": (owner in entrances) / max(1, len(entrances)),
                    "is its first entry": owner == menu.entries[0],
                    "lists them": listers[owner] / max(1, len(others[:_SAMPLE])),
                    "are its peers": share(traits.are_peers(edge.child, owner) for edge in edges),
                    "parent is site-wide": owner in traits.site_wide,
                    "are site-wide": share(edge.child in traits.site_wide for edge in edges),
                    "is home": owner == HOME,
                }
                yield Reading("local menu", menu.element.region, edges, features, menu)


def offer_siblings(local: list[Menu], parents: list[int | None]) -> Iterator[Reading]:
    """The entries of a menu are siblings, so those that have a place show the others theirs."""
    for menu in local:
        entries = set(menu.entries)
        placed = Counter(parent for entry in menu.entries if (parent := parents[entry]) is not None)
        for parent, count in placed.most_common(1):
            if parent not in entries:
                edges = [edge for edge in entries_below(menu, parent) if count > (parents[edge.child] == parent)]
                yield Reading("menu of siblings", menu.element.region, edges, {"share placed": count / len(entries)})


def _uniformity(traits: PageTraits, menu: Menu) -> float:
    """The latest posts are all of one class, unlike a footer's pages."""
    return share(traits.are_peers(entry, menu.entries[-1]) for entry in menu.entries)


def _listers(navigation: Navigation, menu: Menu, entry: int) -> set[int]:
    """The pages outside the menu's section that link to an entry in a block of their own."""
    own = filter(navigation.is_own, navigation.linked_from[entry])
    return {page for outline in own for page in outline.pages if page not in menu.pages}


def owner_of(navigation: Navigation, menu: Menu, inside: Set[int] = frozenset()) -> int | None:
    """The page that titles the menu; else the one that shows it nearest to the home page, most linked from outside."""
    if HOME in menu.pages:
        return HOME
    if (title := _title_link(navigation, menu)) is not None:
        return title
    depths = navigation.link_depths

    def nearness(page: int) -> tuple[int, int]:
        sources = navigation.linked_from[page]
        outside = (source for source in sources if not menu.pages.issuperset((source.pages[0], source.pages[-1])))
        return -depths[page], sum(len(source.pages) for source in outside)

    first, *others = menu.entries
    entry_nearness = sorted(map(nearness, others[:_SAMPLE] or [first]))
    typical = entry_nearness[(len(entry_nearness) - 1) // 2]
    ranked = sorted(((nearness(page), page) for page in _entrances(menu, inside, depths)), reverse=True)
    if first in menu.pages and _is_own_page(navigation, menu, first, nearness(first)[1] > 2 * typical[1]):
        depth, links = nearness(first)
        if not ranked or (depth, 0.8 * links) > ranked[0][0]:
            return first
    is_clear = bool(ranked) and ranked[0][0] >= typical and (len(ranked) == 1 or ranked[1][0] < ranked[0][0])
    return ranked[0][1] if is_clear else None


def _entrances(menu: Menu, inside: Set[int], depths: list[int]) -> list[int]:
    """The pages nearest to the home page that show the menu, but are neither in it nor below it."""
    sizes = {page: len(menu.element.state_on[page].entries) for page in menu.pages.difference(inside, menu.entries)}
    # A higher page may show this menu too, among others.
    largest = 1.5 * min(sizes.values(), default=0) + 1
    pages = [page for page, size in sizes.items() if size <= largest]
    nearest = min((depths[page] for page in pages), default=0)
    return [page for page in pages if depths[page] == nearest]


def _is_own_page(navigation: Navigation, menu: Menu, first: int, is_preferred: bool) -> bool:
    """A menu may begin with its section's own page: a home page of its own, or the one most linked from outside."""
    is_logo = navigation.blocks[menu.state.pages[-1]][0].outline.targets == (first,)
    is_translation = not navigation.speaks_as_home(first) and len(menu.pages) > 2 * len(menu.entries)
    is_translation &= all(navigation.link_depths[first] < navigation.link_depths[entry] for entry in menu.entries[1:])
    return (is_logo or is_translation or is_preferred) and not _lends_its_link(navigation, menu, first)


def _title_link(navigation: Navigation, menu: Menu) -> int | None:
    """A lone link that stands just before the menu wherever that is shown, and hardly anywhere else."""
    pages = sorted(menu.pages - set(menu.entries[:1]))
    titles = set()
    for page in pages[:: max(1, len(pages) // 10)]:
        blocks = navigation.blocks[page]
        position = blocks.index(menu.element.blocks_on[page][0])
        titles.add(blocks[position - 1].outline if position else None)
    title = titles.pop() if len(titles) == 1 else None
    if title is None or len(title.targets) > 1 or title.targets[0] <= HOME or len(title.pages) > len(menu.pages) + 1:
        return None
    return title.targets[0] if title.targets[0] not in menu.entries[1:] and len(title.pages) > 1 else None


def _lends_its_link(navigation: Navigation, menu: Menu, entry: int) -> bool:
    """Whether the entry is a section like the others, to which a wider menu leads under a name for them all."""
    outlines = (shown.outline for shown in menu.element.state_on.get(entry, menu.state).blocks)
    has_submenu = any(outline.targets[head] == entry for outline in outlines for head in outline.heads if head >= 0)
    widest = max(navigation.linked_from[entry], key=lambda outline: len(outline.pages))
    return has_submenu and not navigation.is_title(widest.links[widest.targets.index(entry)].label, entry)
