"""Traffic over time: the figures of each week, and whether one period differs from another.

A visitor's clicks are not independent, and nor are a day's. Visitors are therefore dealt into lots, which stay the same
from day to day, and an interval comes from how much a difference moves when a whole lot, or a whole day, is left out.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from datetime import date, timedelta
from math import sqrt

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.study.estimates import Interval, over, t_quantile
from cala_core.study.report import Change, Shift, Span, Week

Cell = tuple[date, int]  # a day, and a lot
Cells = dict[Cell, Counter[str]]

FEWEST_DAYS = 5  # in each period, to tell how much days differ
_FEWEST_TRIALS = 50
_FEWEST_LOTS = 10
_RISK = 0.05  # of claiming any change where there is none


class Measure(Struct, frozen=True):
    label: str
    counted: str
    among: str
    is_share: bool = True


MEASURES = {
    "continued": Measure("Visits from a search engine that go on", "continued", "search_sessions"),
    "child_share": Measure("Clicks that go to a child page", "child_votes", "votes"),
    "pages_per_session": Measure("Pages in a visit", "page_views", "sessions", is_share=False),
    "search_share": Measure("Visits that come from a search engine", "search_sessions", "sessions"),
    "site_searches": Measure("Site searches in a visit", "searches", "sessions", is_share=False),
    "followed": Measure("Site searches that lead to a page", "followed", "searches"),
    "clicks_to_end": Measure("Clicks from results to the last page", "clicks", "followed", is_share=False),
}


class Days(Struct, frozen=True):
    """Both days are included."""

    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise CalaError(f"A period cannot end on {self.until}, before it begins on {self.since}.")

    def __contains__(self, day: date) -> bool:
        return (self.since or day) <= day <= (self.until or day)


class Question(Struct, frozen=True):
    days: Days = Days()
    compare: date | Days | None = None  # the first day after a change, or another period

    @classmethod
    def parse(cls, since: str | None, until: str | None, compare: str | None) -> "Question":
        """`compare` is a day, or two as in `2030-05-01..2030-05-31`."""
        first, is_period, last = (compare or "").partition("..")
        return cls(Days(_day(since), _day(until)), Days(_day(first), _day(last)) if is_period else _day(first))


def total(cells: Cells, days: Days) -> Counter[str]:
    summed: Counter[str] = Counter()
    for counts in _within(cells, days).values():
        summed.update(counts)
    return summed


def check_for_traffic(cells: Cells, days: Days) -> None:
    if cells and not _within(cells, days):
        period = f"{days.since or 'the start'} to {days.until or 'the end'}"
        raise CalaError(f"There are no page views from {period}. The logs run from {min(cells)[0]} to {max(cells)[0]}.")


def weeks(cells: Cells, days: Days, has_referrers: bool) -> list[Week]:
    by_monday: dict[date, Cells] = defaultdict(dict)
    for cell, counts in _within(cells, days).items():
        by_monday[cell[0] - timedelta(cell[0].weekday())][cell] = counts

    def week(monday: date, cells: Cells) -> Week:
        sums = total(cells, Days())
        searches, continued = (sums["search_sessions"], sums["continued"]) if has_referrers else (None, None)
        children = over(sums["child_votes"], sums["votes"])
        return Week(
            monday,
            _span(cells).days,
            sums["page_views"],
            sums["sessions"],
            searches,
            continued,
            children,
            sums["searches"],
        )

    return [week(*item) for item in by_monday.items()]


def change(cells: Cells, question: Question) -> Change | None:
    if not question.compare or not cells:
        return None
    before, after = _two_periods(cells, question.days, question.compare)
    spans, totals = (_span(before), _span(after)), (total(before, Days()), total(after, Days()))
    measures = {
        key: measure
        for key, measure in MEASURES.items()
        if all(sums[measure.among] for sums in totals) and any(sums[measure.counted] for sums in totals)
    }
    allows_for_days = min(span.days for span in spans) >= FEWEST_DAYS
    # Each measure is another chance of a false alarm, so they share the risk.
    risk = _RISK / max(1, len(measures))
    shifts = [
        Shift(
            key,
            totals[0][measure.counted] / totals[0][measure.among],
            totals[1][measure.counted] / totals[1][measure.among],
            _interval(before, after, measure, allows_for_days, risk),
        )
        for key, measure in measures.items()
    ]
    return Change(*spans, shifts, [shift.measure for shift in shifts if shift.is_clear], allows_for_days)


def _two_periods(cells: Cells, days: Days, compare: date | Days) -> tuple[Cells, Cells]:
    """The earlier first."""
    check_for_traffic(cells, other := compare if isinstance(compare, Days) else days)
    one = _within(cells, other)
    if isinstance(compare, date):
        one = {cell: counts for cell, counts in one.items() if cell[0] < compare}
    rest = {cell: counts for cell, counts in _within(cells, days).items() if cell not in one}
    if not one or not rest:
        raise CalaError(
            f"One of the two periods has no page views. The logs run from {min(cells)[0]} to {max(cells)[0]}."
        )
    return (one, rest) if min(one) < min(rest) else (rest, one)


def _interval(before: Cells, after: Cells, measure: Measure, allows_for_days: bool, risk: float) -> Interval | None:
    """By the jackknife, clustered both ways (Cameron, Gelbach and Miller)."""
    periods = [
        {cell: (counts[measure.counted], counts[measure.among]) for cell, counts in cells.items()}
        for cells in (before, after)
    ]
    totals = [[sum(column) for column in zip(*cells.values(), strict=True)] for cells in periods]
    lots = min(len({lot for (_, lot), (_, among) in cells.items() if among}) for cells in periods)
    if lots < _FEWEST_LOTS or min(among for _, among in totals) < _FEWEST_TRIALS:
        return None
    difference = totals[1][0] / totals[1][1] - totals[0][0] / totals[0][1]

    def variance(cluster_of: Callable[[Cell], Hashable]) -> float:
        rests: dict[Hashable, list[list[int]]] = defaultdict(lambda: [list(sums) for sums in totals])
        for period, cells in enumerate(periods):
            for cell, (counted, among) in cells.items():
                rest = rests[cluster_of(cell)][period]
                rest[0] -= counted
                rest[1] -= among
        moves = (late[0] / max(1, late[1]) - early[0] / max(1, early[1]) - difference for early, late in rests.values())
        return (1 - 1 / len(rests)) * sum(move**2 for move in moves)

    spread, freedom = variance(lambda cell: cell[1]), lots - 1.0
    if allows_for_days:
        by_day = variance(lambda cell: cell[0])
        spread = max(spread, by_day, spread + by_day - variance(lambda cell: cell))
        one, other = _span(before).days, _span(after).days
        welch = (1 / one + 1 / other) ** 2 / (1 / (one**2 * (one - 1)) + 1 / (other**2 * (other - 1)))
        freedom = min(freedom, welch)
    reach = t_quantile(1 - risk / 2, freedom) * sqrt(spread)
    return difference - reach, difference + reach


def _within(cells: Cells, days: Days) -> Cells:
    return {cell: counts for cell, counts in cells.items() if cell[0] in days}


def _span(cells: Cells) -> Span:
    days = {day for day, _ in cells}
    return Span(min(days), max(days), len(days), sum(counts["sessions"] for counts in cells.values()))


def _day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text else None
    except ValueError as error:
        raise CalaError(f"{text!r} is no day. Write it as in 2030-05-31.") from error
