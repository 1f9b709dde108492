"""Pages that list their children: tables of contents, categories, news, product grids.

Cross-references, tags and flat indexes are lists too. A parent's list differs in that few others of its kind name the
same pages; it calls them by their titles and leads further from the home page; and its pages often link back.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation, Sighting
from cala_core.page import PROSE

_MOST_SHOWINGS = 3  # of one list; beyond that it is part of a template
_MOST_TEASERS = 8  # a home page shows a few pages from anywhere
_BORROWED = 6  # items
_FAIR_QUALITY = 0.35
_LEAST_QUALITY = 0.05

_Lists = dict[tuple[int, str], dict[int, Sighting]]  # by page and place


class _Traits(NamedTuple):
    """Of a listed page, or their mean over a list or a place."""

    in_prose: float
    mutual: float  # it lists this page in return
    upward: float
    downward: float
    titled: float
    alone: float  # one over the number of lists at this place that name it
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


def propose(
    navigation: Navigation,
    nesting: Iterable[Edge],
    in_menus: Container[int],
    prominent: Container[int],
    roots: Container[int],
) -> Iterator[Edge]:
    """`nesting` is what menus and trails show; `roots` are the home pages of the site and its sub-sites."""
    lists = _own_lists(navigation)
    qualities = _qualities(navigation, lists, in_menus, prominent)
    parents: dict[int, set[int]] = defaultdict(set)
    for edge in nesting:
        parents[edge.child].add(edge.parent)
    for key, quality in qualities.items():
        for item in lists[key] if quality >= _FAIR_QUALITY else ():
            parents[item].add(key[0])

    for (page, place), quality in qualities.items():
        items = lists[page, place]
        is_short = len(items) <= _MOST_TEASERS
        if page in roots and is_short:
            quality *= 0.4
        # A flat index names sections side by side with the pages that they hold.
        elif not is_short and sum(not items.keys().isdisjoint(parents[item]) for item in items) > 0.25 * len(items):
            linked_back = sum(navigation.links_locally(item, page) for item in items) > len(items) / 2
            quality *= 1 if linked_back else 0.4 if page in roots else 0.1
        if quality >= _LEAST_QUALITY:
            source = place if is_short and page not in roots else (page, place)
            for item, sighting in items.items():
                yield Edge(
                    item, page, quality * (0.5 if sighting.link.lead else 1), source, place=place, among=len(items)
                )


def _qualities(
    navigation: Navigation, lists: _Lists, in_menus: Container[int], prominent: Container[int]
) -> dict[tuple[int, str], float]:
    sums = _trait_sums(navigation, lists, in_menus, prominent)
    at_place: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for key in lists:
        at_place[key[1]].append(key)
    qualities = {}
    for place, keys in at_place.items():
        # A short list says little about itself, so it borrows from the others at its place in the template.
        total = sum(len(lists[key]) for key in keys)
        borrowed = [_BORROWED * sum(column) / total for column in zip(*(sums[key] for key in keys), strict=True)]
        for key in keys:
            count = len(lists[key])
            traits = _Traits(*(sum(pair) / (count + _BORROWED) for pair in zip(sums[key], borrowed, strict=True)))
            length = min(1, 0.2 + 0.1 * count + 0.15 * total / len(keys))
            # The categories in a list's bylines come up again and again; its items don't.
            repeats = Counter(sighting.target for sighting in navigation.runs[key[0]][place])
            qualities[key] = traits.quality * length * min(1, 2 * len(repeats) / repeats.total())
    return qualities


def _trait_sums(
    navigation: Navigation, lists: _Lists, in_menus: Container[int], prominent: Container[int]
) -> dict[tuple[int, str], list[float]]:
    listers = Counter((place, item) for (_, place), items in lists.items() for item in items)
    hubs = {page for (page, _), items in lists.items() if len(items) > 3}
    links_back = [_shares_of_runs(runs) for runs in navigation.runs]
    depths = navigation.link_depths
    sums = {}
    for (page, place), items in lists.items():
        traits = []
        for item, sighting in items.items():
            # Clicks mislead where a tag cloud reaches the leaves as soon as a menu reaches their parents.
            is_leaf = item not in in_menus and item not in hubs and (page in prominent or page in hubs)
            is_leaf = is_leaf or (page in prominent and item not in prominent)
            traits.append(
                (
                    bool(sighting.link.lead),
                    page in lists.get((item, place), ()),
                    depths[item] < depths[page] and not is_leaf,
                    depths[item] > depths[page] or is_leaf,
                    navigation.is_title(sighting.link.label, item),
                    1 / listers[place, item],
                    links_back[item].get(page, 0),
                )
            )
        sums[page, place] = [sum(column) for column in zip(*traits, strict=True)]
    return sums


def _shares_of_runs(runs: dict[str, list[Sighting]]) -> dict[int, float]:
    """How much of a run each linked page has to itself: all of a back link, a quarter of four tags."""
    longest_first = sorted(runs.values(), key=len, reverse=True)
    return {sighting.target: min(1, 1.5 / len(run)) for run in longest_first for sighting in run}


def _own_lists(navigation: Navigation) -> _Lists:
    runs = {(page, place): run for page, runs in enumerate(navigation.runs) for place, run in runs.items()}
    contents = {key: (key[1], *{sighting.target: None for sighting in run}) for key, run in runs.items()}
    showings = Counter(contents.values())
    own = (key for key in runs if showings[contents[key]] <= _MOST_SHOWINGS)
    return {key: items for key in own if (items := _items(key[0], runs[key]))}


def _items(page: int, run: list[Sighting]) -> dict[int, Sighting]:
    """The pages that a run lists directly, not below another page."""
    items: dict[int, Sighting] = {}
    for sighting in run:
        target, outline = sighting.target, sighting.outline
        is_new = target not in (HOME, page) and target not in items and sighting.link.lead != PROSE
        if is_new and (outline.heads[sighting.index] < 0 or outline.owner(sighting.index)[0] in (None, HOME, page)):
            items[target] = sighting
    return items
