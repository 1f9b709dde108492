"""Links that lead up, known by their graph: many pages lead to few, without cycles, and those few link back."""

from collections import Counter
from collections.abc import Iterable, Iterator

from cala_core.mining.detectors.slots import Slot
from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation


def propose(navigation: Navigation, slots: list[Slot], listed: Iterable[Edge]) -> Iterator[Edge]:
    """`listed` are the edges of list pages. Some "up" links skip levels, and then lead to no page that lists them."""
    lists = {(edge.child, edge.parent) for edge in listed}
    for slot in slots:
        if strength := 1.0 if slot.relation == "up" else _strength(navigation, slot):
            for page, target in slot.targets.items():
                yield Edge(page, target, strength * (1 if (page, target) in lists else 0.35), slot)


def _strength(navigation: Navigation, slot: Slot) -> float:
    targets = slot.targets
    fan_in = Counter(targets.values())
    above = fan_in.keys() - {HOME}
    if not above or sum(fan_in[target] > 1 for target in above) < 0.5 * len(above) or _has_cycles(targets):
        return 0
    below_home = [(page, target) for page, target in targets.items() if target != HOME]
    sample = below_home[:: max(1, len(below_home) // 60)]
    if sum(navigation.links_to(target, page) for page, target in sample) < 0.4 * len(sample):
        return 0
    # An author or a category in a byline has the same shape. But a way up goes on, or says "Up" wherever it leads.
    goes_on = sum(target in targets for target in above) / len(above)
    depths = navigation.link_depths
    rises = sum(depths[target] < depths[page] for page, target in sample) / len(sample)
    return (
        (0.25 + 0.75 * max(slot.is_worded_alike, min(1, 1.5 * goes_on)))
        * (0.3 + 0.7 * rises)
        * min(1, len(targets) / 6)
    )


def _has_cycles(targets: dict[int, int]) -> bool:
    """Whether more than a stray pair of pages lead to each other."""
    mutual = sum(targets.get(target) == page for page, target in targets.items())
    return mutual > len(set(targets.values())) / 5
