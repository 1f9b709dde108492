"""Links that lead up, known by their graph: many pages lead to few, without cycles, and those few link back."""

from collections import Counter
from collections.abc import Iterator

from cala_core.mining.detectors.slots import Slot
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Edge, Reading, by_parent, share

_SAMPLE = 60  # pages
_NOT_LISTED = 0.35  # the strength of a link to a page that does not link back; some "up" links skip levels
_FEWEST_PAGES = 6  # for a slot to count in full
_MOST_MUTUAL = 0.2  # of its targets


def offer(navigation: Navigation, traits: PageTraits, slots: list[Slot]) -> Iterator[Reading]:
    for number, slot in enumerate(slots):
        fan_in = Counter(slot.targets.values())
        above = fan_in.keys() - {HOME}
        gathers = share(fan_in[target] > 1 for target in above)
        if slot.relation != "up" and (gathers < 1 / 2 or _has_cycles(slot.targets)):
            continue
        sample = list(slot.targets.items())[:: 1 + len(slot.targets) // _SAMPLE]
        depths = navigation.link_depths
        # An author or a category in a byline has the same shape. But a way up goes on, or says "Up" wherever it leads.
        features = {
            "says up": slot.relation == "up",
            "is worded alike": slot.is_worded_alike,
            "goes on": share(target in slot.targets for target in above),
            "rises": share(depths[target] < depths[page] for page, target in sample),
            "parent links them": share(navigation.links_to(target, page) for page, target in sample),
            "has few targets": 1 / max(1, len(above) - 1),
            "is on few pages": len(slot.targets) < _FEWEST_PAGES,
        }
        edges = (
            Edge(page, target, 1 if page in navigation.local_links[target] else _NOT_LISTED)
            for page, target in slot.targets.items()
        )
        for parent, children in by_parent(edges).items():
            of_parent = {"parent is a facet": traits.is_facet(parent), "parent is in menus": parent in traits.in_menus}
            yield Reading("up link", f"{slot.region} :{number}", children, features | of_parent)


def _has_cycles(targets: dict[int, int]) -> bool:
    """Whether more than a stray pair of pages lead to each other."""
    mutual = sum(targets.get(target) == page for page, target in targets.items())
    return mutual > _MOST_MUTUAL * len(set(targets.values()))
