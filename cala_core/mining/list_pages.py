"""Pages that list their children: tables of contents, categories, news, product grids.

Cross-references, tags and flat indexes are lists too. A parent's list differs in that it is the only one of its kind
to name a page, calls the page by its title, and leads further from the home page.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation, Sighting
from cala_core.page import PROSE


def propose(navigation: Navigation) -> Iterator[Edge]:
    lists = {
        (page, place): items
        for page, runs in enumerate(navigation.runs)
        for place, run in runs.items()
        if (items := _items(navigation, page, run))
    }
    listers: Counter[tuple[str, int]] = Counter((place, item) for (_, place), items in lists.items() for item in items)
    depths = navigation.link_depths
    for (page, place), items in lists.items():
        count = len(items)
        in_prose = sum(bool(sighting.link.lead) for sighting in items.values()) / count
        mutual = sum(page in lists.get((item, place), ()) for item in items) / count
        upward = sum(depths[item] < depths[page] for item in items) / count
        downward = sum(depths[item] > depths[page] for item in items) / count
        titled = sum(navigation.is_title(sighting.link.label, item) for item, sighting in items.items()) / count
        alone = sum(1 / listers[place, item] for item in items) / count
        quality = (
            (0.4, 0.7, 0.85, 1)[min(count, 4) - 1]
            * (1 - 0.8 * in_prose)
            * (1 - 0.9 * mutual)
            * (1 - 0.9 * upward)
            * (0.6 + 0.4 * downward)
            * (0.6 + 0.4 * titled)
            * (0.3 + 0.7 * alone**0.5)
        )
        if quality < 0.05:
            continue
        for item, sighting in items.items():
            strength = quality * (0.5 if sighting.link.lead else 1)
            yield Edge(item, page, strength, (page, place), label=sighting.link.label)


def _items(navigation: Navigation, page: int, run: list[Sighting]) -> dict[int, Sighting]:
    items: dict[int, Sighting] = {}
    for sighting in run:
        target, outline = sighting.target, sighting.outline
        if (
            target not in (HOME, page)
            and target not in items
            and navigation.is_own(outline)
            and sighting.link.lead != PROSE
        ):
            if outline.heads[sighting.index] < 0 or outline.owner(sighting.index)[0] in (None, page):
                items[target] = sighting
    return items
