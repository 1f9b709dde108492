"""Page titles without the site's name."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from cala_core.model.page import DETAIL_END, HEADING_LINE, Page
from cala_core.site.lines import editions
from cala_core.urls import path_key

_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«›/]|::)\s+|:\s+|\s*[|｜]\s*|\s+(?=[(\[].+[)\]]$)")
_HEADING = re.compile(f"{HEADING_LINE}[^{DETAIL_END}]*{DETAIL_END}(.+)")
_SHARE_WITH_SITE_NAME = 0.3
_FIRST_HEADINGS = 5

_Cuts = dict[str, list[tuple[int, int]]]  # where each title's separators start and end


def page_titles(pages: Sequence[Page]) -> list[str]:
    """Cut the ending or beginning that many titles share. Where titles tell pages apart badly, use headings."""
    whole = Counter(page.title for page in pages)
    cuts = {title: _cuts(title) for title in whole}
    short = _shortened(whole, cuts)
    for part in editions(pages):
        in_part = _shortened({page.title for page in part}, cuts)
        short |= {title: cut for title, cut in in_part.items() if short[title] == title}

    headings = Counter(page.heading for page in pages)
    titles = []
    for page in pages:
        title = short[page.title]
        is_better = page.heading and _is_better(page, title, whole[page.title], headings[page.heading], len(pages))
        titles.append(page.heading if is_better else title)
    _name_the_nameless(pages, titles)
    return titles


def _cuts(title: str) -> list[tuple[int, int]]:
    """A dash between brackets, as in "Fair (July 16 - 18)", separates nothing."""
    spans = [cut.span() for cut in _SEPARATOR.finditer(title)]
    return [(start, end) for start, end in spans if title.count("(", 0, start) <= title.count(")", 0, start)]


def _shortened(titles: Collection[str], cuts: _Cuts) -> dict[str, str]:
    endings = Counter(title[end:] for title in titles for _, end in cuts[title])
    beginnings = Counter(title[:start] for title in titles for start, _ in cuts[title])
    for affixes in (endings, beginnings):
        affixes.update(affixes.keys() & titles)  # the home page often has the bare name
    # Among a few titles, two may well share a subject; a site's name is in most of them.
    least = max(2, min(4, len(titles) // 2 + 1), _SHARE_WITH_SITE_NAME * len(titles))
    short = {}
    for title in titles:
        stop = next((start for start, end in cuts[title] if endings[title[end:]] >= least), len(title))
        shared = (end for start, end in reversed(cuts[title]) if end < stop and beginnings[title[:start]] >= least)
        short[title] = title[next(shared, 0) : stop]
    return short


def _is_better(page: Page, title: str, with_title: int, with_heading: int, pages: int) -> bool:
    """Whether the heading names the page better than what is left of its title."""
    if not title or with_title > 2 * with_heading or with_heading < with_title == pages:
        return True
    cut_too_much = title != page.heading and title in page.heading and page.heading in page.title
    return cut_too_much and with_heading < max(2, _SHARE_WITH_SITE_NAME * pages)


def _name_the_nameless(pages: Sequence[Page], titles: list[str]) -> None:
    """Where title and `h1` are missing or the site's, the first heading that few pages have will do; else the URL."""
    counts = Counter(titles)
    nameless = [number for number, title in enumerate(titles) if not title or counts[title] > max(1, len(pages) / 2)]
    lesser = {number: _HEADING.findall(pages[number].text)[:_FIRST_HEADINGS] for number in nameless}
    shared = Counter(heading for headings in lesser.values() for heading in set(headings))
    for number, headings in lesser.items():
        url = pages[number].url
        own = (heading for heading in headings if shared[heading] <= max(1, _SHARE_WITH_SITE_NAME * len(lesser)))
        titles[number] = next(own, "") or titles[number] or path_key(url).rpartition("/")[2] or url
