"""What pages declare: schema.org BreadcrumbList and `rel=up`."""

from collections.abc import Iterator
from itertools import pairwise

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation


def declared_trails(navigation: Navigation) -> dict[int, tuple[int, ...]]:
    """Each page's declared crumbs, without the home page and the page itself."""
    trails = {}
    for page, extracted in enumerate(navigation.site.pages):
        if extracted.declared_trail:
            numbers = (navigation.site.number(url) for url in extracted.declared_trail)
            crumbs = dict.fromkeys(navigation.first_page[number] for number in numbers if number)
            trails[page] = tuple(crumb for crumb in crumbs if crumb not in (HOME, navigation.first_page[page]))
    return trails


def propose(navigation: Navigation, trails: dict[int, tuple[int, ...]]) -> Iterator[Edge]:
    for page, crumbs in trails.items():
        # Plug-ins declare "Home › this page" for every page whose place they don't know.
        yield Edge(page, crumbs[-1], 1, "trail") if crumbs else Edge(page, HOME, 0.25, "home only")
    for crumbs in dict.fromkeys(trails.values()):
        for above, crumb in pairwise(crumbs):
            yield Edge(crumb, above, 0.6, "passing")
    for page in range(navigation.size):
        if (up := related(navigation, page, "up")) is not None:
            yield Edge(page, up, 1, "up")


def related(navigation: Navigation, page: int, relation: str) -> int | None:
    """The page that a `<link rel>` in the head names."""
    url = dict(navigation.site.pages[page].relations).get(relation)
    number = navigation.site.number(url) if url else None
    return None if number is None else navigation.first_page[number]
