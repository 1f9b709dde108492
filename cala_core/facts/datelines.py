"""The lines of a page that state a day, and where each stands."""

import re
from collections.abc import Container, Iterator

from msgspec import Struct

from cala_core.facts.written_dates import DateReader, Written
from cala_core.model.page import HEADING_LINE, LINK_LINE, TERM_LINE, Page
from cala_core.site.lines import comparable_lines, words
from cala_core.site.titles.site_name import letters

# 2021 or 3/5/21. One class begins both, so that a search skips from digit to digit.
_HAS_YEAR = re.compile(r"[0-9](?:(?<=[12])[09]\d\d|[./]\d\d?[./]\d\d)")
_HAS_DIGIT = re.compile(r"\d")
_NOT_OF_PUBLICATION = re.compile(
    r"updat|modif|review|revis|edited|chang|generated|effective|as of|valid|expir|deadline|closing|until|since|born"
    r"|deliver|copyright|©|aktualis|ändert|änderung|bearbeit|\bstand\b|frist|schluss|mise? à jour|a[ct]+ualiz|aggiorn"
    r"|scadenz|bijgewerkt|gewijzigd|uppdater|ändrad|granskad|o[pd]+dater|päivite|обновл|измен|更新|修改|截止|수정"
    r"|\bsays\b|\bwrote\b|[/=]$",
    re.IGNORECASE,
)
_OPENS_A_REPORT = re.compile(r"\)?\s*(?:[-–—:/(]|$)")  # "Leeds, 3 May 2021 – The council has…"
_MOST_BESIDE = 70  # characters of a dateline that are not its date: an author, a category, "5 min read"
_MOST_BEFORE_A_REPORT = 45
_LONGEST_DATELINE = 160
_LONGEST_LABEL = 30
_SHORTEST_TEASER = 18  # bytes of letters; a shorter title of another page is likelier a category or an author
_SHORTEST_ENTRY = {HEADING_LINE: 18, LINK_LINE: 36}  # likewise, before its day; a byline has links too
_LINES_BEFORE, _LINES_AFTER = 3, 6  # that are near a headline


class Dateline(Struct, gc=False):
    line: str
    written: Written
    distance: int | None  # in lines from the page's headline, if it is near and no teaser comes between
    is_teasers: bool  # it stands with another page's title
    label: str  # the words before the day
    is_in_prose: bool
    slots: tuple[tuple[str, str], ...]  # what may mark its place in a template: its wording, and the lines around it


class DatelineFinder:
    def __init__(self, reader: DateReader, titles: Container[str]) -> None:
        """`titles` are the `letters` of the titles of all pages."""
        self._read, self._titles = reader.read, titles

    def find(self, page: Page, title: str, *, yearless: bool) -> list[Dateline]:
        lines = [line for line in comparable_lines(page) if line[0] != TERM_LINE]
        times = {text: value for text, value in page.times if value and text and not _HAS_YEAR.search(text)}
        stated = {at for at, line in enumerate(lines) if _HAS_YEAR.search(line, 0, _LONGEST_DATELINE)}
        found = list(self._stated(lines, stated, {}))
        if not (found or times or yearless):
            return []
        own = letters(title)
        headlines = _headlines(lines, own, letters(page.heading))
        if times or yearless:
            short = {at for at, line in enumerate(lines) if len(line) <= _MOST_BESIDE}
            found += self._stated(lines, short - stated, times)
        return [
            self._placed(lines, at, text, written, headlines, own)
            for at, text, written in sorted(found, key=lambda each: each[0])
            if at not in headlines
        ]

    def _stated(self, lines: list[str], among: set[int], times: dict[str, str]) -> Iterator[tuple[int, str, Written]]:
        """The first day of each line, unless it is said to be that of a revision, a deadline or the like."""
        for at in among:
            text = " ".join(words(lines[at]).split())[: _LONGEST_DATELINE + 1]
            text = next((text.replace(shown, value[:10]) for shown, value in times.items() if shown in text), text)
            for written in self._read(text)[:1] if _HAS_DIGIT.search(text) else ():
                above = words(lines[at - 1]) if at and len(lines[at - 1]) <= _LONGEST_LABEL else ""
                label = text[: written.start][-_LONGEST_LABEL:] or ("" if _HAS_DIGIT.search(above) else above)
                if not _NOT_OF_PUBLICATION.search(label):
                    yield at, text, written

    def _placed(
        self, lines: list[str], at: int, text: str, written: Written, headlines: list[int], own: str
    ) -> Dateline:
        before, after = text[: written.start], text[written.end :]
        is_long = len(before + after) > _MOST_BESIDE or (len(before + after) > _LONGEST_LABEL and after.endswith("."))
        opens_a_report = len(before) <= _MOST_BEFORE_A_REPORT and bool(_OPENS_A_REPORT.match(after))

        def is_teaser(line: str) -> bool:
            wording = letters(words(line)) if len(line) <= 2 * _LONGEST_DATELINE else ""
            is_prominent = line.startswith(HEADING_LINE) or len(wording.encode()) >= _SHORTEST_TEASER
            return is_prominent and wording != own and wording in self._titles

        near = (
            at - top
            for top in headlines
            if -_LINES_BEFORE <= at - top <= _LINES_AFTER
            and not any(map(is_teaser, lines[min(at, top) : max(at, top)]))
        )
        previous, following = "".join(lines[at - 1 : at]), "".join(lines[at + 1 : at + 2])
        first = max([0, at - 2, *(top for top in headlines if top < at)])
        beside = (*lines[first : at + 2], before, after)
        is_entry = len(letters(before).encode()) >= _SHORTEST_ENTRY.get(lines[at][0], _LONGEST_DATELINE)
        return Dateline(
            lines[at],
            written,
            distance=min(near, key=lambda distance: (abs(distance), distance < 0), default=None),
            is_teasers=any(map(is_teaser, beside)) or is_entry,
            label=before,
            is_in_prose=is_long and not opens_a_report,
            slots=tuple(slot for slot in (("says", before), ("follows", previous), ("leads", following)) if slot[1]),
        )


def _headlines(lines: list[str], title: str, heading: str) -> list[int]:
    """Where the page shows its title: in headings; else its `h1`, and plain lines, as a menu or a trail has them."""
    headings = {at: letters(words(line)) for at, line in enumerate(lines) if line[0] == HEADING_LINE}
    top = [at for at in headings if headings[at] == heading]
    if titled := [at for at in headings if headings[at] == title]:
        return [at for at in top if 0 < titled[0] - at <= _LINES_AFTER] + titled  # an `h1` may stand above the headline
    short = (at for at, line in enumerate(lines) if len(title) <= len(line) <= 2 * len(title) + _MOST_BESIDE)
    return top + [at for at in short if letters(lines[at]) == title]
