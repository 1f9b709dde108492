"""How a report's names and figures read, in the terminal and on the page alike."""

from collections import Counter

from cala_core.study.estimates import Interval
from cala_core.study.report import Preference, Report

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
}


def whole(count: int | None) -> str:
    return UNKNOWN if count is None else f"{count:,}"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.1%}"


def ratio(value: float | None, interval: Interval | None = None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:.2f}×" + (f" ({interval[0]:.2f} to {interval[1]:.2f})" if interval else "")


def period(report: Report) -> str:
    return " to ".join(dict.fromkeys(time[:10] for time in (report.first_view, report.last_view) if time))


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
