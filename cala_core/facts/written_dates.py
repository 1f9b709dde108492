"""Reads days from text: "3 May 2021", "May 3–5, 2021", "03.05.21", "2021年5月3日". Month names come from CLDR."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache

from babel import Locale, UnknownLocaleError
from msgspec import Struct

YEAR = r"(?:19|20)\d\d"
_ORDINAL = r"(?:st|nd|rd|th|er|:?[ae](?= )|[.º°])?"
_OF = r"(?:(?:del?|of)(?![^\W\d])\s*|d['’])?"
_UNTIL = r"\s*(?:[-–—/&]|to|and|bis|au|al?|till|t/m)\s*"
_MONTH = r"[^\W\d_]{3,12}+"
_DAY_FIRST = rf"(?<![\d:.,])(?P<day>\d\d?){_ORDINAL}(?:{_UNTIL}\d\d?{_ORDINAL})?[\s/-]*{_OF}(?P<month>{_MONTH})\.?"
_MONTH_FIRST = rf"\b(?P<month>{_MONTH})\.?\s*(?P<day>\d\d?)(?![\d:]){_ORDINAL}"
_LAST_DAY = rf"(?:{_UNTIL}(?:{_MONTH}\.?,?\s*)?\d\d?(?!\d){_ORDINAL}\s*{_OF}(?:{_MONTH}\.?)?)?"
_AND_YEAR = rf"(?:{_LAST_DAY}[\s,/-]*{_OF}(?P<year>{YEAR}))?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<![\d.])(?P<year>{YEAR})\s*[-/.年년]\s*(?P<month>\d\d?)\s*[-/.月월]\s*(?P<day>\d\d?)(?!\d)[日일]?",
        rf"(?<![\w.])(?P<day>\d\d?)(?:\.?[-–]\d\d?)??(?P<mark>[-/.])\s?(?P<month>\d\d?)(?P=mark)\s?(?P<year>{YEAR})(?!\d)",
        r"(?<![\w./-])(?P<day>\d\d|\d(?=/))(?P<mark>[/.])(?P<month>\d\d|\d(?=/))(?P=mark)(?P<year>\d\d)(?![\w/-]|\.\d)",
        rf"(?P<year>{YEAR})\.\s(?P<month>{_MONTH})\.?\s(?P<day>\d\d?)\.",
        _DAY_FIRST + _AND_YEAR,
        _MONTH_FIRST + _AND_YEAR,
    )
]
_SHORTEST_NAME = 3
_FIRST_SHORT_YEAR = 1970


class Written(Struct, frozen=True, gc=False):
    """A day in a text; the first, if it is a run of days."""

    start: int
    end: int
    year: int  # 0 where it is left out
    month: int
    day: int
    may_be_swapped: bool  # 3/5/2021 is in May here, and in March in the United States

    def as_date(self, *, month_first: bool = False, year: int = 0) -> date | None:
        month, day = (self.day, self.month) if month_first and self.may_be_swapped else (self.month, self.day)
        with suppress(ValueError):
            return date(self.year or year, month, day)
        return None


class DateReader:
    """For text in English or in one of `languages`."""

    def __init__(self, languages: Iterable[str]) -> None:
        self._months = {name: month for code in ("en", *languages) for name, month in _month_names(code).items()}
        self.read = cache(self._read)

    def _read(self, text: str) -> list[Written]:
        """In their order. Of two readings of the same words, the one with a year counts."""
        found: list[Written] = []
        for written in sorted(self._readings(text), key=lambda written: (not written.year, written.start)):
            if all(written.end <= other.start or other.end <= written.start for other in found):
                found.append(written)
        return sorted(found, key=lambda written: written.start)

    def _readings(self, text: str) -> Iterator[Written]:
        for form in _FORMS:
            at = 0
            while match := form.search(text, at):
                name, year = match["month"].casefold(), int(match["year"] or 0)
                if month := int(name) if name.isdecimal() else self._months.get(name):
                    if match["year"] and year < 100:
                        year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
                    yield Written(*match.span(), year, month, int(match["day"]), "mark" in form.groupindex)
                at = match.end() if month else match.start() + 1


@cache
def _month_names(language: str) -> dict[str, int]:
    """Whole and abbreviated, in each grammatical form. Sites also abbreviate in ways of their own: "Sept", "Juil"."""
    try:
        forms = [names for widths in Locale.parse(language).months.values() for names in widths.values()]
    except (ValueError, UnknownLocaleError):
        return {}
    whole = {(name.casefold().rpartition(" ")[2].strip("."), month) for names in forms for month, name in names.items()}
    beginnings = {(name[:length], month) for name, month in whole for length in (_SHORTEST_NAME, _SHORTEST_NAME + 1)}
    return dict([*sorted(beginnings), *sorted(whole)])
