"""A site's pages by host. Each host has its own template, name and main menu, so each is mined as a site."""

from collections import Counter, defaultdict

from cala_core.mining.navigation import HOME
from cala_core.model.page import PROSE
from cala_core.site import Site
from cala_core.urls import folder_keys, host_key, origin, page_key


def split_by_host(site: Site) -> list[Site]:
    """The home page's host first. A host without a home page, such as one of files, is shared out among the others."""
    if len(site.hosts) == 1:
        return [site]
    by_host: dict[str, list[int]] = defaultdict(list)
    for number, page in enumerate(site.pages):
        by_host[host_key(page.url)].append(number)
    homes: dict[int, int] = {}  # of each page
    for pages in by_host.values():
        if (home := HOME if HOME in pages else _home_among(site, pages)) is not None:
            homes |= dict.fromkeys(pages, home)
    _share_out(site, homes)
    members: dict[int, list[int]] = {home: [home] for home in sorted(set(homes.values()))}
    for number in range(len(site.pages)):
        if number not in members:
            members[homes.get(number, HOME)].append(number)
    return [_part(site, numbers) for numbers in members.values()]


def _home_among(site: Site, pages: list[int]) -> int | None:
    """The page at a host's root, or else at the top of a folder that holds most of its pages, as `/en/` may."""
    urls = {page: site.pages[page].url for page in pages if not site.pages[page].is_file}
    if (root := site.number(f"{origin(site.pages[pages[0]].url)}/")) in urls:
        return root
    in_folder = Counter(folder for url in urls.values() for folder in folder_keys(url))
    tops = (page for page, url in urls.items() if in_folder[page_key(url)] > max(1, len(urls) / 2))
    return min(tops, key=lambda page: len(urls[page]), default=None)


def _share_out(site: Site, homes: dict[int, int]) -> None:
    """Give each page without a home to a host that links it. So too each file that only other hosts link."""
    linkers: dict[int, list[tuple[bool, int]]] = defaultdict(list)
    for links in site.template.link_sets:
        for link, target in zip(links.links, links.targets, strict=True):
            if target > HOME and (target not in homes or site.pages[target].is_file):
                linkers[target] += ((link.lead == PROSE, page) for page in {links.pages[0], links.pages[-1]})
    for target, pages in linkers.items():
        if homes.get(target) not in (homes.get(page) for _, page in pages):
            homes.pop(target, None)
    while found := {
        target: min(offers)[1]
        for target, pages in linkers.items()
        if target not in homes and (offers := [(in_prose, homes[page]) for in_prose, page in pages if page in homes])
    }:
        homes |= found


def _part(site: Site, numbers: list[int]) -> Site:
    part = Site([site.pages[number] for number in numbers], [site.aliases[number] for number in numbers])
    for own, number in enumerate(numbers):  # a page is also found by what other hosts call it
        if labels := [*part.labels.get(own, ()), *site.labels.get(number, ())]:
            part.labels[own] = list(dict.fromkeys(labels))
    return part
