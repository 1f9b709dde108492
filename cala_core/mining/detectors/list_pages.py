"""Pages that list their children: tables of contents, categories, news, product grids.

Cross-references, tags and flat indexes are lists too. A parent's list differs in that few others of its kind name the
same pages; it calls them by their titles and leads further from the home page; and its pages often link back.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from math import inf
from operator import add
from typing import NamedTuple

import networkx

from cala_core.mining.detectors.parent_fitness import ParentFitness
from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation, PlacedLink
from cala_core.model.page import PROSE

_MOST_SHOWINGS = 3  # of one list; beyond that it is part of a template
_MOST_TEASERS = 8  # a home page shows a few pages from anywhere
_BORROWED = 6  # items
_FAIR_QUALITY = 0.35
_LEAST_QUALITY = 0.05

_Lists = dict[tuple[int, str], dict[int, PlacedLink]]  # by page and region


class _Traits(NamedTuple):
    """Of a listed page, or their mean over a list or a region."""

    in_prose: float
    mutual: float  # it lists this page in return, itself or by way of others
    upward: float
    downward: float
    titled: float
    alone: float  # one over the number of lists at this region that name it
    linked_back: float

    @property
    def quality(self) -> float:
        return (
            (1 - 0.8 * self.in_prose)
            * (1 - 0.7 * self.mutual)
            * (1 - 0.8 * self.upward)
            * (0.55 + 0.45 * self.downward)
            * (0.8 + 0.2 * self.titled)
            * (0.45 + 0.55 * self.alone)
            * (0.7 + 0.3 * self.linked_back)
        )


def propose(navigation: Navigation, fitness: ParentFitness) -> Iterator[Edge]:
    lists = _own_lists(navigation)
    qualities = _qualities(navigation, lists, fitness)
    listers: dict[int, set[int]] = defaultdict(set)
    for key, quality in qualities.items():
        for item in lists[key] if quality >= _FAIR_QUALITY else ():
            listers[item].add(key[0])

    for (page, region), quality in qualities.items():
        items = lists[page, region]
        is_short, is_root = len(items) <= _MOST_TEASERS, page in fitness.roots
        if is_root and is_short:
            quality *= 0.4
        elif not is_short and _is_index(navigation, page, items.keys(), fitness, listers):
            quality *= 0.4 if is_root else 0.1
        if quality >= _LEAST_QUALITY:
            source = region if is_short and not is_root else (page, region)
            for item, placed_link in items.items():
                strength = quality * (0.5 if placed_link.link.lead else 1)
                yield Edge(item, page, strength, source, region=region, among=len(items))


def _is_index(
    navigation: Navigation, page: int, items: Set[int], fitness: ParentFitness, listers: dict[int, set[int]]
) -> bool:
    """A flat index names sections side by side with their pages, or pages that the menus show elsewhere."""
    mixed = elsewhere = 0
    for item in items:
        parents = fitness.parents.get(item, ())
        mixed += not (items.isdisjoint(parents) and items.isdisjoint(listers.get(item, ())))
        elsewhere += bool(parents) and page not in parents
    if mixed <= len(items) / 4 and elsewhere <= len(items) / 2:
        return False
    is_in_footer = page in fitness.prominent and page not in fitness.in_menus
    return is_in_footer or sum(page in navigation.local_links[item] for item in items) <= len(items) / 2


def _qualities(navigation: Navigation, lists: _Lists, fitness: ParentFitness) -> dict[tuple[int, str], float]:
    sums = _trait_sums(navigation, lists, fitness)
    at_region: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for key in lists:
        at_region[key[1]].append(key)
    qualities = {}
    for region, keys in at_region.items():
        # A short list says little about itself, so it borrows from the others at its region in the template.
        total = sum(len(lists[key]) for key in keys)
        borrowed = [_BORROWED * sum(column) / total for column in zip(*(sums[key] for key in keys), strict=True)]
        for key in keys:
            count = len(lists[key])
            traits = _Traits(*[both / (count + _BORROWED) for both in map(add, sums[key], borrowed)])
            length = min(1, 0.2 + 0.1 * count + 0.15 * total / len(keys))
            # The categories in a list's bylines come up again and again; its items don't.
            run = navigation.runs[key[0]][region]
            qualities[key] = traits.quality * length * min(1, 2 * len({seen.target for seen in run}) / len(run))
    return qualities


def _trait_sums(navigation: Navigation, lists: _Lists, fitness: ParentFitness) -> dict[tuple[int, str], list[float]]:
    listers = Counter([(region, item) for (_, region), items in lists.items() for item in items])
    circles = _circles(lists)
    hubs = {page for (page, _), items in lists.items() if len(items) > 3}
    depths, local_links = navigation.link_depths, navigation.local_links
    sums: dict[tuple[int, str], list[float]] = {}
    for (page, region), items in lists.items():
        traits: list[tuple[float, ...]] = []
        circle = circles.get((page, region))
        is_hub = page in fitness.prominent or page in hubs
        for item, placed_link in items.items():
            # Clicks mislead where a tag cloud reaches the leaves as soon as a menu reaches their parents.
            if item in fitness.prominent:
                is_leaf = is_hub and len(items) > 4 and item not in fitness.in_menus and item not in hubs
            else:
                is_leaf = page in fitness.prominent or (is_hub and item not in hubs)
            in_a_circle = circle is not None and circles.get((item, region)) == circle
            run_back = local_links[item].get(page, inf)  # a back link has its run to itself, unlike one of four tags
            traits.append(
                (  # the fields of `_Traits`
                    bool(placed_link.link.lead),
                    in_a_circle and (1 if page in lists[item, region] else 0.8),
                    depths[item] < depths[page] and not is_leaf,
                    depths[item] > depths[page] or is_leaf,
                    navigation.is_title(placed_link.link.label, item),
                    1 / listers[region, item],
                    1.5 / run_back if run_back > 1 else 1,
                )
            )
        sums[page, region] = list(map(sum, zip(*traits, strict=True)))
    return sums


def _circles(lists: _Lists) -> dict[tuple[int, str], int]:
    """Numbers the groups of lists at one region that lead round to one another, as "related pages" do."""
    graph: networkx.DiGraph[tuple[int, str]] = networkx.DiGraph()
    graph.add_edges_from(
        (key, (item, key[1])) for key, items in lists.items() for item in items if (item, key[1]) in lists
    )
    return {key: number for number, keys in enumerate(networkx.strongly_connected_components(graph)) for key in keys}


def _own_lists(navigation: Navigation) -> _Lists:
    runs = {(page, region): run for page, runs in enumerate(navigation.runs) for region, run in runs.items()}
    contents = {key: (key[1], *{placed_link.target: None for placed_link in run}) for key, run in runs.items()}
    showings = Counter(contents.values())
    own = (key for key in runs if showings[contents[key]] <= _MOST_SHOWINGS)
    return {key: items for key in own if (items := _items(key[0], runs[key]))}


def _items(page: int, run: list[PlacedLink]) -> dict[int, PlacedLink]:
    """The pages that a run lists directly, not below another page."""
    items: dict[int, PlacedLink] = {}
    for placed_link in run:
        target, outline = placed_link.target, placed_link.outline
        is_new = target != HOME and target != page and target not in items and placed_link.link.lead != PROSE
        if is_new and (
            outline.heads[placed_link.index] < 0 or outline.owner(placed_link.index)[0] in (None, HOME, page)
        ):
            items[target] = placed_link
    return items
