"""The pages that a site's own links rank highest."""

from operator import truediv

from cala_core.model.link_graph import LinkGraph

_DAMPING = 0.85
_ROUNDS = 12  # only the order of the first few matters, and it settles early


def link_counts(graph: LinkGraph) -> list[int]:
    sizes = list(map(len, graph.groups))
    return [sum(map(sizes.__getitem__, groups)) for groups in graph.shown]


def pagerank(graph: LinkGraph) -> list[float]:
    """Rank flows from pages to groups of links to pages, so a menu costs its length once, not once a page."""
    showing: list[list[int]] = [[] for _ in graph.groups]
    leading: list[list[int]] = [[] for _ in graph.urls]
    for page, groups in enumerate(graph.shown):
        for group in groups:
            showing[group].append(page)
    for group, targets in enumerate(graph.groups):
        for page in targets:
            leading[page].append(group)
    degrees = [count or 1 for count in link_counts(graph)]
    ranks = [1.0] * len(graph.urls)
    for _ in range(_ROUNDS):
        share = list(map(truediv, ranks, degrees)).__getitem__
        flow = [sum(map(share, pages)) for pages in showing].__getitem__
        ranks = [1 - _DAMPING + _DAMPING * sum(map(flow, groups)) for groups in leading]
    return ranks
