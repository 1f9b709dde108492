"""How fit each page is to be a parent.

Tag, author and month pages list pages and are linked back from them, just as categories are. But a category is part
of a nested menu or a trail, and the others give themselves away by their URL or title.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from cala_core.mining.detectors.local_menus import owner_of
from cala_core.mining.detectors.menu_miner import Menu
from cala_core.mining.evidence import Edge
from cala_core.mining.navigation import HOME, Navigation
from cala_core.urls import path_key

_FACET_URL = re.compile(
    r"[/?&](?:tag(?:s|ged)?|authors?|users?|members?|profiles?|labels?|keywords?|search)[/=:]"
    r"|[?&](?:q|s|sort\w*|order\w*|filter\w*|month|year)=|/(?:19|20)\d\d(?:/\d\d?){0,2}$",
    re.IGNORECASE,
)
_MONTH_TITLE = re.compile(r"(?:\S+ ){1,3}(?:19|20)\d\d|(?:19|20)\d\d\W?\w{0,9}\W?")
_LONGEST_TOP_MENU = 10  # a longer site-wide list is a tag cloud or an archive
_FACET, _IN_A_CLOUD, _ORDINARY = 0.3, 0.45, 0.6


class ParentFitness:
    def __init__(
        self, navigation: Navigation, nesting: Iterable[Edge], site_wide: dict[Menu, int], local: list[Menu]
    ) -> None:
        """`nesting` is what menus, trails and nested lists show."""
        self.parents: dict[int, set[int]] = defaultdict(set)  # as far as that structure goes
        for edge in nesting:
            self.parents[edge.child].add(edge.parent)
        self.in_menus = set(self.parents).union(*self.parents.values(), *(menu.entries for menu in local))
        for menu in local:
            if (owner := owner_of(navigation, menu)) is not None:
                for entry in menu.entries:
                    self.parents[entry].add(owner)
        self.roots = {HOME, *site_wide.values()}
        short_menus = (menu.entries for menu in site_wide if len(menu.entries) <= _LONGEST_TOP_MENU)
        self.prominent = self.in_menus.union(self.roots, *short_menus)
        self._in_clouds = set().union(*(menu.entries for menu in site_wide)) - self.prominent
        self._site = navigation.site
        self._weight = cache(self._weigh_page)

    def weigh(self, edges: Iterable[Edge]) -> Iterator[Edge]:
        for edge in edges:
            edge.strength *= self._weight(edge.parent)
            yield edge

    def _weigh_page(self, page: int) -> float:
        url, title = self._site.pages[page].url, self._site.titles[page]
        if page != HOME and (_FACET_URL.search(path_key(url)) or _MONTH_TITLE.fullmatch(title)):
            return _FACET * (1.5 if page in self.prominent else 1)
        return 1 if page in self.prominent else _IN_A_CLOUD if page in self._in_clouds else _ORDINARY
