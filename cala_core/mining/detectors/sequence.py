"""Previous/next chains. They give siblings their order, and a page between two siblings is one of them."""

from collections.abc import Iterator
from itertools import pairwise

from cala_core.mining.detectors.slots import Slot
from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation

_MOST_SLOTS = 12


def find_chains(navigation: Navigation, slots: list[Slot]) -> list[list[int]]:
    """Pages in reading order. Of two slots that undo each other, "next" is the one that runs as the site's lists do."""
    steps = [slot for slot in slots if len(set(slot.targets.values())) >= 0.9 * len(slot.targets)]
    steps = sorted((slot for slot in steps if not _undoes(slot, slot)), key=lambda slot: -len(slot.targets))
    steps = steps[:_MOST_SLOTS]
    lists = (outline for outline in navigation.outlines if steps and len(outline.targets) > 2)
    listed = {pair for outline in lists for pair in pairwise(outline.targets) if outline.pages[0] not in pair}
    following: dict[int, int] = {}
    for slot in steps:
        if slot.relation == "next" or any(_undoes(other, slot) for other in steps):
            forward = sum(pair in listed for pair in slot.targets.items()) + (HOME in slot.targets)
            backward = sum(pair[::-1] in listed for pair in slot.targets.items()) + (HOME in slot.targets.values())
            if forward + (slot.relation == "next") > backward:
                following = slot.targets | following
    chains = []
    for page in sorted(following.keys() - following.values()) or sorted(following)[:1]:
        chain = [page]
        while (page := following.pop(page, HOME)) != HOME:
            chain.append(page)
        chains.append(chain)
    return chains


def _undoes(back: Slot, forth: Slot) -> bool:
    return sum(back.targets.get(target) == page for page, target in forth.targets.items()) >= 0.7 * len(forth.targets)


def propose(chains: list[list[int]], parents: list[int | None]) -> Iterator[Edge]:
    """Places pages that a first votes left out, on chains that walk its tree depth first as a book is read."""
    for number, chain in enumerate(chains):
        placed = [(page, parent) for page in chain if (parent := parents[page]) is not None]
        fitting = sum(parent in before for before, (_, parent) in pairwise(placed))
        if fitting < 0.6 * (len(placed) - 1):
            continue
        latest, waiting = chain[0] if parents[chain[0]] is None else parents[chain[0]], []
        for before, page in pairwise(chain):
            parent = parents[page]
            if parent is None:
                waiting.append((before, page))
                continue
            # Where the next page's parent stands just before the gap, the gap holds its elder children.
            above = parent if waiting and parent == waiting[0][0] else latest
            yield from (Edge(gap, above, 1, number) for _, gap in waiting if above is not None)
            latest, waiting = parent, []
        yield from (Edge(gap, latest, 0.6, number) for _, gap in waiting if latest is not None)
