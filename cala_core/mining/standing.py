"""How fit each page is to be a parent.

Tag, author and month pages list pages and are linked back from them, just as categories are. But a category is part
of a nested menu or a trail, and the others give themselves away by their URL or title.
"""

import re
from collections.abc import Container, Iterable, Iterator

from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation
from cala_core.urls import path_key

_FACET_URL = re.compile(
    r"[/?&](?:tag(?:s|ged)?|authors?|users?|members?|profiles?|labels?|keywords?|search)[/=:]"
    r"|[?&](?:q|s|sort\w*|order\w*|filter\w*|month|year)=|/(?:19|20)\d\d(?:/\d\d?){0,2}$",
    re.IGNORECASE,
)
_MONTH_TITLE = re.compile(r"(?:\S+ ){1,3}(?:19|20)\d\d|(?:19|20)\d\d\W?\w{0,9}\W?")
_FACET, _ORDINARY = 0.3, 0.6


def standings(navigation: Navigation, in_menus: Container[int]) -> list[float]:
    site = navigation.site
    standing = [1 if page in in_menus else _ORDINARY for page in range(navigation.size)]
    for page, title in enumerate(site.titles):
        if _FACET_URL.search(path_key(site.pages[page].url)) or _MONTH_TITLE.fullmatch(title):
            standing[page] = _FACET * (1.5 if page in in_menus else 1)
    standing[HOME] = 1
    return standing


def by_standing(edges: Iterable[Edge], standing: list[float]) -> Iterator[Edge]:
    for edge in edges:
        edge.strength *= standing[edge.parent]
        yield edge
