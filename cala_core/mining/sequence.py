"""Previous/next chains. They give siblings their order and, as a book is read depth first, hint at parents."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.slots import Slot


def find_chains(navigation: Navigation, slots: dict[tuple[str, str], Slot]) -> list[list[int]]:
    """Pages in reading order."""
    steps = [slot for slot in slots.values() if len(set(slot.values())) >= 0.9 * len(slot)]
    steps = sorted((slot for slot in steps if not _is_swap(slot)), key=len, reverse=True)[:12]
    listed = {pair for outline in navigation.outlines if len(outline.targets) > 3 for pair in pairwise(outline.targets)}
    following: dict[int, int] = {}
    for slot in steps:
        if slot is slots.get(("rel", "next")) or any(_are_inverse(slot, other) for other in steps):
            forward = sum(pair in listed for pair in slot.items()) + (HOME in slot)
            backward = sum(pair[::-1] in listed for pair in slot.items()) + (HOME in slot.values())
            if forward > backward or (forward == backward and slot is slots.get(("rel", "next"))):
                following = slot | following
    chains = []
    for page in sorted(following.keys() - following.values()) or sorted(following)[:1]:
        chain = [page]
        while (page := following.pop(page, HOME)) != HOME:
            chain.append(page)
        chains.append(chain)
    return chains


def _is_swap(slot: Slot) -> bool:
    """A language switch leads there and back again."""
    return sum(slot.get(target) == page for page, target in slot.items()) > len(slot) / 2


def _are_inverse(slot: Slot, other: Slot) -> bool:
    return sum(other.get(target) == page for page, target in slot.items()) >= 0.7 * len(slot)


def propose(chains: list[list[int]], parent_of: Callable[[int], int | None]) -> Iterator[Edge]:
    """Given a first tree: where the chain walks it depth first, a page follows its parent or one of its relatives."""
    for number, chain in enumerate(chains):
        parents = [parent_of(page) for page in chain]
        agreement = Counter(
            parent in (before, parents[index])
            for index, (before, parent) in enumerate(zip(chain, parents[1:], strict=False))
            if parent is not None
        )
        if agreement[True] <= agreement[False]:
            continue
        latest: int | None = chain[0]
        for index in range(1, len(chain)):
            page, after = chain[index], parents[index + 1] if index + 1 < len(chain) else None
            if after is not None and after != page and after in (chain[index - 1], parents[index - 1]):
                yield Edge(page, after, 1, number)
            elif parents[index] is None and latest is not None:
                yield Edge(page, latest, 0.6, number)
            latest = latest if parents[index] is None else parents[index]
