"""From a site's pages to its hierarchy: detectors offer readings of the template, and inference chooses among them."""

from collections.abc import Container, Iterator, Mapping, Sequence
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
    peers,
    sequence,
    server_menus,
    up_links,
)
from cala_core.mining.detectors.menu_miner import find_menus
from cala_core.mining.detectors.slots import find_slots
from cala_core.mining.detectors.trail_candidates import Trail
from cala_core.mining.inference.joint import Inference
from cala_core.mining.inference.nodes import build_hierarchy
from cala_core.mining.inference.order import order_children
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Reading
from cala_core.mining.weights import WEIGHTS, Weights
from cala_core.mining.witnesses import WITNESSES
from cala_core.model.tree import Hierarchy
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from cala_core.site import Site
from cala_core.site.template import Role

_NO_VERDICTS: Mapping[str, bool] = {}


class Structure(NamedTuple):
    tree: Hierarchy
    roles: dict[str, Role]  # by region of the template
    readings: set[str]  # the names of all that were offered


def mine(
    site: Site,
    verdicts: Mapping[str, bool] = _NO_VERDICTS,
    classify: Classifier | None = None,
    witnesses: Container[str] = WITNESSES,
) -> Structure:
    """`verdicts` say which readings are right, by name. Leave some `witnesses` out to measure what they add."""
    classify = classify or Classifier(learn_classes(site))
    detected = Detected(site, [classify(page.url) for page in site.pages])
    return detected.structure(detected.infer(WEIGHTS, verdicts, witnesses))


class Detected:
    """All that the detectors find on a site. No weight goes into it, so fitting can infer from it again and again."""

    def __init__(self, site: Site, classes: Sequence[str | None]) -> None:
        self.navigation = navigation = Navigation(site)
        self._classes, self._traits = classes, PageTraits(navigation, classes)
        menus, slots, traits = find_menus(navigation), find_slots(navigation), self._traits
        site_wide, self._local = local_menus.split_by_reach(navigation, menus)
        self._trails, self._declared = breadcrumbs.find_trails(navigation), declared.declared_trails(navigation)
        self._chains = sequence.find_chains(navigation, slots)
        self.subsites = main_menu.find_subsites(navigation, menus)
        in_trails = tuple({trail.region for one in self._trails if one.is_certain for trail in one.trails.values()})
        self._readings = [
            *(reading for element in self._trails for reading in breadcrumbs.offer(navigation, traits, element)),
            *declared.offer(navigation, traits, self._declared),
            *client_menus.offer(navigation, traits, menus),
            *server_menus.offer(menus),
            *local_menus.offer(navigation, traits, site_wide, self._local),
            *active_items.offer(traits, menus),
            *list_pages.offer(navigation, traits),
            *up_links.offer(navigation, traits, [slot for slot in slots if not slot.region.startswith(in_trails)]),
            *folders.offer(navigation, traits),
            *lone_links.offer(navigation),
        ]

    def infer(
        self, weights: Weights, verdicts: Mapping[str, bool] = _NO_VERDICTS, witnesses: Container[str] = WITNESSES
    ) -> Inference:
        inference = Inference(self.navigation, self._traits, weights, witnesses, verdicts)
        inference.run(self._readings, self._follow_up)
        return inference

    def structure(self, inference: Inference) -> Structure:
        navigation, trails = self.navigation, self._believed_trails()
        shown = {page: (HOME, *crumbs) for page, crumbs in self._declared.items() if crumbs}
        shown |= {page: (HOME,) * trail.from_home + trail.crumbs for page, trail in trails.items()}
        children = order_children(navigation, inference.parents, self._chains, self.subsites)
        tree = build_hierarchy(navigation, inference, children, self.subsites, shown)
        for page, name in zip(navigation.site.pages, self._classes, strict=True):
            tree.nodes[page.url].url_class = name
        return Structure(tree, navigation.regions.roles(trail.region for trail in trails.values()), inference.offered)

    def _follow_up(self, parents: list[int | None]) -> Iterator[Reading]:
        yield from main_menu.offer(self.subsites, parents)
        yield from local_menus.offer_siblings(self._local, parents)
        yield from sequence.offer(self._chains, parents)
        yield from peers.offer(self._traits, parents)

    def _believed_trails(self) -> dict[int, Trail]:
        trails: dict[int, Trail] = {}
        for element in self._trails:
            if element.is_believed:
                trails |= element.trails
        return trails
