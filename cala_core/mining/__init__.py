"""From a site's pages to its hierarchy: each witness proposes edges, and one votes weighs them.

Witnesses are heard in rounds, because some need to know what the others made of the site.
"""

from collections.abc import Container, Mapping
from typing import NamedTuple

from cala_core.mining.detectors import (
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
from cala_core.mining.detectors.menu_miner import Menu, find_menus
from cala_core.mining.detectors.parent_fitness import ParentFitness
from cala_core.mining.detectors.slots import Slot, find_slots
from cala_core.mining.inference.nodes import build_hierarchy
from cala_core.mining.inference.order import order_children
from cala_core.mining.inference.pins import resolve_pins
from cala_core.mining.inference.voting import Votes
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.witnesses import WITNESSES
from cala_core.model.tree import Hierarchy
from cala_core.site import Site
from cala_core.site.template import Role


class Structure(NamedTuple):
    tree: Hierarchy
    roles: dict[str, Role]  # by region of the template


def mine(site: Site, pins: Mapping[str, str | None] | None = None, witnesses: Container[str] = WITNESSES) -> Structure:
    """`pins` fixes parents by URL or path. Leave some `witnesses` out to measure what they add."""
    navigation = Navigation(site)
    menus, slots = find_menus(navigation), find_slots(navigation)
    trails, declared_trails = breadcrumbs.find_trails(navigation), declared.declared_trails(navigation)
    chains = sequence.find_chains(navigation, slots)
    votes = Votes(navigation, witnesses)

    votes.add("trail", breadcrumbs.propose(navigation, trails))
    votes.add("declared", declared.propose(navigation, declared_trails))
    in_menus, in_lists = client_menus.propose(navigation, menus)
    votes.add("client menu", in_menus)
    votes.add("nested list", in_lists)
    votes.add("server menu", server_menus.propose(menus))

    site_wide, local = local_menus.split_by_reach(navigation, menus)
    _hear_lists_and_links(navigation, votes, site_wide, local, slots)
    votes.add("active item", active_items.propose(menus))
    votes.decide()

    votes.add("local menu", local_menus.propose(navigation, local, votes))
    votes.decide()

    subsites = main_menu.find_subsites(navigation, menus, votes)
    votes.add("main menu", main_menu.propose(subsites))
    votes.decide()

    votes.add("sequence", sequence.propose(chains, votes.parents))
    votes.weigh_sources()
    pinned = resolve_pins(navigation, pins or {})
    votes.overrule(pinned)
    votes.decide()

    shown = {page: (HOME, *crumbs) for page, crumbs in declared_trails.items()}
    shown |= {page: (HOME,) * trail.from_home + trail.crumbs for page, trail in trails.items()}
    children = order_children(navigation, votes.parents, chains, list(pinned))
    roles = navigation.regions.roles(trail.region for trail in trails.values())
    return Structure(build_hierarchy(navigation, votes, children, subsites, shown), roles)


def _hear_lists_and_links(
    navigation: Navigation, votes: Votes, site_wide: dict[Menu, int], local: list[Menu], slots: list[Slot]
) -> None:
    """These would take any page for a parent, so they count by its fitness in the structure heard so far."""
    fitness = ParentFitness(navigation, votes.firm_edges(), site_wide, local)
    listed = list(fitness.weigh(list_pages.propose(navigation, fitness)))
    votes.add("list page", listed)
    votes.add("up link", fitness.weigh(up_links.propose(navigation, slots, listed)))
    votes.add("folder", fitness.weigh(folders.propose(navigation)))
    votes.add("link", fitness.weigh(lone_links.propose(navigation)))
    for menu, root in site_wide.items():
        votes.add("site-wide link", local_menus.entries_below(menu, root))
