"""Pages that list their children: tables of contents, categories, news, product grids.

Related links, tags and flat indexes are lists too. A parent's list differs in that few others of its kind name the same
pages; it calls them by their titles and leads further from the home page; and its pages often link back.

    <h1>Knives</h1> <ul class="products"><li><a href="/p/7">Pocket knife</a> ...      a category
    <h1>Pocket knife</h1> <ul class="related"><li><a href="/p/9">Bread knife</a> ...  related links
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from math import inf, log

import networkx

from cala_core.mining.navigation import HOME, Navigation, PlacedLink
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Edge, Reading, share
from cala_core.model.page import PROSE

_MOST_SHOWINGS = 6  # of one list, by pages that it does not name; beyond that it is part of the template
_BORROWED = 6  # items: a short list says little about itself, so it borrows from the others in its region
_SAMPLE = 20  # items
_NARROWER = 0.5  # of a list's length
_AFTER_WORDS = 0.5  # the strength of an item that follows some words, as "see" or "Next:"
_ITEM_FEATURES = (
    "follow words",
    "list it in return",
    "lie higher",
    "lie deeper",
    "are called by title",
    "are listed once",
    "link back",
    "are its peers",
    "are site-wide",
    "list their own",
    "hold one another",
    "are tagged",
    "are in narrower lists",
)

_Key = tuple[int, str]  # page and region
_Lists = dict[_Key, dict[int, PlacedLink]]


def offer(navigation: Navigation, traits: PageTraits) -> Iterator[Reading]:
    lists, showings = _own_lists(navigation)
    of_items = _ItemFeatures(navigation, traits, lists)
    by_region: dict[str, list[_Key]] = defaultdict(list)
    for key in lists:
        by_region[key[1]].append(key)
    for region, keys in by_region.items():
        sums = {key: of_items.sums(key) for key in keys}
        total = sum(len(lists[key]) for key in keys)
        borrowed = [_BORROWED * sum(column) / total for column in zip(*sums.values(), strict=True)]
        for key in keys:
            page, items, run = key[0], lists[key], navigation.runs[key[0]][region]
            means = ((own + more) / (len(items) + _BORROWED) for own, more in zip(sums[key], borrowed, strict=True))
            features = dict(zip(_ITEM_FEATURES, means, strict=True)) | {
                "size": log(len(items)),
                "usual size": log(total / len(keys)),
                "lists in its region": log(len(keys)),
                "showings": log(showings[key]),
                # The categories in a list's bylines come up again and again; its items don't.
                "repeats items": max(0, 1 - 3 * len({link.target for link in run}) / len(run)),
                "are of one class": Counter(map(traits.classes.__getitem__, items)).most_common(1)[0][1]
                / (len(items) + 1),
                "is home": page == HOME,
                "parent is a facet": traits.is_facet(page),
                "parent is in menus": page in traits.in_menus,
                "parent is site-wide": page in traits.site_wide,
            }
            edges = [Edge(item, page, _AFTER_WORDS if link.link.lead else 1) for item, link in items.items()]
            yield Reading("list", region, edges, features)


class _ItemFeatures:
    def __init__(self, navigation: Navigation, traits: PageTraits, lists: _Lists) -> None:
        self._navigation, self._traits, self._lists = navigation, traits, lists
        self._listings = Counter([(region, item) for (_, region), items in lists.items() for item in items])
        self._circles = _circles(lists)
        self._narrowest: dict[tuple[str, int], int] = {}  # the size of the shortest category with an item
        self._longest: dict[int, dict[int, PlacedLink]] = {}
        for (page, region), items in sorted(lists.items(), key=lambda entry: len(entry[1])):
            self._longest[page] = items
            if page != HOME and page in traits.in_menus and not (traits.is_facet(page) or traits.is_catch_all(page)):
                for item in items:
                    self._narrowest.setdefault((region, item), len(items))

    def sums(self, key: _Key) -> list[float]:
        """Of `_ITEM_FEATURES`, over the list's items."""
        navigation, traits, (page, region), items = self._navigation, self._traits, key, self._lists[key]
        depths, circle = navigation.link_depths, self._circles.get(key)
        sample = list(items)[:: 1 + len(items) // _SAMPLE]
        rows = []
        for item in sample:
            link, its_own = items[item].link, self._longest.get(item, {})
            run_back = navigation.local_links[item].get(page, inf)  # a back link stands alone, unlike one of four tags
            rows.append(
                (
                    bool(link.lead),
                    circle is not None and self._circles.get((item, region)) == circle,
                    depths[item] < depths[page],
                    depths[item] > depths[page],
                    navigation.is_title(link.label, item),
                    1 / self._listings[region, item],
                    1 / run_back,
                    traits.are_peers(item, page),
                    item in traits.site_wide,
                    len(its_own) > len(items),
                    # A flat index names sections side by side with their pages.
                    share(other in items for other in islice(its_own, _BORROWED)),
                    page not in traits.in_menus and self._listings[region, item] > 2,
                    self._narrowest.get((region, item), inf) < _NARROWER * len(items),
                )
            )
        return [sum(column) * len(items) / len(sample) for column in zip(*rows, strict=True)]


def _circles(lists: _Lists) -> dict[tuple[int, str], int]:
    """Numbers the groups of lists at one region that lead round to one another, as "related pages" do."""
    graph: networkx.DiGraph[tuple[int, str]] = networkx.DiGraph()
    graph.add_edges_from(
        (key, (item, key[1])) for key, items in lists.items() for item in items if (item, key[1]) in lists
    )
    return {key: number for number, keys in enumerate(networkx.strongly_connected_components(graph)) for key in keys}


def _own_lists(navigation: Navigation) -> tuple[_Lists, dict[_Key, int]]:
    """Also returns how many pages show each. A list that names the page itself on many pages is a menu of siblings."""
    runs = {(page, region): run for page, runs in enumerate(navigation.runs) for region, run in runs.items()}
    contents = {key: (key[1], *{link.target: None for link in run}) for key, run in runs.items()}
    is_member = {key: key[0] in content for key, content in contents.items()}
    counts = Counter((content, is_member[key]) for key, content in contents.items())
    showings = {key: counts[content, is_member[key]] for key, content in contents.items()}
    own = (key for key in runs if showings[key] <= (2 if is_member[key] else _MOST_SHOWINGS))
    return {key: items for key in own if (items := _items(key[0], runs[key]))}, showings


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
