"""Pages that list their children: tables of contents, categories, news, product grids.

Cross-references, tags and flat indexes are lists too. A parent's list differs in that few others of its kind name the
same pages; it calls them by their titles and leads further from the home page; and its pages often link back.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation, Sighting
from cala_core.page import PROSE

_MOST_SHOWINGS = 3  # of one list; beyond that it is part of a template
_LEAST_QUALITY = 0.05

_Lists = dict[tuple[int, str], dict[int, Sighting]]  # by page and place


def propose(navigation: Navigation, in_menus: Container[int]) -> Iterator[Edge]:
    lists = _own_lists(navigation)
    listers = Counter((place, item) for (_, place), items in lists.items() for item in items)
    long_lists: dict[int, set[int]] = defaultdict(set)
    for (page, _), items in lists.items():
        for item in items if len(items) > 1 else ():
            long_lists[item].add(page)
    links_back = [_shares_of_runs(runs) for runs in navigation.runs]
    depths = navigation.link_depths
    for (page, place), items in lists.items():
        in_prose = mutual = upward = downward = titled = mixed = 0
        alone = linked_back = 0.0
        for item, sighting in items.items():
            # Clicks mislead where a tag cloud or a front page reaches the leaves as soon as a menu reaches their parents.
            is_leaf = page in in_menus and item not in in_menus
            in_prose += bool(sighting.link.lead)
            mutual += page in lists.get((item, place), ())
            upward += depths[item] < depths[page] and not is_leaf
            downward += depths[item] > depths[page] or is_leaf
            titled += navigation.is_title(sighting.link.label, item)
            mixed += not items.keys().isdisjoint(long_lists[item])
            linked_back += links_back[item].get(page, 0)
            alone += 1 / listers[place, item]
        count = len(items)
        is_index = (
            count > 8
            and (_is_alphabetical(items) or page not in in_menus)
            and mixed + sum(item in in_menus for item in items) > count / 2
            and not linked_back > count / 2
        )
        quality = (
            (0.4, 0.7, 0.85, 1)[min(count, 4) - 1]
            * (1 - 0.8 * in_prose / count)
            * (1 - 0.7 * mutual / count)
            * (1 - 0.8 * upward / count)
            * (0.55 + 0.45 * downward / count)
            * (0.7 + 0.3 * titled / count)
            * (0.3 + 0.7 * (alone / count) ** 0.5)
            * (0.65 + 0.35 * linked_back / count)
            * (0.3 if is_index and page != HOME else 1)
        )
        if quality >= _LEAST_QUALITY:
            for item, sighting in items.items():
                yield Edge(item, page, quality * (0.5 if sighting.link.lead else 1), (page, place))


def _shares_of_runs(runs: dict[str, list[Sighting]]) -> dict[int, float]:
    """How much of a run each linked page has to itself: all of a back link, a quarter of four tags."""
    longest_first = sorted(runs.values(), key=len, reverse=True)
    return {sighting.target: min(1, 1.5 / len(run)) for run in longest_first for sighting in run}


def _is_alphabetical(items: dict[int, Sighting]) -> bool:
    labels = [sighting.link.label.casefold() for sighting in items.values()]
    return sum(map(str.__le__, labels, labels[1:])) >= 0.9 * (len(labels) - 1)


def _own_lists(navigation: Navigation) -> _Lists:
    runs = {(page, place): run for page, runs in enumerate(navigation.runs) for place, run in runs.items()}
    contents = {key: (key[1], *[sighting.target for sighting in run]) for key, run in runs.items()}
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
