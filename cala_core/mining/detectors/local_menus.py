"""Joins each menu to the page whose section it serves: the inter-menu problem that Keller §6.3.1.3 leaves open.

The pages that show a menu are a section, and a section's own page is the one through which visitors enter it.
"""

from collections import Counter
from collections.abc import Iterator, Set

from cala_core.mining.detectors.menu_miner import Menu
from cala_core.mining.evidence import Edge
from cala_core.mining.inference.voting import Votes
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


def entries_below(menu: Menu, owner: int, strength: float = 1) -> Iterator[Edge]:
    for entry in menu.entries:
        label, headings = menu.state.entries.get(entry, ("", ()))
        yield Edge(entry, owner, strength, menu, headings, label)


def propose(navigation: Navigation, menus: list[Menu], votes: Votes) -> Iterator[Edge]:
    """Builds on a first votes. A page that it, or a narrower menu, puts inside a section is not its entrance."""
    narrowest = {entry: menu for menu in menus for entry in menu.entries}
    for menu in menus:
        inner = {page for page in menu.pages if page in narrowest and narrowest[page].pages < menu.pages}
        inner.update(menu.entries)
        inside = inner | {
            page
            for page in menu.pages
            for parent in votes.firm_candidates(page)
            if parent in inner or not inner.isdisjoint(votes.ancestors(parent))
        }
        if (owner := owner_of(navigation, menu, inside)) is not None:
            yield from entries_below(menu, owner)
        elif parents := Counter(
            parent
            for entry in menu.entries
            if (parent := votes.parents[entry]) is not None and parent not in menu.entries
        ):
            # Entries are siblings, so those that have a place show the others theirs.
            yield from entries_below(menu, parents.most_common(1)[0][0], strength=0.35)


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
    entry_nearness = sorted(map(nearness, others[:20] or [first]))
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
