"""The lines of `Page.text`, and which of them belong to the site's template."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from cala_core.page import DETAIL_END, LINK_LINE, Page
from cala_core.urls import edition, without_edition

_LINK_MARK = re.compile(f"{LINK_LINE}\\d+{DETAIL_END}")
_SAMPLE = 150  # pages; enough to tell a fifth from a tenth
_SMALLEST_SAMPLE = 30
_FEWEST_PAGES_OF_AN_EDITION = 3
_FEWEST_NAMES = 5
_MOST = 0.6
_LONGEST_VALUE = 60  # characters
_FEWEST_LINES_OF_A_PART = 3
_NEIGHBOURS = 20


def plain_lines(page: Page) -> list[str]:
    """The lines without their link marks, which differ from page to page for the same words."""
    return _LINK_MARK.sub("", page.text).split("\n") if page.text else []


def comparable_lines(page: Page) -> list[str]:
    """Like `plain_lines`, but a line of links begins with LINK_LINE: a menu's "Physics" is not a table's."""
    return _LINK_MARK.sub(LINK_LINE, page.text).split("\n") if page.text else []


def editions(pages: Sequence[Page]) -> list[list[Page]]:
    """The site's languages and versions, if it has several. Each has a name and a template of its own."""
    parts: dict[tuple[str, ...], list[Page]] = defaultdict(list)
    for page in pages:
        parts[page.language, *edition(page.url)].append(page)
    return [part for part in parts.values() if _FEWEST_PAGES_OF_AN_EDITION <= len(part) < len(pages)]


def repeated_lines(pages: Sequence[Page]) -> set[str]:
    """Those of the `comparable_lines` that the site, or one of its editions, repeats as a template does."""
    pages = [page for page in pages if not page.noindex] or pages
    parts = editions(pages)
    each_once = list({without_edition(page.url): page for page in pages}.values()) if parts else pages
    size = max(_SMALLEST_SAMPLE, _SAMPLE // (1 + len(parts)))
    return set().union(*(_template(_sample(part, size)) for part in (each_once, *parts)))


def _sample(pages: Sequence[Page], size: int) -> Sequence[Page]:
    """Pages with one title and heading count once, lest a page's views turn its text into template.

    Where a site has hardly any names, they say nothing about its pages.
    """
    named = list({(page.title, page.heading): page for page in pages}.values())
    distinct = named if len(named) >= _FEWEST_NAMES or len(named) > len(pages) / 2 else pages
    return distinct[:: max(1, len(distinct) // size)]


def _template(sample: Sequence[Page]) -> set[str]:
    """Lines on most pages, and the parts of a template that half of a small site or a fifth of a larger one has.

    A short line that comes and goes by itself is no such part but a value: an author, a colour, "In stock".
    """
    shown = [set(comparable_lines(page)) for page in sample]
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
