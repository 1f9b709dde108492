"""What pages declare: schema.org BreadcrumbList and `rel=up`."""

from collections.abc import Iterator
from itertools import pairwise

from cala_core.mining.detectors.breadcrumbs import by_prominence, trail_features
from cala_core.mining.navigation import HOME, Navigation
from cala_core.mining.page_traits import PageTraits
from cala_core.mining.readings import Edge, Reading, by_parent

_PASSING = 0.6  # the strength of a step between two crumbs


def declared_trails(navigation: Navigation) -> dict[int, tuple[int, ...]]:
    """Each page's declared crumbs, without the home page and the page itself."""
    trails = {}
    for page, extracted in enumerate(navigation.site.pages):
        if extracted.declared_trail:
            numbers = (navigation.site.number(url) for url in extracted.declared_trail)
            crumbs = dict.fromkeys(navigation.first_page[number] for number in numbers if number)
            trails[page] = tuple(crumb for crumb in crumbs if crumb not in (HOME, navigation.first_page[page]))
    return trails


def offer(navigation: Navigation, traits: PageTraits, trails: dict[int, tuple[int, ...]]) -> Iterator[Reading]:
    ends = [Edge(page, crumbs[-1]) for page, crumbs in trails.items() if crumbs]
    steps = {step for crumbs in trails.values() for step in pairwise(crumbs)}
    for edges in by_parent([*ends, *(Edge(crumb, above, _PASSING) for above, crumb in sorted(steps))]).values():
        yield Reading("declared trail", "", edges, trail_features(navigation, traits, edges, len(trails)))
    # Plug-ins declare "Home › this page" for every page whose place they don't know.
    for bare in by_prominence(navigation, traits, [Edge(page, HOME) for page, crumbs in trails.items() if not crumbs]):
        yield Reading("declared top", "", bare, trail_features(navigation, traits, bare, len(trails)))
    ups = ((page, related(navigation, page, "up")) for page in range(navigation.size))
    if edges := [Edge(page, up) for page, up in ups if up is not None]:
        yield Reading("declared up", "", edges)


def related(navigation: Navigation, page: int, relation: str) -> int | None:
    """The page that a `<link rel>` in the head names."""
    url = dict(navigation.site.pages[page].relations).get(relation)
    number = navigation.site.number(url) if url else None
    return None if number is None else navigation.first_page[number]
