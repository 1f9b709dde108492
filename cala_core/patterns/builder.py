"""From the URLs that a site shows to the patterns of its kinds of pages."""

from collections.abc import Iterator

from cala_core.patterns.depths import join_depths
from cala_core.patterns.evidence import Sighting, Sightings
from cala_core.patterns.parameters import by_query, is_script
from cala_core.patterns.paths import Route, routes
from cala_core.patterns.syntax import compose


def build(urls: Sightings, home: Sighting) -> Iterator[list[str]]:
    """Yield the patterns of each kind of page."""
    with_query = sum(bool(url.query) for url in urls)
    for kind, members in join_depths(routes(urls)):
        for conditions, some in by_query(members, _is_front(kind[0], members, home, with_query)):
            patterns = [compose(route, conditions) for route in kind]
            # A pattern for one URL would be a list of URLs.
            if len(some) > 1 or home in some or "{" in patterns[0]:
                yield patterns


def _is_front(route: Route, urls: Sightings, home: Sighting, with_query: int) -> bool:
    """Whether the path is the site's single way in, so that the query does the routing."""
    if not route or home in urls:
        return True
    return is_script(route[-1]) and (route[-1].startswith("index.") or len(urls) > 0.8 * with_query)
