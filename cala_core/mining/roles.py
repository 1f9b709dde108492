"""Which regions of a site's templates hold navigation, whose words are no page's own."""

from collections import Counter, defaultdict

from msgspec import Struct

from cala_core.model.page import PROSE
from cala_core.site import Site
from cala_core.site.template import LinkSet, PlacedBlock, Role

_MOST_LINKS_OF_A_PAGER = 5
_MOST_CRUMBS = 12
_NEARLY_ALL = 0.8


class _Use(Struct, gc=False):
    """How a site uses one region."""

    shown_on: dict[LinkSet, list[int]]
    pages: set[int]
    showings: int
    links: int


def link_roles(site: Site) -> dict[str, Role]:
    """By region. The regions of running text, tables and lists of links have no role."""
    fewest = min(3, max(2, len(site.pages) - 1))
    uses = {region: use for region, use in _uses(site).items() if len(use.pages) >= fewest and not _is_prose(use)}
    roles = {region: Role.MENU for region, use in uses.items() if _is_menu(use, fewest)}
    roles |= dict.fromkeys(_pagers(uses), Role.PAGER)
    return roles | {region: Role.TRAIL for region, use in uses.items() if _is_trail(use)}


def _uses(site: Site) -> dict[str, _Use]:
    shown_on: dict[PlacedBlock, list[int]] = defaultdict(list)
    for number, blocks in enumerate(site.template.blocks):
        for block in blocks:
            shown_on[block].append(number)
    uses: dict[str, _Use] = defaultdict(lambda: _Use({}, set(), 0, 0))
    for block, pages in shown_on.items():
        use = uses[block.region]
        use.shown_on.setdefault(block.links, []).extend(pages)
        use.pages.update(pages)
        use.showings += len(pages)
        use.links += len(block.links.targets) * len(pages)
    return uses


def _is_prose(use: _Use) -> bool:
    in_prose = ([link.lead for link in links.links].count(PROSE) * len(on) for links, on in use.shown_on.items())
    return sum(in_prose) > use.links / 20


def _is_menu(use: _Use, fewest: int) -> bool:
    """It shows the same links over and over: all together, or on the very pages that they lead to.

    Categories, tags and tables repeat their links as well, but in ever other company and from outside.
    """
    if use.showings >= fewest * len(use.shown_on):
        return True
    targets = {target for links in use.shown_on for target in links.targets if target >= 0}
    names = {link.url or link.label for links in use.shown_on for link in links.links}
    return use.links >= (fewest - 0.5) * len(names) and len(targets & use.pages) > len(targets) / 2


def _is_trail(use: _Use) -> bool:
    """It starts at home. So may a menu, and the difference does not matter here."""
    from_home = (on for links, on in use.shown_on.items() if links.targets[0] == 0)
    return use.links <= _MOST_CRUMBS * use.showings and sum(map(len, from_home)) > _NEARLY_ALL * use.showings


def _pagers(uses: dict[str, _Use]) -> list[str]:
    """A step to the next page is answered there by a step back, which may have a region of its own."""
    steps = {
        region: {
            (page, target)
            for links, pages in use.shown_on.items()
            for page in pages
            for target in links.targets
            if 0 <= target != page
        }
        for region, use in uses.items()
        if use.links <= _MOST_LINKS_OF_A_PAGER * len(use.pages) and len(use.shown_on) > len(use.pages) / 2
    }
    every_step = set().union(*steps.values())
    pagers = []
    for region, own in steps.items():
        neighbours = Counter(page for page, target in own if (target, page) in every_step)
        if sum(count <= 2 for count in neighbours.values()) > _NEARLY_ALL * len(uses[region].pages):
            pagers.append(region)
    return pagers
