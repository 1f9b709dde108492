"""How far each page lies from the home page."""

from collections import Counter, defaultdict
from heapq import heappop, heappush

from cala_core.model.page import PROSE
from cala_core.site import Site
from cala_core.site.template import LinkSet

UNREACHED = 1 << 30
_FEWEST_LINKS_TO_AN_ISLAND = 5
_THROUGH_AN_INDEX = 3  # clicks
_LOCAL_PAGES, _LOCAL_SHARE = 3, 1 / 15  # a block on no more pages than either is no part of the template
_INDEX_LINKS, _INDEX_SHARE = 12, 1 / 3  # a page that lists more than both is an index
_SAMPLE = 10  # of the pages that show a block


def link_depths(site: Site, first_page: list[int]) -> list[int]:
    """Clicks, near enough. Turning a list's pages costs none; a short cut through a submenu, text or an index, more."""
    depths = [UNREACHED] * len(site.pages)
    indexes = _indexes(site, first_page)
    followed: set[LinkSet] = set()
    queued = depths.copy()  # the least depth that each page is queued at
    queue = [(0, 0)]
    while queue or (queue := _island(site, depths)):
        depth, page = heappop(queue)
        if depths[page] < UNREACHED:
            continue
        depths[page] = depth
        for links in {block.links for block in site.template.blocks[page]} - followed:
            followed.add(links)
            step = _THROUGH_AN_INDEX if first_page[page] in indexes and _is_local(site, links) else 1
            for link, target in zip(links.links, links.targets, strict=True):
                if target >= 0 and depths[target] == UNREACHED:
                    cost = 0 if first_page[target] == first_page[page] else step + link.depth + (link.lead == PROSE)
                    if depth + cost < queued[target]:
                        queued[target] = depth + cost
                        heappush(queue, (depth + cost, target))
    return depths


def breadth_first(site: Site) -> list[int]:
    """Every page, in the order in which following links from the home page meets them. Any others come last."""
    queue, met = [0], {0}
    followed: set[LinkSet] = set()
    for page in queue:
        for block in site.template.blocks[page]:
            if block.links not in followed:
                followed.add(block.links)
                new = [target for target in dict.fromkeys(block.links.targets) if target >= 0 and target not in met]
                met.update(new)
                queue += new
    return queue + [page for page in range(len(site.pages)) if page not in met]


def _is_local(site: Site, links: LinkSet) -> bool:
    return len(links.pages) <= max(_LOCAL_PAGES, _LOCAL_SHARE * len(site.pages))


def _indexes(site: Site, first_page: list[int]) -> set[int]:
    listed: dict[int, set[int]] = defaultdict(set)
    for links in site.template.link_sets:
        if _is_local(site, links):
            for page in links.pages[:_SAMPLE]:
                listed[first_page[page]].update(links.targets)
    fewest = max(_INDEX_LINKS, _INDEX_SHARE * len(site.pages))
    return {page for page, targets in listed.items() if len(targets) > fewest}


def _island(site: Site, depths: list[int]) -> list[tuple[int, int]]:
    """A part that only a script leads to, such as a language in a `select`, is entered by its most linked page."""
    linked: Counter[int] = Counter()
    for links in site.template.link_sets:
        if depths[links.pages[0]] == UNREACHED:
            linked.update(
                {target: len(links.pages) for target in links.targets if target >= 0 and depths[target] == UNREACHED}
            )
    return [(1, page) for page, count in linked.most_common(1) if count >= _FEWEST_LINKS_TO_AN_ISLAND]
