"""A site's pages, each once and numbered, with their links resolved."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec.structs import replace

from cala_core.model.link_graph import LinkGraph
from cala_core.model.page import Page
from cala_core.site.duplicates import fold_duplicates
from cala_core.site.template import Template
from cala_core.site.titles import head_titles, own_labels, page_headlines
from cala_core.site.titles.site_name import SiteName
from cala_core.urls import host_key, normalize, page_key

_LONGEST_FORWARDING_NOTE = 300  # characters


class Site:
    """Page 0 is the home page."""

    def __init__(self, pages: list[Page], aliases: list[tuple[str, ...]]) -> None:
        self.pages = pages
        self.aliases = aliases
        known = [(url, number) for number, urls in enumerate(aliases) for url in urls]
        known += reversed([(page.url, number) for number, page in enumerate(pages)])
        self._by_url: dict[str, int | None] = dict(known)
        self._by_key = {page_key(url): number for url, number in known}
        self.hosts = {key.partition("/")[0] for key in self._by_key}

    def number(self, url: str) -> int | None:
        """The page that `url` names, under any of its spellings and aliases."""
        if url not in self._by_url:
            is_here = host_key(url) in self.hosts  # most of the others are not, and this is sooner told
            self._by_url[url] = self._by_key.get(page_key(url)) if is_here else None
        return self._by_url[url]

    @cached_property
    def name(self) -> SiteName:
        return SiteName(self.pages)

    @cached_property
    def labels(self) -> dict[int, list[str]]:
        return own_labels(self.template.label_targets)

    @cached_property
    def titles(self) -> list[str]:
        """What each page's `title` element says, as far as that tells pages apart. Mining goes by these."""
        return head_titles(self.pages, self.name, self.headlines)

    @cached_property
    def headlines(self) -> list[str]:
        """What a result calls each page."""
        return page_headlines(self.pages, self.name, self.labels)

    @cached_property
    def title_counts(self) -> Counter[str]:
        return Counter(self.titles)

    @cached_property
    def template(self) -> Template:
        return Template(self.pages, self.number)

    @cached_property
    def link_graph(self) -> LinkGraph:
        groups: dict[tuple[int, ...], int] = {}
        group_of = {
            links: groups.setdefault(linked, len(groups))
            for links in self.template.link_sets
            if (linked := tuple(dict.fromkeys(target for target in links.targets if target >= 0)))
        }
        shown = [
            tuple(dict.fromkeys(group_of[block.links] for block in blocks if block.links in group_of))
            for blocks in self.template.blocks
        ]
        return LinkGraph([page.url for page in self.pages], list(groups), shown)


def assemble(pages: Iterable[Page], redirects: Mapping[str, str], start: str) -> Site:
    """Fold duplicates and number what is left, the same way in whatever order the pages came. Needs at least one page.

    If `start` names none of them, the page with the shortest URL is the home page.
    """
    fetched = list(pages)
    stands_for = fold_duplicates(fetched, redirects, start)
    variants = {url for page in fetched for url in page.tagged}
    stands_for |= {url: page for url in variants if (page := stands_for.get(normalize(url) or url))}
    aliases: dict[str, list[str]] = defaultdict(list)
    for url in sorted(stands_for):
        if url != stands_for[url].url:
            aliases[stands_for[url].url].append(url)
    urls = sorted({page.url for page in stands_for.values()})
    spellings = (stands_for[url] for url in sorted(stands_for) if page_key(url) == page_key(start))
    home = stands_for.get(start) or next(spellings, None) or stands_for[min(urls, key=len)]
    kept = [home, *(stands_for[url] for url in urls if url != home.url)]
    return Site([_hide_if_forwarding(page) for page in kept], [tuple(aliases[page.url]) for page in kept])


def _hide_if_forwarding(page: Page) -> Page:
    """A note that sends visitors on to somewhere outside the site is no result."""
    leaves = page.refresh and page_key(page.refresh) != page_key(page.url)
    return replace(page, noindex=True) if leaves and len(page.text) <= _LONGEST_FORWARDING_NOTE else page
