"""The choice of the main menu (Keller §6.3.1.3), and with it the site's boundaries (§6.2.4.2)."""

from collections.abc import Iterator

from msgspec import Struct

from cala_core.mining.evidence import Edge
from cala_core.mining.local_menus import owner_of
from cala_core.mining.menu_miner import Menu
from cala_core.mining.navigation import HOME, Navigation

_FEWEST_PAGES_OF_A_SUBSITE = 4


class Subsite(Struct):
    """The host's own site, or a part with a main menu of its own: a language, a version, a department."""

    root: int
    menu: Menu
    pages: set[int]

    @property
    def first_level(self) -> list[int]:
        """The entries that a visitor sees without opening anything, or below the only heading there is."""
        entries = self.menu.state.entries
        inside = [entry for entry in self.menu.entries if entry not in (HOME, self.root) and entry in entries]
        least = min((len(entries[entry][1]) for entry in inside), default=0)
        return [entry for entry in inside if len(entries[entry][1]) == least]


def find_subsites(navigation: Navigation, menus: list[Menu]) -> list[Subsite]:
    """Choose a main menu, then another for the pages that don't show it, and so on."""
    subsites: list[Subsite] = []
    covered: set[int] = set()
    candidates = [menu for menu in menus if len(set(menu.entries) - {HOME}) > 1 and _stands_first(navigation, menu)]
    while candidates := [menu for menu in candidates if len(menu.pages & covered) <= len(menu.pages) / 4]:
        rivals = [menu for menu in candidates if HOME in menu.pages] if not subsites else []
        widest = (rivals or candidates)[0]
        rivals = [menu for menu in rivals or candidates if len(menu.pages & widest.pages) >= 0.4 * len(widest.pages)]
        menu = max(rivals, key=lambda rival: _merit(navigation, rival))
        candidates.remove(menu)
        is_hosts = not subsites and (HOME in menu.pages or len(menu.pages) > len(navigation.voters) / 2)
        root = HOME if is_hosts else owner_of(navigation, menu)
        if root is not None and (is_hosts or (root != HOME and len(menu.pages) >= _FEWEST_PAGES_OF_A_SUBSITE)):
            subsites.append(Subsite(root, menu, menu.pages - covered))
            covered |= menu.pages
    return subsites


def _samples(menu: Menu) -> list[int]:
    pages = sorted(menu.pages)
    return pages[:: max(1, len(pages) // 15)]


def _stands_first(navigation: Navigation, menu: Menu) -> bool:
    """Leave out bars that are mostly other links, such as previous and next."""
    shares = [len(menu.entries) / len(menu.element.state_on[page].entries) for page in _samples(menu)]
    return max(shares) > 0.6


def _merit(navigation: Navigation, menu: Menu) -> float:
    """Keller's K: the more of the site lies below a menu and the earlier it stands, the likelier it is the main one."""
    before = after = 0
    for page in _samples(menu):
        blocks = navigation.blocks[page]
        position = blocks.index(menu.element.blocks_on[page][0])
        own = [len(shown.outline.pages) < 0.5 * len(menu.pages) for shown in blocks]
        before += any(own[:position])
        after += any(own[position + 1 :])
    entries = [entry for entry in menu.entries if entry != HOME]
    nested = {target for shown in menu.state.blocks for target in shown.outline.targets if target > HOME}
    hubs = sum(_is_hub(navigation, entry, menu) for entry in entries) / len(entries)
    size = min(len(entries), 6) / (1 + max(0, len(entries) - 15) / 15)
    earliness = (1 + 3 * after) / (1 + 3 * after + before * 3)
    return (
        len(menu.pages) * size * (0.5 + hubs + min(1, (len(nested) - len(entries)) / len(entries))) * (0.15 + earliness)
    )


def _is_hub(navigation: Navigation, page: int, menu: Menu) -> bool:
    """Whether a page leads on to pages that the site's templates don't."""
    local = (shown.outline for shown in navigation.blocks[page] if len(shown.outline.pages) < 0.5 * len(menu.pages))
    return len({target for outline in local for target in outline.targets if target > HOME} - {page}) >= 3


def propose(subsites: list[Subsite]) -> Iterator[Edge]:
    roots = {subsite.root for subsite in subsites}
    for subsite in subsites:
        entries = subsite.menu.state.entries
        for entry in subsite.menu.entries:
            if entry in entries and (subsite.root == HOME or (entry in subsite.pages and entry not in roots)):
                label, headings = entries[entry]
                yield Edge(entry, subsite.root, 1, subsite.root, headings, label)
