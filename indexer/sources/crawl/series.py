"""Numbered or dated pages that only their figures tell apart, such as a weather station's days.

They bring no new words, and neither does an endless calendar. But their figures change from page to page, stay the same
when a page is asked for again, and run out: a page years ahead is missing, leads no further or has nothing to tell.
"""

import re
import time
from collections import deque
from collections.abc import Callable

from cala_core.model.page import Page
from cala_core.site.lines import plain_lines

_RECENT = 24  # pages of a series
_FEWEST_READINGS = 7  # different sets of figures among them; a calendar's week numbers give six at most
_MOST_SERIES = 32  # of a class of URLs: facets make up ever more
_MOST_COUNTERS = 2  # numbers in a URL that its links may vary, as a station and a day; facets vary more
_NUMBER = re.compile(r"\d+")
_WORD_WITH_DIGIT = re.compile(r"(?<![^\W_])[^\W\d_]*+\d[^\W_]*+")
_YEAR = r"(?<!\d)(?:19|20)\d\d"
_YEAR_IN_URL = re.compile(rf"{_YEAR}(?=[01]\d[0-3]\d(?!\d)|[-/_.&]\w)|(?<=\w[-/_.]){_YEAR}(?!\d)|(?<=year=){_YEAR}")
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")
_DATE_OR_CLOCK = re.compile(
    r"(?<![\d.,])(?:\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?:\d\d:\d\d(?:\.\d+)?|\d{10,}"  # 2026-01-05, 12:00:01, 1767225600
    rf"|\d\d?(?![.,]\d)[^\d\n]{{1,16}}{_YEAR}"  # 5 January 2026, January 5th, 2026
    rf"|{_YEAR}(?:年\d\d?月(?:\d\d?)?)?)(?![\d]|[.,]\d)"
)


class Series:
    """Those of one class of URLs."""

    def __init__(self, look: Callable[[str], Page | None]) -> None:
        """`look` fetches a URL afresh."""
        self._look = look
        self._by_shape: dict[str, _OneSeries] = {}

    def has_data(self, page: Page) -> bool:
        """Whether `page`, which says nothing new in words, belongs to a series of real figures."""
        if not _is_in_series(page):
            return False
        if (shape := _shape(page.url)) not in self._by_shape and len(self._by_shape) >= _MOST_SERIES:
            return False
        return self._by_shape.setdefault(shape, _OneSeries(self._look)).has_data(page)


class _OneSeries:
    def __init__(self, look: Callable[[str], Page | None]) -> None:
        self._look = look
        self._recent: deque[int] = deque(maxlen=_RECENT)
        self._volatile: set[str] = set()  # lines, without their figures, in which those change at every request
        self._met = self._next_audit = 0
        self._runs_out = False

    def has_data(self, page: Page) -> bool:
        self._met += 1
        self._recent.append(self._reading(page))
        if len(set(self._recent)) < _FEWEST_READINGS:
            return False
        if self._met >= self._next_audit:
            self._next_audit = max(2 * self._met, 4 * _RECENT)
            self._note_volatile(page)
            self._runs_out = not self._goes_on_for_ever(page)
        return self._runs_out and bool(self._recent)

    def _reading(self, page: Page) -> int:
        return hash(tuple(figures for wording, figures in _figures(page) if wording not in self._volatile))

    def _note_volatile(self, page: Page) -> None:
        if again := self._look(page.url):
            changed = {wording for wording, _ in set(_figures(page)) ^ set(_figures(again))}
            if changed - self._volatile:
                self._volatile |= changed
                self._recent.clear()

    def _goes_on_for_ever(self, page: Page) -> bool:
        """Whether pages far beyond any data still lead on, and have figures of their own."""
        url = _far_from(page.url)
        if not (far := self._look(url)) or len(links := _siblings(far)) < len(_siblings(page)) <= 2:
            return False
        neighbours = map(self._look, dict.fromkeys(links[:1] + links[-1:] or [_beside(url)]))
        return any(near and self._reading(near) != self._reading(far) for near in neighbours)


def _figures(page: Page) -> list[tuple[str, tuple[str, ...]]]:
    """The wording and the figures of each line that has any. Dates and the numbers of pages are no figures."""
    lines = _DATE_OR_CLOCK.sub("", "\n".join(plain_lines(page))).split("\n")
    found = [(line, figures) for line in lines if (figures := _FIGURE.findall(line))]
    in_urls = {number.lstrip("0") for url in (page.url, *_siblings(page)) for number in _NUMBER.findall(_path(url))}
    whole = {figure for _, figures in found for figure in figures if figure.isdecimal()}
    if whole.issuperset(map(str, range(1, 29))):  # the grid of a month
        in_urls.update(map(str, range(1, 32)))
    kept = ((line, tuple(figure for figure in figures if figure.lstrip("0") not in in_urls)) for line, figures in found)
    return [(_FIGURE.sub("", line), figures) for line, figures in kept if figures]


def _path(url: str) -> str:
    return url.split("/", 3)[3]


def _shape(url: str) -> str:
    return _WORD_WITH_DIGIT.sub("#", url)


def _siblings(page: Page) -> list[str]:
    """Its links to pages whose URLs differ only in numbers."""
    shape = _shape(page.url)
    return [url for url in dict.fromkeys(link.url for link in page.links()) if url != page.url and _shape(url) == shape]


def _is_in_series(page: Page) -> bool:
    if not _NUMBER.search(_path(page.url)):
        return False
    numbers = (_WORD_WITH_DIGIT.findall(url) for url in (page.url, *_siblings(page)))
    counters = sum(len(set(values)) > 1 for values in zip(*numbers, strict=False))
    return counters <= _MOST_COUNTERS or bool(_YEAR_IN_URL.search(_path(page.url)))


def _far_from(url: str) -> str:
    """`url` some years from now or, if it is not dated, with a much higher number."""
    path = _path(url)
    if year := _YEAR_IN_URL.search(path):
        leaps = max(time.gmtime().tm_year - int(year[0]), 0) // 4 + 2  # by fours, so that 29 February stays a date
        return _replacing(url, year, int(year[0]) + 4 * leaps)
    number = max(reversed(list(_NUMBER.finditer(path))), key=lambda found: int(found[0]))
    return _replacing(url, number, 2 * int(number[0]) + 1_000_000)


def _beside(url: str) -> str:
    *_, number = _NUMBER.finditer(_path(url))
    return _replacing(url, number, int(number[0]) - 1 or 2)


def _replacing(url: str, number: re.Match[str], value: int) -> str:
    """`number` was found in the `_path` of `url`."""
    path = number.string
    return f"{url.removesuffix(path)}{path[: number.start()]}{value:0{len(number[0])}}{path[number.end() :]}"
