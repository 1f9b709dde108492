"""Each page's title: its own headline, without the site's name.

A `title` element, a heading and the label of a link may each be the site's or a section's. The page's own is the
wording that few other pages have, and that the others bear out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from cala_core.model.page import DETAIL_END, HEADING_LINE, LINK_LINE, Page
from cala_core.site.lines import comparable_lines, words
from cala_core.site.titles.files import file_title
from cala_core.site.titles.site_name import SiteName, is_home_word, letters, segments
from cala_core.urls import path_key, split_edition

_HEADING = re.compile(f"{HEADING_LINE}[^{DETAIL_END}]*{DETAIL_END}(.+)")
_PAGE_NUMBER = re.compile(r"[/?&]page[d/=-]*\d+")
_WORD = re.compile(r"\w{4,}")
_MOST_PAGES_FOR_A_LABEL = 3  # "Next" and "Read more" lead to many pages and name none
_LONGEST_HEADLINE = 160  # characters
_FIRST_LINES = 5  # of those that a page does not share
_FEWEST_WITH_A_SECTIONS_TITLE = 3


def own_labels(label_targets: Mapping[str, set[int]]) -> dict[int, list[str]]:
    """What other pages call each page in their links, each wording once."""
    labels: dict[int, list[str]] = defaultdict(list)
    for label, pages in label_targets.items():
        if len(pages) <= _MOST_PAGES_FOR_A_LABEL:
            for page in pages:
                labels[page].append(label)
    return labels


def head_titles(pages: Sequence[Page], name: SiteName, headlines: Sequence[str]) -> list[str]:
    """Without the site's name. Where a `title` is missing, cut too short or widely shared, the headline stands in."""
    with_title, with_heading = Counter(page.title for page in pages), Counter(page.heading for page in pages)
    titles = []
    for page, headline in zip(pages, headlines, strict=True):
        title, sharing = name.without(page.title), with_title[page.title]
        is_vague = sharing > max(1, len(pages) / 2) or (page.heading and sharing > 2 * with_heading[page.heading])
        is_cut_short = title in headline and headline in page.title and headline == page.heading
        titles.append(headline if not title or is_vague or is_cut_short or page.is_file else title)
    return titles


def page_headlines(pages: Sequence[Page], name: SiteName, labels: Mapping[int, list[str]]) -> list[str]:
    headlines = _Headlines(pages, name, labels)
    return [
        next(iter(page.selected.get("title", ())), "")
        or (file_title(page, labels.get(number, ()), headlines.with_title(page)) if page.is_file else "")
        or headlines.choose(number)
        or path_key(page.url).rpartition("/")[2]
        or page.url
        for number, page in enumerate(pages)
    ]


