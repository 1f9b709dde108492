"""Pages of one kind stand alike. An old post that no list shows any more still belongs with the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Edge, Reading

_FEWEST_PLACED = 3


def offer(traits: PageTraits, parents: list[int | None]) -> Iterator[Reading]:
    """`parents` are those that other evidence gives."""
    members: dict[str, list[int]] = defaultdict(list)
    for page, name in enumerate(traits.classes):
        if name:
            members[name].append(page)
    for name, pages in members.items():
        placed = Counter(parent for page in pages if (parent := parents[page]) is not None)
        for parent, count in placed.most_common(1):
            if count >= _FEWEST_PLACED and 2 * count > placed.total():
                edges = [Edge(page, parent) for page in pages if parents[page] != parent]
                yield Reading("peers", name, edges, {"share placed": count / placed.total()})
