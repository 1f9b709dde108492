"""The lines of `Page.text`, and which of them belong to the site's template."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from cala_core.page import DETAIL_END, LINK_LINE, Page

_LINK_MARK = re.compile(f"{LINK_LINE}\\d+{DETAIL_END}")
_MOST_EDITIONS = 8  # where more pages than this share each name, the names say nothing
_SAMPLE = 150  # pages; enough to tell a fifth from a tenth


def plain_lines(page: Page) -> list[str]:
    """The lines without their link marks, which differ from page to page for the same words."""
    return _LINK_MARK.sub("", page.text).split("\n") if page.text else []


def repeated_lines(pages: Sequence[Page]) -> set[str]:
    """Lines that stand on half of a small site's pages, or on a fifth of a larger one's.

    Pages with one title and heading count once, so that the editions of a page don't turn its text into template.
    """
    by_name: dict[tuple[str, str], list[Page]] = defaultdict(list)
    for page in pages:
        by_name[page.title, page.heading].append(page)
    groups = list(by_name.values()) if len(by_name) * _MOST_EDITIONS > len(pages) else [[page] for page in pages]
    sample = groups[:: max(1, len(groups) // _SAMPLE)]
    counts = Counter(line for group in sample for line in set(plain_lines(group[0])))
    least = max(min(3, len(sample)), 2, min(len(sample) / 2, 10), len(sample) / 5)
    return {line for line, count in counts.items() if count >= least}
