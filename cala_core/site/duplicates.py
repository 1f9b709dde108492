"""Finds the URLs that stand for one page: spellings, redirects, meta refreshes, canonical links and copies."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from cala_core.model.boxes import Kind, unpack_boxes
from cala_core.model.page import LINK_LINE, Page
from cala_core.site.lines import comparable_lines, repeated_lines, words
from cala_core.urls import edition, host_key, origin, page_key, path_key

_MOST_NEW_SHARE = 0.3  # of a page's own text, that its canonical page may lack
_LONGEST_DETAIL = 100  # characters; under one title, room for another price, colour or date
_SHORTEST_PARAGRAPH = 60  # characters
_OPAQUE = re.compile(r"\?|/(?:index|default)[^/]+$|/(?:node|content|id)/\d+$")  # says nothing of its page
_SLUG = re.compile(r"/([^/?.]*[^\W\d_][^/?.]*)(?:\.\w+)?$")
_FEWEST_WORDS_OF_AN_ITEM = 3  # in its slug; "overview" and "contact-us" name many pages


def fold_duplicates(pages: Sequence[Page], redirects: Mapping[str, str], start: str) -> dict[str, Page]:
    """Return, for every known URL, the page that stands for it. Redirects that lead to no page are left out."""
    deduplicator = _Deduplicator(pages, redirects, start)
    return {url: page for url in (*deduplicator.by_url, *redirects) if (page := deduplicator.settle(url))}


class _Deduplicator:
    def __init__(self, pages: Sequence[Page], redirects: Mapping[str, str], start: str) -> None:
        self._start = start
        self._pages = sorted(pages, key=lambda page: page.url)
        self._redirects = redirects
        self._redirects_by_key = {page_key(url): redirects[url] for url in sorted(redirects)}
        self.by_url = {page.url: page for page in self._pages}
        self._found: dict[str, Page | None] = dict(self.by_url)
        self._templates: dict[str, set[str]] = {}
        self._by_key: dict[str, Page] = {}
        for page in self._pages:
            other = self._by_key.setdefault(page_key(page.url), page)
            self._by_key[page_key(page.url)] = page if other is page else min(page, other, key=self._preference)
        self._moves = {page.url: duplicate for page in self._pages if (duplicate := self._declared_duplicate(page))}
        self._fold_copies()
        self._fold_items()

    def _preference(self, page: Page) -> tuple[bool, bool, bool, bool, bool, int, int, str]:
        """Among duplicates, keep a readable URL that the site links to, and the one that it uses most."""
        url, links = page.url, self._times_linked[page.url]
        is_poor = not links or bool(_OPAQUE.search(path_key(url)))
        is_further = host_key(url) != host_key(self._start)
        return bool(page.refresh), page.noindex, url != self._start, is_further, is_poor, -links, len(url), url

    @cached_property
    def _times_linked(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        blocks = {block.packed: block for page in self._pages for block in page.blocks}
        for packed, times in Counter(block.packed for page in self._pages for block in page.blocks).items():
            for link in blocks[packed].links:
                counts[link.url] += times
        return counts

    def _find(self, url: str) -> Page | None:
        """The fetched page that a request for `url` would end at."""
        passed = set()
        while url not in self._found and url not in passed:
            passed.add(url)
            if url not in self._redirects and (page := self._by_key.get(page_key(url))):
                return page
            url = self._redirects.get(url) or self._redirects_by_key.get(page_key(url), url)
        end = self._found.get(url)
        self._found |= dict.fromkeys(passed, end)
        return end

    def settle(self, url: str) -> Page | None:
        """Follow moves to their end. Where they form a loop, its best page stands for them all."""
        if (page := self._find(url)) is None:
            return None
        passed: dict[str, Page] = {}
        while page.url in self._moves and page.url not in passed:
            passed[page.url] = page
            page = self._moves[page.url]
        if page.url in passed:
            page = min(list(passed.values())[list(passed).index(page.url) :], key=self._preference)
        self._moves |= dict.fromkeys(passed, page)  # so that a long chain is walked once
        self._moves.pop(page.url, None)
        return page

    def _declared_duplicate(self, page: Page) -> Page | None:
        claims: list[tuple[str | None, Callable[[Page], bool]]] = [
            (page.refresh, lambda _: True),
            (page.canonical, lambda duplicate: self._bears_out(page, duplicate)),
            (self._by_key[page_key(page.url)].url, lambda duplicate: duplicate.title == page.title),
        ]
        for url, holds in claims:
            if url and (duplicate := self._find(url)) and duplicate is not page and holds(duplicate):
                return duplicate
        return None

    def _template_lines(self, page: Page) -> set[str]:
        """Those of its host."""
        if (host := host_key(page.url)) not in self._templates:
            self._templates[host] = repeated_lines([other for other in self._pages if host_key(other.url) == host])
        return self._templates[host]

    def _bears_out(self, page: Page, canonical: Page) -> bool:
        """Templates often name the home page, or a list's first page, as canonical. Believing that loses content."""
        if canonical.noindex and not page.noindex:
            return False
        editions = edition(page.url), edition(canonical.url)
        if all(editions) and editions[0] != editions[1]:
            return False  # old versions name the latest, yet each keeps a tree of its own
        own = set(comparable_lines(page)) - self._template_lines(page)
        new = sum(map(len, own.difference(comparable_lines(canonical))))
        if own and new <= _MOST_NEW_SHARE * sum(map(len, own)):
            return True
        room = 0 if page_key(canonical.url) == page_key(self._start) else _LONGEST_DETAIL
        return page.title == canonical.title and new <= room and len(self._extra_links(page, canonical)) < 2

    def _extra_links(self, page: Page, other: Page) -> set[str]:
        """The fetched pages that `page` links to and `other` does not."""
        shared = {block.packed for block in other.blocks}
        links = (link for block in page.blocks if block.packed not in shared for link in block.links if link.url)
        if extra := {page_key(link.url) for link in links}:
            extra -= {page_key(link.url) for link in other.links()}
        return {key for key in extra - {page_key(page.url), page_key(other.url)} if key in self._by_key}

    def _fold_copies(self) -> None:
        """Copies in another version or language stay pages of their own; search shows them as one hit."""
        alike: dict[int, list[Page]] = defaultdict(list)
        with_title = Counter(page.title for page in self._pages)  # spares reading a large site's text from disk
        for page in self._pages:
            if with_title[page.title] > 1 and page.url not in self._moves and (text := page.text):
                alike[hash((page.title, text))].append(page)
        for duplicates in alike.values():
            firsts: dict[tuple[str, ...], Page] = {}
            for copy in sorted(duplicates, key=self._preference) if len(duplicates) > 1 else ():
                first = firsts.setdefault(edition(copy.url), copy)
                if first is copy or copy.text != first.text:
                    continue
                if self._is_on_a_mirror(copy, first) or not (
                    self._extra_links(copy, first) or self._extra_links(first, copy)
                ):
                    self._moves[copy.url] = first

    def _is_on_a_mirror(self, copy: Page, first: Page) -> bool:
        """Whether they are on two hosts with one home page. The links of each stay on its own host."""
        if host_key(copy.url) == host_key(first.url):
            return False
        one, other = (self._find(f"{origin(page.url)}/") for page in (copy, first))
        return bool(one and other and (one.title, one.text) == (other.title, other.text))

    def _fold_items(self) -> None:
        """A product or a post may have a URL in each of its categories, with another trail and other teasers.

        /knives/oak-bread-knife      /sale/oak-bread-knife      /oak-bread-knife
        """
        namesakes: dict[tuple[str, str, tuple[str, ...]], list[Page]] = defaultdict(list)
        for page in self._pages:
            if page.url not in self._moves and not page.is_file and (slug := _slug(page.url)):
                namesakes[slug, page.heading, edition(page.url)].append(page)
        for (slug, _, _), pages in namesakes.items():
            is_declared = len(pages) > 1 and any(self._names_a_namesake(page) for page in pages)
            if len(pages) > 1 and (is_declared or len(re.split("[-_]", slug)) >= _FEWEST_WORDS_OF_AN_ITEM):
                firsts: dict[frozenset[str], Page] = {}
                pages.sort(key=self._preference)
                if not is_declared:  # the URL in the narrowest category has the trail that places the item
                    pages.sort(key=lambda page: (page.noindex, -path_key(page.url).count("/")))
                for page in pages:
                    said = self._statements(page, _SHORTEST_PARAGRAPH if is_declared else 0)
                    portraits = {each.url for each in page.pictures if each.url and each.alt and each.alt in page.title}
                    if not said or not (portraits or sum(map(len, said)) >= _LONGEST_DETAIL):
                        continue
                    first = firsts.setdefault(said, page)
                    if first is not page and (is_declared or portraits or not self._lists_others(page, first, said)):
                        self._moves[page.url] = first

    def _lists_others(self, page: Page, other: Page, said: frozenset[str]) -> bool:
        """The lists of two years may share their slug and their introduction."""
        own_links = {line for line in comparable_lines(page) if line[0] == LINK_LINE} - set(comparable_lines(other))
        return sum(map(len, own_links)) > sum(map(len, said))

    def _names_a_namesake(self, page: Page) -> bool:
        canonical = page.canonical or page.url
        return _slug(canonical) == _slug(page.url) and _folder(canonical) != _folder(page.url)

    def _statements(self, page: Page, shortest: int) -> frozenset[str]:
        """Its own lines, other than links and what stands in a sidebar."""
        lines, template = comparable_lines(page), self._template_lines(page)
        boxes = (box for box in unpack_boxes(page.boxes) if box.kind >= Kind.BESIDE) if page.boxes else ()
        beside = {at for box in boxes if 2 * len(box.lines) < len(lines) for at in box.lines}
        own = (line for at, line in enumerate(lines) if at not in beside and line not in template)
        return frozenset(words(line) for line in own if line[0] != LINK_LINE and len(line) >= shortest)


def _slug(url: str) -> str:
    return found[1] if (found := _SLUG.search(path_key(url))) else ""


def _folder(url: str) -> str:
    return path_key(url).rpartition("/")[0]
