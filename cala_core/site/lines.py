"""The lines of `Page.text`, and which of them a site repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from cala_core.model.page import DETAIL_END, LINK_LINE, Page
from cala_core.urls import edition, split_edition

_LINK_MARK = re.compile(f"{LINK_LINE}\\d+{DETAIL_END}")
_SAMPLE = 150  # pages; enough to tell a fifth from a tenth
_SMALLEST_SAMPLE = 30
_FEWEST_PAGES_OF_AN_EDITION = 3
_FEWEST_NAMES = 5
_MOST = 0.6
_NEARLY_ALL = 0.9
_LONGEST_VALUE = 60  # characters
_FEWEST_LINES_OF_A_PART = 3
_NEIGHBOURS = 20


def plain_lines(page: Page) -> list[str]:
    """The lines without their link marks, which differ from page to page for the same words."""
    return _LINK_MARK.sub("", page.text).split("\n") if page.text else []


def comparable_lines(page: Page) -> list[str]:
    """Like `plain_lines`, but a line of links begins with LINK_LINE: a menu's "Physics" is not a table's."""
    return _LINK_MARK.sub(LINK_LINE, page.text).split("\n") if page.text else []


def words(line: str) -> str:
    """A line without its mark."""
    return line.rpartition(DETAIL_END)[2].removeprefix(LINK_LINE)


def pages_showing(pages: Iterable[tuple[Page, Iterable[str]]]) -> Counter[str]:
    """How many pages have each value. Pages of one title, such as a product's variants, count once."""
    return Counter(value for _, value in {(page.title + page.heading, value) for page, own in pages for value in own})


def editions(pages: Sequence[Page]) -> list[list[Page]]:
    """The site's languages and versions, if it has several. Each has a name and a template of its own."""
    parts: dict[tuple[str, ...], list[Page]] = defaultdict(list)
    for page in pages:
        parts[page.language, *edition(page.url)].append(page)
    return [part for part in parts.values() if _FEWEST_PAGES_OF_AN_EDITION <= len(part) < len(pages)]


class Repeated(Struct):
    """Those of the `comparable_lines` that a site, or one of its editions, repeats as a template does."""

    lines: set[str]
    everywhere: set[str]  # those that pages of every kind have


def repeated_lines(pages: Sequence[Page]) -> set[str]:
    return find_repeated(pages).lines


def find_repeated(pages: Sequence[Page]) -> Repeated:
    pages = [page for page in pages if not page.noindex] or pages
    parts = editions(pages)
    each_once = list({split_edition(page.url)[0]: page for page in pages}.values()) if parts else pages
    size = max(_SMALLEST_SAMPLE, _SAMPLE // (1 + len(parts)))
    repeated = Repeated(set(), set())
    for part in filter(None, (each_once, *parts)):
        sample = [comparable_lines(page) for page in _sample(part, size)]
        repeated.lines |= _template(sample)
        repeated.everywhere |= _everywhere(sample, home=min(part, key=lambda page: len(page.url)))
    return repeated


def _everywhere(sample: list[list[str]], home: Page) -> set[str]:
    """Nearly every page may be a product. A line of the template is on the home page too, or first or last."""
    counts = Counter(line for lines in sample for line in set(lines))
    edges = (line for lines in sample for line in lines[:1] + lines[-1:])
    return {line for line in (*comparable_lines(home), *edges) if counts[line] >= _NEARLY_ALL * len(sample)}


def _sample(pages: Sequence[Page], size: int) -> Sequence[Page]:
    """Pages with one title and heading count once, lest a page's views turn its text into template.

    Where a site has hardly any names, they say nothing about its pages.
    """
    named = list({(page.title, page.heading): page for page in pages}.values())
    distinct = named if len(named) >= _FEWEST_NAMES or len(named) > len(pages) / 2 else pages
    return distinct[:: max(1, len(distinct) // size)]


def _template(sample: list[list[str]]) -> set[str]:
    """Lines on most pages, and the parts of a template that half of a small site or a fifth of a larger one has.

    A short line that comes and goes by itself is no such part but a value: an author, a colour, "In stock".
    """
    shown = list(map(set, sample))
    counts: Counter[str] = Counter()
    for lines in shown:
        counts.update(lines)
    least = max(min(3, len(sample)), 2, min(len(sample) / 2, 10), len(sample) / 5)
    common = {line for line, count in counts.items() if count >= least}
    template = {line for line in common if counts[line] > _MOST * len(sample) or len(line) > _LONGEST_VALUE}
    pages_with = {line: sum(1 << n for n, lines in enumerate(shown) if line in lines) for line in common}
    ranked = sorted(common, key=lambda line: (counts[line], pages_with[line], line))
    for at, line in enumerate(ranked):
        # The lines of one part stand on the same pages, give or take a tenth.
        others = (pages_with[other] for other in ranked[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS])
        if line not in template:
            together = sum((pages ^ pages_with[line]).bit_count() <= counts[line] / 10 for pages in others)
            template.update([line] if together >= _FEWEST_LINES_OF_A_PART else [])
    return template
