""" "Up" links, known by their graph: many pages lead to few, without cycles, and those few link back."""

from collections import Counter
from collections.abc import Iterator

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.slots import Slot


def propose(navigation: Navigation, slots: dict[tuple[str, str], Slot]) -> Iterator[Edge]:
    for key, slot in slots.items():
        if strength := 1.0 if key == ("rel", "up") else _strength(navigation, slot):
            for page, target in slot.items():
                yield Edge(page, target, strength, key)


def _strength(navigation: Navigation, slot: Slot) -> float:
    fan_in = Counter(slot.values())
    below_home = [(page, target) for page, target in slot.items() if target != HOME]
    above = fan_in.keys() - {HOME}
    if not above or sum(fan_in[target] > 1 for target in above) < max(1, 0.5 * len(above)) or _has_cycles(slot):
        return 0
    sample = below_home[:: max(1, len(below_home) // 100)]
    links_back = sum(navigation.links_to(target, page) for page, target in sample) / len(sample)
    if links_back < 0.6:
        return 0
    # An author or a category in a byline is the same shape, but ends there. A real way up goes on.
    goes_on = sum(target in slot for target in above) / len(above)
    return (0.3 + 0.7 * min(1, 1.5 * goes_on)) * min(1, len(slot) / 6)


def _has_cycles(slot: Slot) -> bool:
    """Whether more than a stray pair of pages lead to each other."""
    mutual = sum(slot.get(target) == page for page, target in slot.items())
    return mutual > len(set(slot.values())) / 5
