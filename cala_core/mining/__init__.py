"""From a site's pages to its hierarchy: each witness proposes edges, and one verdict weighs them."""

from collections.abc import Collection, Mapping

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
from cala_core.mining.standing import by_standing, standings
from cala_core.mining.verdict import Verdict
from cala_core.mining.witnesses import WITNESSES
from cala_core.site import Site


def mine(site: Site, pins: Mapping[str, str | None] | None = None, witnesses: Collection[str] = WITNESSES) -> Hierarchy:
    """`pins` fixes parents by URL or path. Leave some `witnesses` out to measure what they add."""
    navigation = Navigation(site)
    trails = breadcrumbs.find_trails(navigation)
    declared_trails = declared.declared_trails(navigation)
    menus = find_menus(navigation)
    slots = find_slots(navigation)
    chains = sequence.find_chains(navigation, slots)
    verdict = Verdict(navigation, witnesses)

    client, nested = client_menus.propose(navigation, menus)
    site_wide, local = local_menus.split_by_reach(navigation, menus)
    structure = {
        "client menu": client,
        "server menu": list(server_menus.propose(menus)),
        "trail": list(breadcrumbs.propose(navigation, trails)),
        "declared": list(declared.propose(navigation, declared_trails)),
        "nested list": nested,
    }
    nesting = [edge for witness in structure for edge in structure[witness] if edge.strength > 0.5]
    in_menus = {page for edge in nesting for page in (edge.child, edge.parent)}
    in_menus.update(entry for menu in local for entry in menu.entries)
    prominent = in_menus.union(*(menu.entries for menu in site_wide if len(menu.entries) <= 10))
    standing = standings(navigation, prominent)
    listed = list_pages.propose(navigation, nesting, in_menus, prominent, {HOME, *site_wide.values()})
    listed = list(by_standing(listed, standing))
    for witness, edges in structure.items():
        verdict.hear(witness, edges)
    for menu, root in site_wide.items():
        verdict.hear("site-wide link", local_menus.entries_below(menu, root))
    verdict.hear("up link", by_standing(up_links.propose(navigation, slots, listed), standing))
    verdict.hear("active item", active_items.propose(menus))
    verdict.hear("list page", listed)
    verdict.hear("folder", by_standing(folders.propose(navigation), standing))
    verdict.hear("link", by_standing(lone_links.propose(navigation), standing))
    verdict.decide()
    verdict.hear("local menu", local_menus.propose(navigation, local, verdict))
    verdict.decide()
    subsites = main_menu.find_subsites(navigation, menus, [verdict.parent_of(page) for page in range(navigation.size)])
    verdict.hear("main menu", main_menu.propose(subsites))
    verdict.decide()
    verdict.cross_examine()
    verdict.hear("sequence", sequence.propose(chains, verdict.parent_of))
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
