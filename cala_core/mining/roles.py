"""Which regions of the template hold navigation. Mining and the choice of a page's own content go by the same roles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from cala_core.model.page import PROSE
from cala_core.site import Site
from cala_core.site.template import LinkSet, Role

_FEWEST_SHOWINGS = 3  # for links to be part of the template
_MOST_IN_PROSE = 0.05  # of a region's links
_MOST_LINKS_OF_A_PAGER = 5
_NEARLY_ALL = 0.8


class _Use:
    """How a site uses one region."""

    def __init__(self, shown_on: Mapping[LinkSet, list[int]]) -> None:
        self.shown_on = shown_on
        self.pages = set[int]().union(*shown_on.values())
        self.showings = sum(map(len, shown_on.values()))
        self.links = sum(len(links.links) * len(pages) for links, pages in shown_on.items())
        in_prose = ([link.lead for link in links.links].count(PROSE) * len(on) for links, on in shown_on.items())
        self.is_prose = sum(in_prose) > _MOST_IN_PROSE * self.links


class Regions:
    """Those that enough pages show, other than running text."""

    def __init__(self, site: Site) -> None:
        shown: dict[str, dict[LinkSet, list[int]]] = defaultdict(lambda: defaultdict(list))
        for page, blocks in enumerate(site.template.blocks):
            for block in blocks:
                shown[block.region][block.links].append(page)
        self._fewest = min(_FEWEST_SHOWINGS, max(2, len(site.pages) - 1))
        uses = {region: _Use(shown_on) for region, shown_on in shown.items()}
        self._uses = {
            region: use for region, use in uses.items() if len(use.pages) >= self._fewest and not use.is_prose
        }
        self.pagers = self._find_pagers()

    def roles(self, trails: Iterable[str]) -> dict[str, Role]:
        """`trails` are the regions that hold a breadcrumb. Tables and lists of links have no role."""
        roles = {region: Role.MENU for region, use in self._uses.items() if self._recurs(use)}
        return roles | dict.fromkeys(self.pagers, Role.PAGER) | dict.fromkeys(trails, Role.TRAIL)

    def _recurs(self, use: _Use) -> bool:
        """It shows the same links over and over: all together, or on the very pages that they lead to.

        Categories, tags and tables repeat their links as well, but in ever other company and from outside.
        """
        if use.showings >= self._fewest * len(use.shown_on):
            return True
        targets = {target for links in use.shown_on for target in links.targets if target >= 0}
        names = {link.url or link.label for links in use.shown_on for link in links.links}
        return use.links >= (self._fewest - 0.5) * len(names) and len(targets & use.pages) > len(targets) / 2

    def _find_pagers(self) -> set[str]:
        """A step to the next page is answered there by a step back, which may have a region of its own.

        on /b:  <a href="/a">Ant</a> <a href="/c">Cow</a>      on /c:  <a href="/b">Bee</a> <a href="/d">Doe</a>
        """
        steps = {
            region: {
                (page, target)
                for links, pages in use.shown_on.items()
                for page in pages
                for target in links.targets
                if 0 <= target != page
            }
            for region, use in self._uses.items()
            if use.links <= _MOST_LINKS_OF_A_PAGER * len(use.pages) and len(use.shown_on) > len(use.pages) / 2
        }
        every_step = set().union(*steps.values())
        pagers = set()
        for region, own in steps.items():
            neighbours = Counter(page for page, target in own if (target, page) in every_step)
            if sum(count <= 2 for count in neighbours.values()) > _NEARLY_ALL * len(self._uses[region].pages):
                pagers.add(region)
        return pagers
