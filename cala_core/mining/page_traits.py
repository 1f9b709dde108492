"""What can be told of each page as a parent before there is a tree."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from cala_core.mining.navigation import HOME, Navigation, Outline
from cala_core.urls import edition, path_key

# Tag, author and month pages list pages and are linked back from them, just as categories are.
_FACET_URL = re.compile(
    r"[/?&](?:tag(?:s|ged)?|authors?|users?|members?|profiles?|labels?|keywords?|search|taxonomy)[/=:]"
    r"|/(?:tags|search|site-?map)(?:\.\w+)?$"
    r"|[?&](?:q|s|sort\w*|order\w*|filter\w*|month|year)=|/(?:19|20)\d\d(?:/\d\d?){0,2}$",
    re.IGNORECASE,
)
_CATCH_ALL_URL = re.compile(
    r"/(?:(?:shop-|view-)?all(?:-products)?|a-?z|sale|new(?:-arrivals|-in)?|featured|best-?sell\w+)(?:\.\w+)?$",
    re.IGNORECASE,
)
_FACET_TITLE = re.compile(
    r"(?:tag|author|auteur|auto?r|schlagwort|[eé]tiquett?[ea])(?: archives?)? ?:"
    r"|(?:all )?(?:posts|articles) (?:by|about|tagged) ",
    re.IGNORECASE,
)
_MONTH_TITLE = re.compile(r"(?:\S+ ){1,3}(?:19|20)\d\d|(?:19|20)\d\d\W?\w{0,9}\W?")
_LONGEST_BAR = 15  # links; a longer flat list on every page is a tag cloud or an archive
_SITE_WIDE = 0.3  # of the pages; a site's languages each have their own menus
_FEWEST_OF_A_CLASS = 4
_FEWEST_RECORDS = 20


class PageTraits:
    def __init__(self, navigation: Navigation, classes: Sequence[str | None]) -> None:
        """`classes` are the pages' URL classes. Pages of one class are each other's peers."""
        pages, titles = navigation.site.pages, navigation.site.titles
        self.class_sizes = Counter(name for page, name in enumerate(classes) if navigation.first_page[page] == page)
        self.classes = [name if self.class_sizes[name] >= _FEWEST_OF_A_CLASS else None for name in classes]
        self.classes[HOME] = None
        self.paths = paths = [path_key(page.url) for page in pages]
        self.site_wide = {HOME}  # linked from much of the site
        self.in_menus = {HOME}  # in a short, nested or local menu
        for outline in navigation.outlines:
            if not navigation.is_own(outline):
                is_wide = len(outline.pages) > _SITE_WIDE * len(navigation.voters)
                self.site_wide.update(outline.targets if is_wide else ())
                if max(outline.heads) >= 0 or (len(outline.links) <= _LONGEST_BAR if is_wide else _is_local(outline)):
                    self.in_menus.update(outline.targets)
        self.is_facet = cache(lambda page: page != HOME and _is_facet(paths[page], titles[page], pages[page].heading))
        self.is_catch_all = cache(lambda page: bool(_CATCH_ALL_URL.search(paths[page])))
        self.edition = cache(lambda page: (pages[page].language[:2], edition(pages[page].url)))

    def is_record(self, page: int) -> bool:
        """One of many alike, as a product or a post is."""
        return page not in self.site_wide and self.class_sizes[self.classes[page]] >= _FEWEST_RECORDS

    def are_peers(self, page: int, other: int) -> bool:
        return self.classes[page] is not None and self.classes[page] == self.classes[other]


def _is_facet(path: str, title: str, heading: str) -> bool:
    return bool(
        _FACET_URL.search(path) or _MONTH_TITLE.fullmatch(title) or any(map(_FACET_TITLE.match, (title, heading)))
    )


def _is_local(outline: Outline) -> bool:
    """A section's menu is shown by the pages that it names. So are a post's tags, but after a word such as "Tagged"."""
    return not outline.links[0].lead and any(map(outline.is_on, outline.targets[:2]))
