"""Page titles without the site's name."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

from cala_core.page import Page
from cala_core.urls import split

_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«›/]|::)\s+|:\s+|\s*[|｜]\s*|\s+(?=[(\[].+[)\]]$)")
_SHARE_WITH_SITE_NAME = 0.3


def page_titles(pages: Sequence[Page]) -> list[str]:
    """Cut the ending or beginning that many titles share. Where titles tell pages apart badly, use headings."""
    cuts = [list(_SEPARATOR.finditer(page.title)) for page in pages]
    whole = Counter(page.title for page in pages)
    named = dict(zip((page.title for page in pages), cuts, strict=True))
    endings = Counter(title[cut.end() :] for title in named for cut in named[title])
    beginnings = Counter(title[: cut.start()] for title in named for cut in named[title])
    headings = Counter(page.heading for page in pages)
    least = max(2, _SHARE_WITH_SITE_NAME * len(named))

    titles = []
    for page, page_cuts in zip(pages, cuts, strict=True):
        title = page.title
        end = next((cut.start() for cut in page_cuts if endings[title[cut.end() :]] >= least), len(title))
        starts = (cut for cut in reversed(page_cuts) if cut.end() < end)
        title = title[next((cut.end() for cut in starts if beginnings[title[: cut.start()]] >= least), 0) : end]
        if page.heading and _is_better(page, title, whole[page.title], headings[page.heading], len(pages)):
            title = page.heading
        titles.append(title or unquote(split(page.url)[1].rstrip("/").rpartition("/")[2]) or page.url)
    return titles


def _is_better(page: Page, title: str, with_title: int, with_heading: int, pages: int) -> bool:
    """Whether the heading names the page better than what is left of its title."""
    if not title or with_title > 2 * with_heading:
        return True
    cut_too_much = title != page.heading and title in page.heading and page.heading in page.title
    return cut_too_much and with_heading < max(2, _SHARE_WITH_SITE_NAME * pages)
