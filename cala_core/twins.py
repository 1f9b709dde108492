"""Finds the URLs that stand for one page: spellings, redirects, meta refreshes, canonical links and copies."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from cala_core.lines import plain_lines, repeated_lines
from cala_core.page import Page, unpack_links
from cala_core.urls import page_key, split

_EDITION = re.compile(r"v?\d+(?:\.[\dx]+)+|v\d+|latest|stable|next|dev|[a-z]{2}(?:[-_][a-z]{2,4})?", re.IGNORECASE)


def fold_twins(pages: Sequence[Page], redirects: Mapping[str, str], start: str) -> dict[str, Page]:
    """Return, for every known URL, the page that stands for it. Redirects that lead to no page are left out."""
    folder = _Folder(pages, redirects, start)
    return {url: page for url in (*folder.by_url, *redirects) if (page := folder.settle(url))}


class _Folder:
    def __init__(self, pages: Sequence[Page], redirects: Mapping[str, str], start: str) -> None:
        self._start = start
        self._pages = sorted(pages, key=lambda page: page.url)
        self._redirects = redirects
        self._redirects_by_key = {page_key(url): redirects[url] for url in sorted(redirects)}
        self.by_url = {page.url: page for page in self._pages}
        self._by_key: dict[str, Page] = {}
        for page in self._pages:
            other = self._by_key.setdefault(page_key(page.url), page)
            self._by_key[page_key(page.url)] = page if other is page else min(page, other, key=self._preference)
        self._moves = {page.url: twin for page in self._pages if (twin := self._declared_twin(page))}
        self._fold_copies()

    def _preference(self, page: Page) -> tuple[bool, bool, bool, int, int, str]:
        """Among twins, keep the URL that the site itself uses most."""
        url = page.url
        return bool(page.refresh), page.noindex, url != self._start, -self._times_linked[url], len(url), url

    @cached_property
    def _times_linked(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for packed, times in Counter(block.packed for page in self._pages for block in page.blocks).items():
            for link in unpack_links(packed):
                counts[link.url] += times
        return counts

    def _find(self, url: str) -> Page | None:
        """The fetched page that a request for `url` would end at."""
        seen = set()
        while url not in self.by_url and url not in seen:
            seen.add(url)
            if url not in self._redirects and (page := self._by_key.get(page_key(url))):
                return page
            url = self._redirects.get(url) or self._redirects_by_key.get(page_key(url), url)
        return self.by_url.get(url)

    def settle(self, url: str) -> Page | None:
        """Follow moves to their end. Where they form a loop, its best page stands for them all."""
        if (page := self._find(url)) is None:
            return None
        visited = {page.url: page}
        while twin := self._moves.get(page.url):
            if twin.url in visited:
                return min(list(visited.values())[list(visited).index(twin.url) :], key=self._preference)
            page = visited[twin.url] = twin
        return page

    def _declared_twin(self, page: Page) -> Page | None:
        claims: list[tuple[str | None, Callable[[Page], bool]]] = [
            (page.refresh, lambda _: True),
            (page.canonical, lambda twin: self._bears_out(page, twin)),
            (self._by_key[page_key(page.url)].url, lambda twin: twin.title == page.title),
        ]
        for url, holds in claims:
            if url and (twin := self._find(url)) and twin is not page and holds(twin):
                return twin
        return None

    @cached_property
    def _template_lines(self) -> set[str]:
        return repeated_lines(self._pages)

    def _bears_out(self, page: Page, canonical: Page) -> bool:
        """Templates often name the home page, or a list's first page, as canonical. Believing that loses content."""
        if canonical.noindex and not page.noindex:
            return False
        own = set(plain_lines(page)) - self._template_lines
        if own and sum(map(len, own.difference(plain_lines(canonical)))) <= 0.3 * sum(map(len, own)):
            return True
        is_home = page_key(canonical.url) == page_key(self._start)
        return page.title == canonical.title and not (own and is_home) and len(self._extra_links(page, canonical)) < 2

    def _extra_links(self, page: Page, other: Page) -> set[str]:
        """The fetched pages that `page` links to and `other` does not."""
        shared = {block.packed for block in other.blocks}
        links = (link for block in page.blocks if block.packed not in shared for link in block.links if link.url)
        extra = {page_key(link.url) for link in links} - {page_key(link.url) for link in other.links()}
        return {key for key in extra - {page_key(page.url), page_key(other.url)} if key in self._by_key}

    def _fold_copies(self) -> None:
        alike: dict[int, list[Page]] = defaultdict(list)
        for page in self._pages:
            if page.url not in self._moves and page.text:
                alike[hash((page.title, page.text))].append(page)
        for twins in alike.values():
            first, *copies = sorted(twins, key=self._preference) if len(twins) > 1 else twins
            for copy in copies:
                same_links = not self._extra_links(copy, first) and not self._extra_links(first, copy)
                if same_links and copy.text == first.text and not _are_editions(first.url, copy.url):
                    self._moves[copy.url] = first


def _are_editions(url: str, other: str) -> bool:
    """Copies in another version or language stay pages of their own; search shows them as one hit."""
    differing = set(split(url)[1].split("/")) ^ set(split(other)[1].split("/"))
    return any(map(_EDITION.fullmatch, differing))
