"""The choice of the main menu (Keller §6.3.1.3), and with it the site's boundaries (§6.2.4.2)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import log

from msgspec import Struct

from cala_core.mining.detectors.local_menus import owner_of
from cala_core.mining.detectors.menu_miner import Menu, given_menu
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.readings import Edge, Reading, share

_FEWEST_PAGES_OF_A_SUBSITE = 4
_LEAST_CHANCE = 0.15  # for a site to have a main menu at all
_ENOUGH, _MANY = 6, 15  # entries
_SAMPLE = 15  # pages
_MAIN_NAME = re.compile(
    r"(?:main|primary|global|top|site)[-_]?(?:nav|menu)|(?:nav|menu)[-_]?(?:main|primary)| nav\b", re.I
)
_OTHER_NAME = re.compile(r"footer|meta|util|account|actions|secondary|service|legal|quick|social|lang", re.I)
_TOOL = re.compile(r"log-?in|sign-?in|account|cart|basket|checkout|wishlist|site-?map|privacy|terms|cookie|legal", re.I)


class Subsite(Struct, eq=False):
    """The host's own site, or a part with a main menu of its own: a language, a version, a department."""

    root: int
    pages: set[int]
    menus: dict[Menu, dict[str, float]]  # that may be its main menu, each with the features that need no tree
    is_given: bool = False  # the owner has named its main menu
    readings: dict[Menu, Reading] = {}

    @property
    def main_menu(self) -> Menu | None:
        menu = max(self.readings, key=lambda menu: self.readings[menu].impression)
        return menu if self.readings[menu].impression >= _LEAST_CHANCE else None

    def first_level(self, menu: Menu) -> list[int]:
        """The entries that a visitor sees without opening anything."""
        state = menu.state
        inside = (entry for entry in menu.entries if entry not in (HOME, self.root) and entry in state.entries)
        return [entry for entry in inside if len(state.entries[entry][1]) <= state.is_captioned]


def find_subsites(navigation: Navigation, menus: list[Menu]) -> list[Subsite]:
    """The most widely shown menu marks out a site, and the next one that its pages don't show marks out another."""
    subsites: list[Subsite] = []
    covered: set[int] = set()
    if given := given_menu(navigation):
        subsites.append(Subsite(HOME, given.pages, {given: {}}, is_given=True))
        covered |= given.pages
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
        ]
        if rivals:
            pages = widest.pages.union(*(menu.pages for menu in rivals)) - covered
            subsites.append(Subsite(root, pages, {menu: _looks(navigation, menu, root, len(pages)) for menu in rivals}))
            covered |= pages
    return subsites


def offer(subsites: list[Subsite], parents: list[int | None]) -> Iterator[Reading]:
    """Keller's K: the more of the site lies below a menu and the earlier it stands, the likelier it is the main one."""
    below, roots = _descendant_counts(parents), {subsite.root for subsite in subsites}
    for subsite in subsites:
        subsite.readings = {}
        for menu, looks in subsite.menus.items():
            entries = [entry for entry in menu.entries if entry not in (HOME, subsite.root)]
            on_top = [entry for entry in entries if parents[entry] in (subsite.root, None)]
            features = looks | {
                "are on top": len(on_top) / max(1, len(entries)),
                "have children": share(below[entry] > 0 for entry in entries),
                "share of the site": min(1, sum(below[entry] for entry in on_top) / len(subsite.pages)),
            }
            shown = menu.state.entries
            inside = (
                e for e in entries if e in shown and (subsite.root == HOME or (e in subsite.pages and e not in roots))
            )
            edges = [Edge(entry, subsite.root, 1, shown[entry][1], shown[entry][0]) for entry in inside]
            subsite.readings[menu] = Reading(
                "main menu", menu.element.region, edges, features, subsite, subsite.is_given
            )
        yield from subsite.readings.values()


def _samples(menu: Menu) -> list[int]:
    pages = sorted(menu.pages)
    return pages[:: max(1, len(pages) // _SAMPLE)]


def _is_beside_a_pager(menu: Menu) -> bool:
    """A link or two in the bar that holds "previous" and "next" are tools, not the site's sections."""
    states = [menu.element.state_on[page] for page in _samples(menu)]
    paged = sum(state.has_steps for state in states)
    return len(set(menu.entries) - {HOME}) <= 3 and paged > len(states) / 2


def _looks(navigation: Navigation, menu: Menu, root: int, pages: int) -> dict[str, float]:
    before = after = 0
    for page in _samples(menu):
        blocks = navigation.blocks[page]
        position = blocks.index(menu.element.blocks_on[page][0])
        is_own = [len(shown.outline.pages) < len(menu.pages) / 2 for shown in blocks]
        before += any(is_own[:position]) + (sum(len(shown.outline.links) for shown in blocks[:position]) > _MANY)
        after += any(is_own[position + 1 :]) + (position < len(blocks) / 2)
    entries = [entry for entry in menu.entries if entry not in (HOME, root)]
    links = [link for shown in menu.state.blocks for link in shown.outline.links]
    names = " ".join(shown.placed.block.path for shown in menu.state.blocks).replace("body", "", 1)
    return {
        "reach": len(menu.pages) / pages,
        "is early": (1 + after) / (1 + after + before),
        "size": log(max(1, min(len(entries), _ENOUGH))),
        "leads home": root in menu.state.entries,
        "is very long": len(entries) > _MANY,
        "fills its element": share(len(menu.entries) / len(menu.element.state_on[p].entries) for p in _samples(menu)),
        "submenus": log(1 + sum(link.depth > 0 for link in links)),
        "is named so": bool(_MAIN_NAME.search(names)),
        "is named otherwise": bool(_OTHER_NAME.search(names)),
        "are tools": share(bool(_TOOL.search(navigation.site.pages[entry].url)) for entry in entries),
        "lack words": share(not any(map(str.isalpha, link.label)) for link in links),
    }


def _descendant_counts(parents: list[int | None]) -> list[int]:
    counts = [0] * len(parents)
    for parent in parents:
        while parent is not None:
            counts[parent] += 1
            parent = parents[parent]
    return counts
