"""From a site's pages to its hierarchy: each witness proposes edges, and one verdict weighs them."""

from collections.abc import Collection, Iterable, Mapping

from cala_core.hierarchy import Hierarchy
from cala_core.mining import (
    active_items,
    breadcrumbs,
    client_menus,
    declared,
    folders,
    list_pages,
    local_menus,
    lone_links,
    main_menu,
    sequence,
    server_menus,
    up_links,
)
from cala_core.mining.evidence import Edge
from cala_core.mining.menu_miner import find_menus
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.nodes import build_hierarchy
from cala_core.mining.order import order_children
from cala_core.mining.pins import resolve_pins
from cala_core.mining.slots import find_slots
from cala_core.mining.verdict import Verdict
from cala_core.mining.witnesses import WITNESSES
from cala_core.site import Site


def mine(site: Site, pins: Mapping[str, str | None] | None = None, witnesses: Collection[str] = WITNESSES) -> Hierarchy:
    """`pins` fixes parents by URL or path. Leave some `witnesses` out to measure what they add."""
    navigation = Navigation(site)
    trails = breadcrumbs.find_trails(navigation)
    declared_trails = declared.declared_trails(navigation)
    menus = find_menus(navigation)
    subsites = main_menu.find_subsites(navigation, menus)
    slots = find_slots(navigation)
    chains = sequence.find_chains(navigation, slots)
    in_menus, in_lists = client_menus.propose(navigation, menus)
    main_menus = [subsite.menu for subsite in subsites]
    testimony: dict[str, Iterable[Edge]] = {
        "main menu": main_menu.propose(subsites),
        "client menu": in_menus,
        "server menu": server_menus.propose(menus),
        "trail": breadcrumbs.propose(navigation, trails),
        "local menu": local_menus.propose(navigation, [menu for menu in menus if menu not in main_menus]),
        "declared": declared.propose(navigation, declared_trails),
        "up link": up_links.propose(navigation, slots),
        "active item": active_items.propose(menus),
        "nested list": in_lists,
        "list page": list_pages.propose(navigation),
        "folder": folders.propose(navigation),
        "link": lone_links.propose(navigation),
    }
    verdict = Verdict(navigation)
    for witness, edges in testimony.items():
        if witness in witnesses:
            verdict.hear(witness, edges)
    verdict.decide()
    verdict.cross_examine()
    verdict.decide()
    if "sequence" in witnesses:
        verdict.hear("sequence", sequence.propose(chains, verdict.parent_of))
    verdict.cross_examine()
    pinned = resolve_pins(navigation, pins or {})
    for page, parent in pinned.items():
        if parent is None:
            verdict.candidates[page].clear()
        else:
            verdict.hear("pin", [Edge(page, parent, 1)])
    verdict.decide()
    verdict.rate()
    global LAST
    LAST = verdict, navigation, menus, subsites, trails, slots, chains

    parents = [verdict.parent_of(page) for page in range(navigation.size)]
    shown = {page: (HOME, *crumbs) for page, crumbs in declared_trails.items() if page != HOME}
    shown |= {page: (HOME,) * trail.from_home + trail.crumbs for page, trail in trails.items() if page != HOME}
    return build_hierarchy(
        navigation, verdict, order_children(navigation, parents, chains, list(pinned)), subsites, shown
    )
