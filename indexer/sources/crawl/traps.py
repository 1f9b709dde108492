"""Endless corners of a site: calendars, facets, session ids, ever deeper paths, text made up on the spot.

A page is barren if it says nothing new, dates, times and the words of its own URL aside, or if what it says is made up.
Pages that differ only in their figures are judged as a `Series`.
Once a class of URLs has been barren for long, its barren pages' links into it are no longer followed. A link from any
other page always is.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import filterfalse
from urllib.parse import unquote, unquote_plus

from msgspec import Struct

from cala_core.model.page import Page
from cala_core.search.text.analysis import encode, fold
from cala_core.site.lines import plain_lines
from cala_core.urls import origin
from indexer.sources.crawl.series import Series

_NONSENSE = "-calachecksfortraps"  # one word that no text holds, since a URL's words are left out of its page
_WARM_UP = 8  # pages of a class that lead further, before any is judged: most classes never have as many
_PATIENCE = 30  # barren pages in a row
_FIRST_AUDIT = 64  # pages of a class; the next comes when their number has doubled
_INVENTED_SHARE = 4  # a URL that cannot exist must bring a quarter as much as a page, for that page to be made up
_WORD = re.compile(r"[^\W_]+")
_MEASUREMENT = re.compile(r"\d(?:(?<!\w\d)\d*(?:[.,:]\d+)+|\d{8,})")  # "rendered in 0.0183 s at 12:00:01"
_PAGE_NUMBER = re.compile(r"[?&/](?:paged?|start|offset)[=/]\d+")
_STEM = re.compile(r"[^?\d]*\?|[^?\d]*[-_](?=\d)")  # of top-level URLs: "diary.php?" or "day-"
_DATE_PARTS = frozenset(form % number for form in (b"%d", b"%02d") for number in (*range(100), *range(1900, 2200)))


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def url_words(url: str) -> set[str]:
    return set(words(unquote_plus(url)))


def turns_page(url: str, target: str) -> bool:
    """Whether both are pages of one list."""
    return sorted(words(_PAGE_NUMBER.sub("", url))) == sorted(words(_PAGE_NUMBER.sub("", target)))


class _Class(Struct):
    series: Series
    met: int = 0
    barren_in_a_row: int = 0
    next_audit: int = _FIRST_AUDIT


class Traps:
    def __init__(self, root: str, look: Callable[[str], Page | None]) -> None:
        """`look` fetches a URL afresh."""
        self._root = root
        self._look = look
        self._classes: dict[str, _Class] = defaultdict(lambda: _Class(Series(look)))
        self._said: set[int] = set()

    def is_exhausted(self, url: str) -> bool:
        return self._class_of(url).barren_in_a_row >= _PATIENCE

    def vindicate(self, url: str) -> None:
        """The barren page at `url` has led to something new, as a list does."""
        self._class_of(url).barren_in_a_row = 0

    def is_barren(self, page: Page) -> bool:
        """Judge a page. That reads all its text, so only those that lead further or are suspect are brought here."""
        kind = self._class_of(page.url)
        kind.met += 1
        if kind.met <= _WARM_UP:
            return False
        news = self._news(page)
        barren = not (news or kind.series.has_data(page))
        if news and kind.met >= kind.next_audit and not (barren := self._is_made_up(page.url, news)):
            kind.next_audit = 2 * kind.met
        self._said.update(news)
        kind.barren_in_a_row = kind.barren_in_a_row + 1 if barren else 0
        return barren

    def pattern_of(self, url: str) -> str:
        """A pattern, as `--exclude` takes them, for the URLs of its class that `url` leads on to."""
        name = self._class_name(url)
        stem = name.removesuffix("?")
        if stem.startswith("*"):
            stem = found[0] if (found := _STEM.match(url, len(self._root))) else ""
        query = "?*" if name.endswith("?") and not stem.endswith("?") else ""
        return unquote(f"{self._root[len(origin(self._root)) :]}{stem}*{query}")

    def _class_of(self, url: str) -> _Class:
        return self._classes[self._class_name(url)]

    def _class_name(self, url: str) -> str:
        """Coarse on purpose: a trap makes up new shapes of URL as it goes, but keeps to its folder."""
        path, mark, _ = url[len(self._root) :].partition("?")
        folder, slash, _ = path.partition("/")
        return f"{'*' if not slash or any(map(str.isdigit, folder)) else folder}{slash}{mark}"

    def _news(self, page: Page) -> dict[int, int]:
        """What the page is the first to say: a hash and the number of words for each line, and each name."""
        ignored = _DATE_PARTS.union(fold(encode(unquote_plus(page.url))).split()).__contains__
        text = fold(encode(_MEASUREMENT.sub("", "\n".join((page.title, *plain_lines(page))))), lines=True)
        lines = [tuple(filterfalse(ignored, line.split())) for line in text.split(b"\n")]
        # A path is often made from the title, which may be all that a page of pictures says.
        names = url_words(page.url.partition("?")[0]).intersection(words(page.title))
        lines += [(encode(name),) for name in names if name.isalpha()]
        return {key: len(line) for line in lines if line and (key := hash(line)) not in self._said}

    def _is_made_up(self, url: str, news: dict[int, int]) -> bool:
        """Whether the server says something else when asked again, or as much for a URL that cannot exist."""
        if (again := self._look(url)) is None:
            return False
        if not (lasting := self._shared(news, again)):
            return True
        if (absent := self._look(url + _NONSENSE)) is None or (again := self._look(url + _NONSENSE)) is None:
            return False
        invented = {key: size for key, size in self._news(absent).items() if key not in news}
        is_made_up = _INVENTED_SHARE * self._shared(invented, again) >= lasting
        self._said.update(invented)  # a "not found" notice is new only once
        return is_made_up

    def _shared(self, news: dict[int, int], page: Page) -> int:
        """How many words of `news` the page says too."""
        return sum(news.get(key, 0) for key in self._news(page))
