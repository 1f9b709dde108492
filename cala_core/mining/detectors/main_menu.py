"""The choice of the main menu (Keller §6.3.1.3), and with it the site's boundaries (§6.2.4.2)."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from cala_core.mining.detectors.local_menus import owner_of
from cala_core.mining.detectors.menu_miner import Menu
from cala_core.mining.evidence import Edge
from cala_core.mining.inference.voting import FIRM_SUPPORT, Votes
from cala_core.mining.navigation import HOME, Navigation

_FEWEST_PAGES_OF_A_SUBSITE = 4


class Subsite(Struct):
    """The host's own site, or a part with a main menu of its own: a language, a version, a department."""

    root: int
    menu: Menu
    pages: set[int]

    @property
    def first_level(self) -> list[int]:
        """The entries that a visitor sees without opening anything."""
        state = self.menu.state
        inside = (entry for entry in self.menu.entries if entry not in (HOME, self.root) and entry in state.entries)
        return [entry for entry in inside if len(state.entries[entry][1]) <= state.is_captioned]


def find_subsites(navigation: Navigation, menus: list[Menu], votes: Votes) -> list[Subsite]:
    """Choose a main menu, then another for the pages that don't show it, and so on.

    `votes` holds the tree as the other witnesses see it.
    """
    parents = votes.parents
    below = _descendant_counts(parents)
    subsites: list[Subsite] = []
    covered: set[int] = set()
    candidates = [menu for menu in menus if len(set(menu.entries) - {HOME}) > 1 and not _is_beside_a_pager(menu)]
    shown_on: dict[int, list[Menu]] = defaultdict(list)
    for menu in candidates:
        for page in menu.pages:
            shown_on[page].append(menu)
    for widest in sorted(candidates, key=lambda menu: HOME not in menu.pages):
        if len(widest.pages & covered) > len(widest.pages) / 4:
            continue
        is_hosts = not subsites and (HOME in widest.pages or len(widest.pages) > 0.8 * len(navigation.voters))
        root = HOME if is_hosts else owner_of(navigation, widest)
        if root is None or not (is_hosts or (root != HOME and len(widest.pages) >= _FEWEST_PAGES_OF_A_SUBSITE)):
            continue
        rivals = [
            menu
            for menu in shown_on[root if root in widest.pages else min(widest.pages)]
            if len(menu.pages & widest.pages) >= 0.4 * len(widest.pages)
            and len(menu.pages & covered) <= len(menu.pages) / 4
            and not _are_short_cuts(menu, root, votes)
        ]
        if rivals:
            menu = max(rivals, key=lambda rival: _merit(navigation, rival, root, parents, below))
            subsites.append(Subsite(root, menu, menu.pages - covered))
            covered |= menu.pages
    return subsites


def _are_short_cuts(menu: Menu, root: int, votes: Votes) -> bool:
    """Whether half of the entries lead to pages that plainly stand deeper in the site."""
    places = (votes.chosen(entry) for entry in menu.entries if entry != root)
    deeper = sum(place is not None and place.parent != root and place.support >= FIRM_SUPPORT for place in places)
    return 2 * deeper >= len(menu.entries)


def _samples(menu: Menu) -> list[int]:
    pages = sorted(menu.pages)
    return pages[:: max(1, len(pages) // 15)]


def _is_beside_a_pager(menu: Menu) -> bool:
    """A link or two in the bar that holds "previous" and "next" are tools, not the site's sections."""
    states = [menu.element.state_on[page] for page in _samples(menu)]
    paged = sum(state.has_steps for state in states)
    return len(set(menu.entries) - {HOME}) <= 3 and paged > len(states) / 2


def _merit(navigation: Navigation, menu: Menu, root: int, parents: list[int | None], below: list[int]) -> float:
    """Keller's K: the more of the site lies below a menu and the earlier it stands, the likelier it is the main one."""
    before = after = 0
    for page in _samples(menu):
        blocks = navigation.blocks[page]
        position = blocks.index(menu.element.blocks_on[page][0])
        sizes = [len(shown.outline.links) for shown in blocks]
        own = [len(shown.outline.pages) < 0.5 * len(menu.pages) for shown in blocks]
        before += any(own[:position]) + (sum(sizes[:position]) > 15)
        after += any(own[position + 1 :]) + (position < len(blocks) / 2)
    earliness = (1 + after) / (1 + after + before)
    entries = [entry for entry in menu.entries if entry not in (HOME, root)]
    on_top = [entry for entry in entries if parents[entry] in (root, None)]
    coverage = min(1, sum(below[entry] for entry in on_top) / len(menu.pages))
    size = min(len(entries), 5) / (1 + max(0, len(entries) - 15) / 30)
    shares = [len(menu.entries) / len(menu.element.state_on[page].entries) for page in _samples(menu)]
    return (
        len(menu.pages)
        * size
        * (0.1 + len(on_top) / max(1, len(entries)))
        * (0.2 + coverage)
        * (0.15 + earliness)
        * min(1, sum(shares) / len(shares) + 0.4)
    )


def _descendant_counts(parents: list[int | None]) -> list[int]:
    counts = [0] * len(parents)
    for parent in parents:
        while parent is not None:
            counts[parent] += 1
            parent = parents[parent]
    return counts


def propose(subsites: list[Subsite]) -> Iterator[Edge]:
    roots = {subsite.root for subsite in subsites}
    for subsite in subsites:
        entries = subsite.menu.state.entries
        for entry in subsite.menu.entries:
            if entry in entries and (subsite.root == HOME or (entry in subsite.pages and entry not in roots)):
                label, headings = entries[entry]
                yield Edge(entry, subsite.root, 1, subsite.root, headings, label)
