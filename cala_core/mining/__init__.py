"""From a site's pages to its hierarchy: each witness proposes edges, and one verdict weighs them.

Witnesses are heard in rounds, because some need to know what the others made of the site.
"""

from collections.abc import Container, Mapping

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
from cala_core.mining.menu_miner import Menu, find_menus
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.nodes import build_hierarchy
from cala_core.mining.order import order_children
from cala_core.mining.pins import resolve_pins
from cala_core.mining.slots import Slot, find_slots
from cala_core.mining.standing import Standing
from cala_core.mining.verdict import Verdict
from cala_core.mining.witnesses import WITNESSES
from cala_core.site import Site


def mine(site: Site, pins: Mapping[str, str | None] | None = None, witnesses: Container[str] = WITNESSES) -> Hierarchy:
    """`pins` fixes parents by URL or path. Leave some `witnesses` out to measure what they add."""
    navigation = Navigation(site)
    menus, slots = find_menus(navigation), find_slots(navigation)
    trails, declared_trails = breadcrumbs.find_trails(navigation), declared.declared_trails(navigation)
    chains = sequence.find_chains(navigation, slots)
    verdict = Verdict(navigation, witnesses)

    verdict.hear("trail", breadcrumbs.propose(navigation, trails))
    verdict.hear("declared", declared.propose(navigation, declared_trails))
    in_menus, in_lists = client_menus.propose(navigation, menus)
    verdict.hear("client menu", in_menus)
    verdict.hear("nested list", in_lists)
    verdict.hear("server menu", server_menus.propose(menus))

    site_wide, local = local_menus.split_by_reach(navigation, menus)
    _hear_lists_and_links(navigation, verdict, site_wide, local, slots)
    verdict.hear("active item", active_items.propose(menus))
    verdict.decide()

    verdict.hear("local menu", local_menus.propose(navigation, local, verdict))
    verdict.decide()

    subsites = main_menu.find_subsites(navigation, menus, verdict)
    verdict.hear("main menu", main_menu.propose(subsites))
    verdict.decide()

    verdict.hear("sequence", sequence.propose(chains, verdict.parents))
    verdict.cross_examine()
    pinned = resolve_pins(navigation, pins or {})
    verdict.overrule(pinned)
    verdict.decide()

    shown = {page: (HOME, *crumbs) for page, crumbs in declared_trails.items()}
    shown |= {page: (HOME,) * trail.from_home + trail.crumbs for page, trail in trails.items()}
    children = order_children(navigation, verdict.parents, chains, list(pinned))
    return build_hierarchy(navigation, verdict, children, subsites, shown)


def _hear_lists_and_links(
    navigation: Navigation, verdict: Verdict, site_wide: dict[Menu, int], local: list[Menu], slots: list[Slot]
) -> None:
    """These would take any page for a parent, so they count by its standing in the structure heard so far."""
    standing = Standing(navigation, verdict.firm_edges(), site_wide, local)
    listed = list(standing.weigh(list_pages.propose(navigation, standing)))
    verdict.hear("list page", listed)
    verdict.hear("up link", standing.weigh(up_links.propose(navigation, slots, listed)))
    verdict.hear("folder", standing.weigh(folders.propose(navigation)))
    verdict.hear("link", standing.weigh(lone_links.propose(navigation)))
    for menu, root in site_wide.items():
        verdict.hear("site-wide link", local_menus.entries_below(menu, root))
