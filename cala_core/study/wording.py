"""How a report's names and figures read, in the terminal and on the page alike."""

from collections import Counter

from cala_core.study.estimates import Interval
from cala_core.study.periods import MEASURES
from cala_core.study.report import Outline, Preference, Report, Shift, Span

UNKNOWN = "–"
WAY_NAMES = {
    "child_links": "child links",
    "top_pages": "the site's top pages",
    "top_linked": "the top linked pages",
    "learnt": "links learnt per page",
}
KIND_NAMES = {
    "result": "the result itself",
    "ancestor": "its ancestors",
    "child": "child links",
    "top": "top or learnt links",
}
LEFT_OUT = {
    "assets": "assets and feeds",
    "redirects": "redirects",
    "errors": "errors",
    "other_methods": "other methods, partial answers",
    "bots": "bots",
    "other_hosts": "other hosts",
    "prefetches": "prefetches",
    "other_events": "events that are no page views",
    "without_visitor": "page views without a visitor",
    "counted_before": "page views that the study already had",
    "other_days": "page views outside the period",
}
WAY_MEANINGS = {
    "child_links": "the pages directly below the result",
    "top_pages": "the most viewed of the whole site",
    "top_linked": "the most viewed of the pages that the result links to",
    "learnt": "where earlier visitors of that page went next",
}
FOUND_AS = {
    "first_hit": "the first hit",
    "child_link": "a child link",
    "other_hit": "the second or third hit",
    "missed": "none of these",
}


def whole(count: int | None) -> str:
    return UNKNOWN if count is None else f"{count:,}"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.1%}"


def ratio(value: float | None, interval: Interval | None = None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:.2f}×" + (f" ({interval[0]:.2f} to {interval[1]:.2f})" if interval else "")


def period(report: Outline | Report) -> str:
    return " to ".join(dict.fromkeys(time[:10] for time in (report.first_view, report.last_view) if time))


def zoned_period(report: Report) -> str:
    return f"{period(report)} ({report.time_zone})" if report.first_view else ""


def days(span: Span) -> str:
    return " to ".join(map(str, dict.fromkeys((span.first, span.last))))


def measured(shift: Shift, value: float) -> str:
    return percent(value) if MEASURES[shift.measure].is_share else f"{value:.2f}"


def difference(shift: Shift) -> str:
    """`+2.0 points (+0.5 to +3.5)`."""
    scale, digits, unit = (100, 1, " points") if MEASURES[shift.measure].is_share else (1, 2, "")
    change, *ends = (f"{scale * value:+.{digits}f}" for value in (shift.after - shift.before, *(shift.interval or ())))
    return change + unit + (f" ({' to '.join(ends)})" if ends else "")


def finding(shift: Shift) -> str:
    if not shift.is_clear:
        return "no clear change" if shift.interval else "too few visits"
    return "rose" if shift.after > shift.before else "fell"


def channels(report: Report) -> dict[str, int]:
    """Sessions by where they came from, most first."""
    sessions: Counter[str] = Counter()
    for entry in report.arrivals:
        sessions[entry.channel] += entry.sessions
    return dict(sessions.most_common())


def preference_rows(report: Report) -> list[tuple[str, Preference]]:
    return [
        ("Child links, after a search", report.child_preference.search),
        ("Child links, all clicks", report.child_preference.all),
        ("Parent link, after a search", report.parent_preference.search),
        ("Parent link, all clicks", report.parent_preference.all),
    ]
