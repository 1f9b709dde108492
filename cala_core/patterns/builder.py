"""From the URLs that a site shows to the patterns of its kinds of pages."""

import re
from collections import defaultdict

from cala_core.patterns.depths import join_depths
from cala_core.patterns.evidence import NEARLY_ALL, SeenUrl, Sightings
from cala_core.patterns.parameters import by_query, is_script
from cala_core.patterns.paths import Route, routes
from cala_core.patterns.syntax import compose

_MOST_KINDS = 250
_HOME_SHARE = 1 / 4  # of the URLs with a query, for a home page at `/` to be the front controller
_FILE_TYPE = re.compile(r"\.(?:pdf|json|csv|rss|atom|png|jpe?g|gif|svg|webp|mp[34]|docx?|xlsx?|pptx?)$", re.IGNORECASE)


def build(urls: Sightings) -> list[list[str]]:
    """Return the patterns of each kind of page. `urls` begin with the home page.

    Files of one type are one kind, wherever they lie.
    """
    home, with_query = urls[0], sum(bool(url.query) for url in urls)
    found = [
        ([compose(path, conditions) for path in paths], some)
        for paths, members in join_depths(routes(urls)).items()
        for conditions, some in by_query(members, _is_front(paths[0], members, home, with_query))
    ]
    kinds: defaultdict[str, list[str]] = defaultdict(list)
    for patterns, some in sorted(found, key=lambda kind: -len(kind[1]))[:_MOST_KINDS]:
        # One URL makes no pattern, unless it holds a number that others will vary.
        if len(some) > 1 or home in some or "{number}" in patterns[0]:
            file_type = _FILE_TYPE.search(patterns[0])
            kinds[file_type[0].lower() if file_type else patterns[0]] += patterns
    return [list(dict.fromkeys(patterns)) for patterns in kinds.values()]


def _is_front(route: Route, urls: Sightings, home: SeenUrl, with_query: int) -> bool:
    """Whether the path is a front controller, where the query does the routing: `/index.php?action=edit`."""
    if not route:
        return True
    if is_script(route[-1]):
        return home in urls or route[-1].startswith("index.") or len(urls) > NEARLY_ALL * with_query
    return home in urls and home.url.partition("?")[0].endswith("/") and len(urls) > _HOME_SHARE * with_query
