"""Four ways to choose the links under a search result, each from the traffic of one period."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from heapq import nsmallest

from cala_core.study.site_map import SiteMap
from cala_core.study.traffic import Period, by_source

MOST_LINKS = 10
# A page's own clicks outweigh what the whole site suggests once it has had this many.
PRIOR_CLICKS = 8
_UNLINKED = 0.02  # the appeal of a page that cannot be reached in one click, against one that can


class Choices:
    """Each way gives up to `MOST_LINKS` pages, best first. Ties go to the lower URL."""

    def __init__(self, site: SiteMap, period: Period) -> None:
        self._site = site
        self._views = period.views
        self._votes = period.votes or period.clicks
        pages = sorted(node.key for node in site.hierarchy.nodes.values() if node.url)
        ranked = sorted(pages, key=self._views.__getitem__, reverse=True)
        self._rank = {page: rank for rank, page in enumerate(ranked)}
        self._top = [page for page in ranked[: MOST_LINKS + 1] if self._views[page]]

    def child_links(self, page: str) -> list[str]:
        return self._site.children(page)[:MOST_LINKS]

    def top_pages(self, page: str) -> list[str]:
        return [top for top in self._top if top != page][:MOST_LINKS]

    def top_linked(self, page: str) -> list[str]:
        return self._most_viewed(self._site.links(page))

    def learnt(self, page: str) -> list[str]:
        """The page's own next clicks, smoothed toward its children and the site's top pages."""
        children, links = self._site.children(page), self._site.links(page)
        others = {*self.top_linked(page), *self.top_pages(page)}.difference(children)
        child_share = self._child_share if children else 0.0
        expected: dict[str, float] = dict(self._next.get(page, {}))
        for group, share in ((children, child_share), (sorted(others), 1 - child_share)):
            appeal = {link: (self._received[link] + 1) * (1 if link in links else _UNLINKED) for link in group}
            total = sum(appeal.values())
            expected |= {link: expected.get(link, 0) + PRIOR_CLICKS * share * appeal[link] / total for link in group}
        return nsmallest(MOST_LINKS, expected, key=lambda link: (-expected[link], self._rank[link]))

    def learnt_links(self) -> dict[str, list[str]]:
        """For each page whose own clicks say enough. The others are best left with their children."""
        return {page: self.learnt(page) for page, clicks in self._next.items() if sum(clicks.values()) >= PRIOR_CLICKS}

    def _most_viewed(self, pages: Iterable[str]) -> list[str]:
        return sorted(pages, key=self._rank.__getitem__)[:MOST_LINKS]

    @cached_property
    def _next(self) -> dict[str, dict[str, int]]:
        return by_source(self._votes)

    @cached_property
    def _received(self) -> Counter[str]:
        received: Counter[str] = Counter()
        for (_, target), votes in self._votes.items():
            received[target] += votes
        return received

    @cached_property
    def _child_share(self) -> float:
        """Of the clicks on pages that have children, the share that goes to one."""
        down = total = 0
        for page, targets in self._next.items():
            if children := self._site.children(page):
                down += sum(targets.get(child, 0) for child in children)
                total += sum(targets.values())
        return (down + 1) / (total + 2)
