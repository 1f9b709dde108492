"""Endless corners of a site: calendars, facets, session ids, ever deeper paths.

A page is barren if it says nothing new, dates, times and the words of its own URL aside. Once a class of URLs has been
barren for long, its barren pages' links into it are no longer followed. A link from any other page always is.
"""

import re
from collections import Counter
from urllib.parse import unquote_plus

from cala_core.lines import plain_lines
from cala_core.page import Page

_WARM_UP = 8  # pages of a class that lead further, before any is judged: most classes never have as many
_PATIENCE = 30  # barren pages in a row
_WORD = re.compile(r"[^\W_]+")
_MEASUREMENT = re.compile(r"\b\d+(?:[.,:]\d+)+|\d{9,}")  # "rendered in 0.0183 s at 12:00:01"
_PAGE_NUMBER = re.compile(r"[?&/](?:paged?|start|offset)[=/]\d+")
_DATE_PARTS = frozenset(
    [*map(str, range(100)), *(f"0{digit}" for digit in range(10)), *map(str, range(1900, 2200))],
)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def url_words(url: str) -> set[str]:
    return set(words(unquote_plus(url)))


def turns_page(url: str, target: str) -> bool:
    """Whether both are pages of one list."""
    return _PAGE_NUMBER.sub("", url).rstrip("/") == _PAGE_NUMBER.sub("", target).rstrip("/")


class Traps:
    def __init__(self, root: str) -> None:
        self._root = root
        self._met: Counter[str] = Counter()
        self._barren_in_a_row: Counter[str] = Counter()
        self._lines: set[int] = set()

    def url_class(self, url: str) -> str:
        """Coarse on purpose: a trap makes up new shapes of URL as it goes, but keeps to its folder."""
        path, mark, _ = url[len(self._root) :].partition("?")
        folder, slash, _ = path.partition("/")
        return f"{'*' if not slash or any(map(str.isdigit, folder)) else folder}{slash}{mark}"

    def is_exhausted(self, url: str) -> bool:
        return self._barren_in_a_row[self.url_class(url)] >= _PATIENCE

    def is_barren(self, page: Page) -> bool:
        """Judge a page. That reads all its text, so only those that lead further or are suspect are brought here."""
        kind = self.url_class(page.url)
        self._met[kind] += 1
        if self._met[kind] <= _WARM_UP:
            return False
        own, known = url_words(page.url), len(self._lines)
        for line in (page.title, *plain_lines(page)):
            said = words(_MEASUREMENT.sub("", line))
            self._lines.add(hash(tuple(word for word in said if word not in own and word not in _DATE_PARTS)))
        barren = len(self._lines) == known
        self._barren_in_a_row[kind] = self._barren_in_a_row[kind] + 1 if barren else 0
        return barren
