"""Tells repeated content from the template, by where it stands on a page.

    <div class="top">Free delivery</div>                       repeated outside the content: template
    <div class="product"><h1>Flapjack</h1><p>Made of oats.</p>
      <p>May contain peanuts.</p>                              repeated within it: content
      <div class="share">Tell a friend</div></div>             named as a part of the template

The content is the element that holds the page's heading and most of its own text, that which the site does not repeat.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable
from itertools import accumulate

from cala_core.model.boxes import Box, Kind, unpack_boxes
from cala_core.model.page import DETAIL_END, HEADING_LINE, LINK_LINE, Page
from cala_core.site.lines import Repeated, comparable_lines, words

_MOST_OF_THE_TEXT = 2 / 3
_LEAST_IN_MAIN = 1 / 3  # of the page's own text; an `article` with less is a teaser
_FEWEST_LINKS_OF_A_LIST = 2
_PUNCTUATED = re.compile("[.,:。：]")  # as a statement with links in it is, and a row of links is not


def split_repeated(page: Page, repeated: Repeated, labels: Container[str]) -> tuple[set[int], set[int]]:
    """The numbers of the page's repeated lines: the template's, and the content's. `labels` are the site's links'."""
    lines = comparable_lines(page)
    found = {at for at, line in enumerate(lines) if line in repeated.lines}
    worded = [at for at in sorted(found) if any(map(str.isalnum, lines[at]))]
    in_content = set(_Structure(page, lines, found, repeated, labels).content(worded) if worded and page.boxes else ())
    return found - in_content, in_content


class _Structure:
    def __init__(
        self, page: Page, lines: list[str], found: set[int], repeated: Repeated, labels: Container[str]
    ) -> None:
        """`found` are the numbers of the repeated lines."""
        self._lines, self._labels = lines, labels
        self._everywhere = {at for at in found if lines[at] in repeated.everywhere}
        self._boxes = unpack_boxes(page.boxes)  # inner ones first
        self._page = self._boxes[-1]
        self._own = [0 if at in found or line[0] == LINK_LINE else len(line) for at, line in enumerate(lines)]
        self._own_before = list(accumulate(self._own, initial=0))
        heading = DETAIL_END + page.heading
        titles = (at for at, line in enumerate(lines) if line.endswith(heading) and self._own[at])
        self._title = next((Box(at, at + 1) for at in titles), None)
        self._core = self._find_core()
        self._kinds = self._line_kinds(found)

    def content(self, among: list[int]) -> Iterable[int]:
        """Those of the repeated lines that are content."""
        core = self._core
        if self._holds_template(core):
            return self._following_own_text(core, among)
        if self._title and not self._holds_template(both := self._around(self._title, core)[0]):
            core = both
        first, last = _ends(core, lambda at: self._own[at] > 0 and self._lines[at][0] != HEADING_LINE)
        area = self._widen(core).lines
        return (
            at
            for at in among
            if at in area
            and self._kinds[at] < (Kind.TEMPLATE if at in core.lines else Kind.BESIDE)
            and (at not in self._everywhere or first < at < last)
        )

    def _find_core(self) -> Box:
        """The smallest box with most of the page's own text, and more than one line."""
        main = max((box for box in self._boxes if box.kind is Kind.MAIN), key=self._own_length, default=self._page)
        whole = main if self._own_length(main) >= _LEAST_IN_MAIN * self._own_length(self._page) else self._page
        least = _MOST_OF_THE_TEXT * self._own_length(whole)
        ample = (box for box in self._boxes if self._own_length(box) > least)
        return next((box for box in ample if whole.holds(box) and len(box.lines) > 1), whole)

    def _own_length(self, box: Box) -> int:
        return self._own_before[box.end] - self._own_before[box.start]

    def _line_kinds(self, found: set[int]) -> list[Kind]:
        """The names of the elements around the content, such as "has-sidebar", say nothing about a line."""
        kinds = [Kind.PLAIN] * len(self._lines)
        marked, is_mostly_links = [], self._test_for_lists(found)
        for box in self._boxes:
            kind = Kind.TEMPLATE if is_mostly_links(box) else box.kind
            if kind >= Kind.BESIDE and not box.holds(self._core) and not (self._title and box.holds(self._title)):
                marked.append((kind, box.start, box.end))
        for kind, start, end in sorted(marked):
            kinds[start:end] = [kind] * (end - start)
        return kinds

    def _test_for_lists(self, found: set[int]) -> Callable[[Box], bool]:
        """A box that is mostly repeated links is a list of teasers or of tools, whatever it is called."""
        lines = self._lines
        # A teaser's heading is a link too, though not marked as one.
        links = sorted(at for at in found if lines[at][0] == LINK_LINE or words(lines[at]) in self._labels)
        in_links_before = list(accumulate((len(words(lines[at])) for at in links), initial=0))

        def is_mostly_links(box: Box) -> bool:
            first, end = bisect_left(links, box.start), bisect_left(links, box.end)
            twice_in_links = 2 * (in_links_before[end] - in_links_before[first])
            return (
                end - first >= _FEWEST_LINKS_OF_A_LIST
                and twice_in_links > self._own_length(box)  # spares measuring the lines of a long text
                and twice_in_links > sum(map(len, map(words, lines[box.start : box.end])))
            )

        return is_mostly_links

    def _around(self, *inner: Box) -> list[Box]:
        """The boxes that hold all of these, smallest first."""
        start, end = min(box.start for box in inner), max(box.end for box in inner)
        return [box for box in self._boxes if box.start <= start and end <= box.end]

    def _is_template(self, at: int) -> bool:
        return at in self._everywhere or self._kinds[at] >= Kind.BESIDE

    def _is_navigation(self, at: int) -> bool:
        line = self._lines[at]
        return line[0] == LINK_LINE and (line[1:] in self._labels or not _PUNCTUATED.search(line))

    def _holds_template(self, box: Box) -> bool:
        """Whether it is the whole page, or has most of the header and footer that no name gives away."""
        if any(around.kind is Kind.MAIN for around in self._around(box)):
            return False
        frame = [at for at in self._everywhere if self._kinds[at] < Kind.TEMPLATE]
        return box.holds(self._page) or 2 * sum(at in box.lines for at in frame) > len(frame)

    def _widen(self, core: Box) -> Box:
        """To the `main` or `article` around it. Without one, as far as no navigation or template comes in."""
        around = self._around(core)
        if mains := [box for box in around if box.kind is Kind.MAIN]:
            return mains[-1]
        area = core
        for box in around:
            added = (*range(box.start, area.start), *range(area.end, box.end))
            if box.holds(self._page) or any(self._is_template(at) or self._is_navigation(at) for at in added):
                break
            area = box
        return area

    def _following_own_text(self, box: Box, among: list[int]) -> Iterable[int]:
        """Where no element sets it apart, content runs from the page's own text to the template that follows it all."""
        first, last = _ends(box, lambda at: self._own[at] > 0 and not self._is_template(at))
        end = min((at for at in self._everywhere if last < at < box.end), default=box.end)
        return (at for at in among if first < at < end and not self._is_template(at))


def _ends(box: Box, test: Callable[[int], bool]) -> tuple[int, int]:
    """The first and the last of its lines that pass."""
    return next(filter(test, box.lines), box.end), next(filter(test, reversed(box.lines)), box.end)
