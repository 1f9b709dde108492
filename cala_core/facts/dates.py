"""The day of each post, notice and event. An evergreen page has none, though its metadata often claims one.

So the day that counts is one that the page shows: borne out by its metadata or URL, beside its headline, or in a slot
where the template shows a different day on each page.

    <h1>Library opens late</h1><p>Posted on 3 May 2021</p>          its own
    <h1>News</h1><a>Library opens late</a><p>3 May 2021</p>…        a teaser's
    <h1>Opening hours</h1>…<p>Last updated 3 May 2021</p>           a revision's
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from cala_core.facts.datelines import Dateline, DatelineFinder
from cala_core.facts.written_dates import YEAR, DateReader
from cala_core.model.page import Page
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.text.languages import primary
from cala_core.site import Site
from cala_core.site.titles.site_name import letters
from cala_core.urls import path_key

_IN_URL = re.compile(rf"[/_-]({YEAR})([/_-]?)(0[1-9]|1[0-2])\2([0-3]\d)(?!\d)")
_LIST_OF_A_DAY = re.compile(rf"/{YEAR}[/-]\d\d[/-]\d\d$")
_MONTH_IN_URL = re.compile(rf"/({YEAR})/(0[1-9]|1[0-2])/(?!page/|index\.)[^/]*[^\W\d_]")
_NEWS_FOLDER = re.compile(
    r"/(?:blogs?|news|posts?|press|stories|aktuelles|actualites|noticias|notizie|nieuws|nyheter)[^/]*/"
    r"(?!(?:.*/)?(?:page|tags?|tagged|category|author)/)[^/]"
)
_TAG_PAGE = re.compile(r"/(?:tags?|author|taxonomy/term)/[^/]+$")
_TIME_ZONES = timedelta(days=1)  # metadata in UTC may name the day before or after the one that is shown
_FEWEST_PAGES_FOR_A_SLOT = 3
_FEWEST_IN_A_LIST = 3
_FEWEST_IN_A_SERIES = 5  # days on one page that are worded alike, as in a timetable or a list of documents
_FEWEST_WITH_A_CLOCK = 5
_CLOSE = 2  # lines from the headline
_LONGEST_WEEKDAY = 8  # characters, abbreviated and with its punctuation
_LONGEST_PLAIN_LABEL = 22
_LONGEST_BACKDATING = timedelta(days=60)
_WIDGET_SHARE = 0.2  # of the pages; more show a day only in a list of recent posts, or as today's


class _Shown(NamedTuple):
    line: Dateline
    day: date


class _Finding(NamedTuple):
    day: date
    is_declared: bool = False  # by metadata or URL too
    is_certain: bool = True  # otherwise it holds only if most of the page's siblings have a day too


def page_dates(site: Site, tree: Hierarchy, languages: Sequence[str]) -> dict[str, date]:
    """By URL. `languages` are those of the site, as they are declared, the commonest first."""
    dating = _Dating(site, languages)
    nodes = [tree.nodes[page.url] for page in site.pages]
    found = {
        node.key: finding
        for number, node in enumerate(nodes)
        if node.key not in (tree.home, node.subsite) and not node.continues and (finding := dating.find(number, node))
    }
    leaves = Counter((group, node.key in found) for node in nodes if not node.children for group in _groups(node))

    def holds(node: Node, finding: _Finding) -> bool:
        """A list opens with the day of one of its entries."""
        below = (found[child.key].day for child in tree.child_pages(node) if child.key in found)
        is_usual = any(
            leaves[group, True] >= max(_FEWEST_PAGES_FOR_A_SLOT, leaves[group, False]) for group in _groups(node)
        )
        return finding.is_declared or ((finding.is_certain or is_usual) and finding.day not in below)

    days = {url: finding.day for url, finding in found.items() if holds(tree.nodes[url], finding)}
    days |= {node.key: days[node.continues] for node in nodes if node.continues in days}
    for page in site.pages:
        if chosen := next(filter(None, map(dating.stated, page.selected.get("date", ()))), None):
            days[page.url] = chosen
    return days


class _Dating:
    def __init__(self, site: Site, languages: Sequence[str]) -> None:
        self._pages = site.pages
        self._reader = DateReader({primary(language) for language in languages})
        finder = DatelineFinder(self._reader, set(map(letters, site.headlines)))
        self._datelines = [
            finder.find(page, title, yearless=bool(page.metadata.published or _month_in_url(page.url)))
            if _may_be_dated(page)
            else []
            for page, title in zip(site.pages, site.headlines, strict=True)
        ]
        self._pages_with = Counter(line for found in self._datelines for line in {each.line for each in found})
        self._month_first = self._writes_month_first("".join(languages[:1]).lower())
        self._slots = self._learn_slots()

    def find(self, number: int, node: Node) -> _Finding | None:
        page = self._pages[number]
        if not _may_be_dated(page):
            return None
        in_url = _day_in_url(page.url)
        declared = self.stated(page.metadata.published) or in_url
        since = declared or _month_in_url(page.url)
        shown = [_Shown(line, day) for line in self._datelines[number] if (day := self._day(line, since))]
        if starts := self.stated(page.metadata.starts):
            return _Finding(_borne_out(starts, shown) or starts, is_declared=True)

        shown = [each for each in shown if not self._is_templates(each.line)]
        if day := _borne_out(declared, [each for each in shown if each.line.distance is not None]):
            return _Finding(day, is_declared=True)
        own = [each for each in shown if not each.line.is_in_prose]
        is_leaf = not (node.children or node.main_menu)
        is_post = bool(in_url or _month_in_url(page.url)) or (is_leaf and self._is_declared_post(page))
        elsewhere = _borne_out(declared, [each for each in own if not each.line.is_teasers])
        published = elsewhere or (declared if is_post else None)
        # An event takes place after its page is published. An earlier day is that of something that it tells of,
        # unless it is the template's byline: an old post's metadata may name the day of its move to a new system.
        earliest = published - _LONGEST_BACKDATING if published else date.min
        placed = (each for each in self._placed(own) if each.day >= earliest or self._is_byline(each.line))
        if found := next(placed, None):
            is_close = found.line.distance is not None and abs(found.line.distance) <= _CLOSE
            is_certain = is_close and len(found.line.label) <= _LONGEST_PLAIN_LABEL
            if is_certain or not published or found.day > published + _TIME_ZONES:
                return _Finding(found.day, is_certain=is_certain)
        return _Finding(published, is_declared=is_post or is_leaf) if published else None

    def stated(self, text: str) -> date | None:
        """The day as it is written, whatever the time zone."""
        days = (written.as_date(month_first=self._month_first) for written in self._reader.read(text))
        return next(filter(None, days), None)

    def _day(self, line: Dateline, since: date | None) -> date | None:
        """A day without a year is the first such `since` its page was published."""
        written = line.written
        if written.year or not since:
            return written.as_date(month_first=self._month_first)
        days = (written.as_date(year=since.year + years) for years in (0, 1))
        day = next((day for day in days if day and day >= since - _LONGEST_BACKDATING), None)
        is_byline = day and line.distance is not None and abs(day - since) <= _TIME_ZONES
        return day if is_byline or self._is_in_slot(line) else None

    def _placed(self, own: list[_Shown]) -> list[_Shown]:
        """Those beside the headline, the nearest first, and then those in a slot."""
        labels = Counter(each.line.label for each in own)
        series = Counter(label for label, _ in {(line.label, day) for line, day in own if not line.is_teasers})
        is_list = sum(each.line.is_teasers for each in own) >= _FEWEST_IN_A_LIST
        near, far = [], []
        for each in own:
            line, is_in_slot = each.line, self._is_in_slot(each.line)
            if series[line.label] >= _FEWEST_IN_A_SERIES and not (is_in_slot and line.distance in (-1, 1)):
                continue
            if line.distance is not None:
                is_apart = abs(line.distance) > 1
                is_entry = (line.is_teasers and (is_list or is_apart)) or (is_apart and labels[line.label] > 2)
                if (is_in_slot or not is_entry) and (abs(line.distance) <= _CLOSE or self._is_plain(line)):
                    near.append(each)
            elif is_in_slot and not line.is_teasers and self._is_plain(line):
                far += [each] if labels[line.label] == 1 or len(line.label) <= _LONGEST_WEEKDAY else []
        return sorted(near, key=lambda each: (each.line.is_teasers, abs(each.line.distance or 0))) + far

    def _is_in_slot(self, line: Dateline) -> bool:
        return not self._slots.isdisjoint(line.slots)

    def _is_byline(self, line: Dateline) -> bool:
        return line.distance in (-1, 1) and not line.is_teasers and self._is_in_slot(line) and self._is_plain(line)

    def _is_plain(self, line: Dateline) -> bool:
        """As "Posted on 3 May 2021" is, and "Talk at Hillside High School: 3 May 2021" is not."""
        return len(line.label) <= _LONGEST_PLAIN_LABEL or not line.label.rstrip().endswith((":", "："))

    def _is_templates(self, line: Dateline) -> bool:
        share = _WIDGET_SHARE if line.distance is None or line.is_teasers else 1 - _WIDGET_SHARE
        is_common = self._pages_with[line.line] >= max(_FEWEST_WITH_A_CLOCK, share * len(self._pages))
        return is_common and (line.is_teasers or self._slots.isdisjoint(line.slots[-2:]))

    def _is_declared_post(self, page: Page) -> bool:
        """Some sites call every page a post, their home page too."""
        is_typed = page.metadata.type in ("Post", "Job") and page.metadata.type != self._pages[0].metadata.type
        return bool(is_typed or _NEWS_FOLDER.search(path_key(page.url)))

    def _writes_month_first(self, language: str) -> bool:
        """3/25/2021 can be read in only one way, and tells how to read 3/5/2021."""
        numeric = [line for found in self._datelines for line in found if line.written.may_be_swapped]
        if votes := sum((line.written.month > 12) - (line.written.day > 12) for line in numeric):
            return votes > 0
        return language in ("en-us", "en_us") and all("/" in line.line for line in numeric)

    def _learn_slots(self) -> set[tuple[str, str]]:
        """The places that hold one day on each of several pages, and mostly another on each."""
        days: dict[tuple[str, str], list[tuple[int, int, int]]] = defaultdict(list)
        repeats: Counter[tuple[str, str]] = Counter()
        for found in self._datelines:
            on_page = Counter(slot for line in found for slot in line.slots)
            for line in found:
                for slot in line.slots:
                    if on_page[slot] > 1 or line.is_in_prose or (line.is_teasers and line.distance is None):
                        repeats[slot] += 1
                    else:
                        days[slot].append((line.written.year, line.written.month, line.written.day))
        return {
            slot
            for slot, held in days.items()
            if len(set(held)) >= max(_FEWEST_PAGES_FOR_A_SLOT, len(held) / 10) and len(held) > 4 * repeats[slot]
        }


def _groups(node: Node) -> list[str]:
    """Its siblings, and the pages of its folder, are likely of its kind."""
    folder = path_key(node.key).rpartition("/")[0]
    return [f"below {node.parent}", *([f"in {folder}"] if folder else [])]


def _may_be_dated(page: Page) -> bool:
    """The days on a product's page are those of its reviews, and on a tag's page those of its posts."""
    return not page.is_file and page.metadata.type != "Product" and not _TAG_PAGE.search(path_key(page.url))


def _borne_out(declared: date | None, shown: list[_Shown]) -> date | None:
    gaps = ((abs(each.day - declared), each.day) for each in shown if declared)
    return next((day for gap, day in sorted(gaps) if gap <= _TIME_ZONES), None)


def _month_in_url(url: str) -> date | None:
    found = _MONTH_IN_URL.search(path_key(url))
    return date(int(found[1]), int(found[2]), 1) if found else None


def _day_in_url(url: str) -> date | None:
    """That of `/2021/05/03/late-opening`. `/2021/05/03/` is a list."""
    path = path_key(url).partition("?")[0]
    found = None if _LIST_OF_A_DAY.search(path) else _IN_URL.search(path)
    try:
        return date(int(found[1]), int(found[3]), int(found[4])) if found else None
    except ValueError:
        return None