class _Headlines:
    def __init__(self, pages: Sequence[Page], name: SiteName, labels: Mapping[int, list[str]]) -> None:
        self._pages, self._name, self._labels = pages, name, labels
        self._titles = self._count((page, [name.without(page.title)]) for page in pages)
        self._headings = self._count((page, [*page.top_headings, page.heading]) for page in pages)

    def with_title(self, page: Page) -> int:
        return self._titles[self._name.without(page.title)]

    def choose(self, number: int) -> str:
        page = self._pages[number]
        title, sharing = self._name.without(page.title), self.with_title(page)
        headings = [heading for heading in (page.heading, *page.top_headings) if self._may_be_headline(heading)]
        own = [heading for heading in headings if self._headings[heading] <= sharing]
        agreeing = max((heading for heading in own if self._agrees(heading, page)), key=len, default="")
        if number == 0 and title and title != page.title and not is_home_word(title) and not agreeing:
            return str(self._name)  # the rest of a home page's title is a slogan
        if self._is_nameless(number) or (sharing > 1 and number):
            rarer = [heading for heading in own if self._headings[heading] <= (max(1, sharing / 2) if title else 1)]
            if found := self._instead_of_title(number, rarer, is_confirmed=bool(agreeing)):
                return found
        if agreeing or not title or (number and self._name.is_name(title)):
            return agreeing or next(iter(own if title else headings), title)
        akin = (heading for heading in own if _share_words(heading, title) or self._is_label(number, heading))
        return next(akin, "") or self._without_sections(number, title) if number else title

    def _without_sections(self, number: int, title: str) -> str:
        """The "Fees" of "Fees - Study", if no other title begins so, and a heading, a link or other titles agree."""
        page, (first, *rest) = self._pages[number], segments(title)
        if not rest or self._beginnings[first] > self.with_title(page):
            return title
        named = map(letters, (*_HEADING.findall(page.text), *self._labels.get(number, ())))
        is_section = "|" in title and self._endings[rest[-1]] >= _FEWEST_WITH_A_SECTIONS_TITLE
        return first if is_section or letters(first) in named else title

    def _may_be_headline(self, text: str) -> bool:
        return 0 < len(text) <= _LONGEST_HEADLINE and any(map(str.isalpha, text))

    def _agrees(self, heading: str, page: Page) -> bool:
        """A page titled "Rugs Archives" may have the headline "Rugs"."""
        wording, title = letters(heading), letters(self._name.without(page.title))
        if self._headings_carry_the_name and self._carries_the_name(heading):
            return False
        return wording in letters(page.title) and (title in wording or wording in title)

    def _carries_the_name(self, heading: str) -> bool:
        return len(parts := segments(heading)) > 1 and any(map(self._name.is_name, parts))

    @cached_property
    def _headings_carry_the_name(self) -> bool:
        """Otherwise a heading with the name in it, such as "Acme: a history", is meant so."""
        return 2 * sum(self._carries_the_name(page.heading) for page in self._pages) > len(self._pages)

    def _is_label(self, number: int, text: str) -> bool:
        """A list may cut a headline short, or put a date beside it."""
        wording = letters(text)
        labels = filter(None, map(letters, self._labels.get(number, ())))
        return any(_is_most_of(wording, label) or _is_most_of(label, wording) for label in labels)

    def _is_nameless(self, number: int) -> bool:
        """Whether its `title` is missing, or is that of the site or of a section."""
        page = self._pages[number]
        is_shared = self.with_title(page) >= _FEWEST_WITH_A_SECTIONS_TITLE
        return not page.title or (number > 0 and (is_shared or self._name.is_name(self._name.without(page.title))))

    def _instead_of_title(self, number: int, top_headings: list[str], *, is_confirmed: bool) -> str:
        """An `h1` or an early line by which links call the page; else a heading of its own; else a link's label.

        <title>News</title> … <h2>Library opens late</h2>      on the list:  <a href="/n/7">Library opens late</a>

        A title that an `h1` has confirmed, or that only two pages share, gives way to the first of these alone.
        """
        page, lines, labels = self._pages[number], self._openings.get(number, []), self._labels.get(number, [])
        if letters(self._name.without(page.title)) in filter(None, map(letters, labels)):
            return ""  # it is the section's own page
        headings = [*top_headings, *(words(line) for line in lines if line[0] == HEADING_LINE)]
        candidates = [text for text in (*headings, *map(words, lines)) if self._is_label(number, text)]
        if self._is_nameless(number) and not is_confirmed:
            candidates += [text for text in headings if text in top_headings or text not in self._teasers]
            own = (label for label in labels if self._label_counts[label] == 1 and _WORD.search(label))
            candidates += sorted(own, key=len, reverse=True) if page.title else []
        return next(filter(self._may_be_headline, candidates), "")

    @cached_property
    def _openings(self) -> dict[int, list[str]]:
        """The first lines of each nameless page that most others of its title lack."""
        nameless = {number: page for number, page in enumerate(self._pages) if self._is_nameless(number)}
        shared = self._count((page, _short_lines(page)) for page in nameless.values())
        return {
            number: [line for line in _short_lines(page) if shared[line] <= max(1, self.with_title(page) / 4)][
                :_FIRST_LINES
            ]
            for number, page in nameless.items()
        }

    @cached_property
    def _teasers(self) -> set[str]:
        """A list's headings name other pages."""
        return {*self._label_counts, *self._titles, *self._headings}

    @cached_property
    def _label_counts(self) -> Counter[str]:
        return Counter(label for labels in self._labels.values() for label in labels)

    @cached_property
    def _beginnings(self) -> Counter[str]:
        return self._count((page, segments(self._name.without(page.title))[:1]) for page in self._pages)

    @cached_property
    def _endings(self) -> Counter[str]:
        return self._count((page, segments(self._name.without(page.title))[1:][-1:]) for page in self._pages)

    @staticmethod
    def _count(wordings: Iterable[tuple[Page, list[str]]]) -> Counter[str]:
        """How many pages have each. A page's editions count once, and so do the pages of one list."""
        pairs = {(_address(page.url), text) for page, texts in wordings for text in texts}
        return Counter(text for _, text in pairs)


@lru_cache(maxsize=1 << 12)
def _address(url: str) -> str:
    address = _PAGE_NUMBER.sub("", split_edition(url)[0]).rstrip("/")
    slug = address.rpartition("/")[2]
    return slug if slug.count("-") >= 2 else address  # a product may have its slug in several categories


def _share_words(heading: str, title: str) -> bool:
    """Whether the title has half of the heading's."""
    own = set(_WORD.findall(heading.casefold()))
    return 0 < len(own) <= 2 * len(own.intersection(_WORD.findall(title.casefold())))


def _short_lines(page: Page) -> list[str]:
    return [line for line in comparable_lines(page) if line[0] != LINK_LINE and len(line) <= 2 * _LONGEST_HEADLINE]


def _is_most_of(part: str, whole: str) -> bool:
    return part in whole and 2 * len(part) > len(whole)
