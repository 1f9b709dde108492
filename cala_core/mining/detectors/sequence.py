"""Previous/next chains. They give siblings their order, and a page between two siblings is one of them."""

from collections.abc import Iterator
from itertools import chain, pairwise

from cala_core.mining.detectors.slots import Slot
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.readings import Edge, Reading

_MOST_SLOTS = 12
_DISTINCT = 0.9  # of a slot's targets, where it holds a step
_UNDONE = 0.7  # of a slot's steps, by its counterpart
_IN_TREE_ORDER = 0.6  # of a chain's steps
_AT_THE_END = 0.6  # the strength of an edge with a placed page on one side only


def find_chains(navigation: Navigation, slots: list[Slot]) -> list[list[int]]:
    """Pages in reading order. Of two slots that undo each other, "next" is the one that runs as the site's lists do."""
    steps = [slot for slot in slots if len(set(slot.targets.values())) >= _DISTINCT * len(slot.targets)]
    steps = sorted((slot for slot in steps if not _undoes(slot, slot)), key=lambda slot: -len(slot.targets))
    steps = steps[:_MOST_SLOTS]
    listed = _listed_pairs(navigation) if steps else set()
    following: dict[int, int] = {}
    for slot in steps:
        if slot.relation == "next" or any(_undoes(other, slot) for other in steps):
            forward = sum(pair in listed for pair in slot.targets.items()) + (HOME in slot.targets)
            backward = sum(pair[::-1] in listed for pair in slot.targets.items()) + (HOME in slot.targets.values())
            if (forward, slot.relation == "next") > (backward, False):
                following = slot.targets | following
    chains = []
    for page in sorted(following.keys() - following.values()) or sorted(following)[:1]:
        chains.append([page])
        while (page := following.pop(page, HOME)) != HOME:
            chains[-1].append(page)
    return chains


def _listed_pairs(navigation: Navigation) -> set[tuple[int, int]]:
    """The pages that follow one another in a block, or in a list whose items are blocks of their own."""
    blocks = ((outline.pages[0], outline.targets) for outline in navigation.outlines)
    runs = ((page, [link.target for link in run]) for page, own in enumerate(navigation.runs) for run in own.values())
    lists = ((page, targets) for page, targets in chain(blocks, runs) if len(targets) > 2)
    return {pair for page, targets in lists for pair in pairwise(targets) if page not in pair}


def _undoes(back: Slot, forth: Slot) -> bool:
    return sum(back.targets.get(target) == page for page, target in forth.targets.items()) >= _UNDONE * len(
        forth.targets
    )


def offer(chains: list[list[int]], parents: list[int | None]) -> list[Reading]:
    """`parents` are those that other evidence gives."""
    edges = list(_gaps(chains, parents))
    return [Reading("chain", "", edges)] if edges else []


def _gaps(chains: list[list[int]], parents: list[int | None]) -> Iterator[Edge]:
    """Places the pages that the tree leaves out, on chains that walk its tree depth first as a book is read."""
    for pages in chains:
        placed = [(page, parent) for page in pages if (parent := parents[page]) is not None]
        fitting = sum(parent in before for before, (_, parent) in pairwise(placed))
        if fitting < _IN_TREE_ORDER * (len(placed) - 1):
            continue
        latest, waiting = pages[0] if parents[pages[0]] is None else parents[pages[0]], []
        for before, page in pairwise(pages):
            parent = parents[page]
            if parent is None:
                waiting.append((before, page))
                continue
            # Where the next page's parent stands just before the gap, the gap holds its elder children.
            above = parent if waiting and parent == waiting[0][0] else latest
            yield from (Edge(gap, above) for _, gap in waiting if above is not None)
            latest, waiting = parent, []
        yield from (Edge(gap, latest, _AT_THE_END) for _, gap in waiting if latest is not None)
