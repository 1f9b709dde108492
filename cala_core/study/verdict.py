"""A study's figures in plain words. A claim is made only where its interval rules out "no difference"."""

from cala_core.study.report import Comparison, Preference, Report
from cala_core.study.shortcuts import LINKS_SHOWN
from cala_core.study.wording import WAY_NAMES

FEWEST_CLICKS = 50


def verdict(report: Report) -> list[str]:
    """The headline, then what supports it."""
    if not report.page_views:
        return ["These logs hold no page views by people."]
    if report.search_sessions is None:
        headline = "These logs have no referrers, so what visitors do after a search is unknown."
        return [headline, _preference(report.child_preference.all, "Over all clicks")]
    searches = (
        f"{report.search_sessions:,} of {report.sessions:,} sessions came from a search engine, "
        f"and {report.search_sessions_continued:,} of those went on to another page."
    )
    search = report.child_preference.search
    preference = (
        _preference(search, "After a search")
        if search.clicks >= FEWEST_CLICKS
        else _preference(report.child_preference.all, "Over all clicks")
    )
    if report.shortcut_clicks < FEWEST_CLICKS:
        headline = (
            f"Too few clicks for a verdict: {report.shortcut_clicks} after a search, and it takes {FEWEST_CLICKS}."
        )
        return [headline, searches, preference]
    return [_headline(report), searches, preference, _learning(report)]


def _headline(report: Report) -> str:
    point = report.shortcuts[LINKS_SHOWN - 1]
    children, top = f"{point.child_links:.0%}", f"{point.top_pages:.0%}"
    saves = f"{LINKS_SHOWN} under each result would save"
    match _winner(report.comparisons[0]):
        case "child_links":
            return f"Child links beat the site's top pages: {saves} {children} of first clicks, against {top}."
        case "top_pages":
            return f"The site's top pages beat child links: {saves} {top} of first clicks, against {children}."
    return f"Neither child links nor the site's top pages clearly lead: {saves} {children} and {top} of first clicks."


def _preference(figures: Preference, scope: str) -> str:
    if figures.clicks < FEWEST_CLICKS:
        return f"Pages that link to children had too few clicks ({figures.clicks}) to tell whether those are preferred."
    if not figures.stratified_interval:
        if figures.rate and figures.other_rate == 0:
            return f"{scope}, visitors clicked only links to children wherever a page had any."
        if figures.rate == 0:
            return f"{scope}, nobody clicked a link to a child."
        return f"{scope}, no page shows links to children against other links."
    low, high = figures.stratified_interval
    ratio = f"{figures.stratified_ratio:.1f} times as often as another link on the same page ({low:.1f} to {high:.1f})"
    if low <= 1 <= high:
        return f"{scope}, there is no clear preference: a link to a child is clicked {ratio}."
    return f"{scope}, a link to a child is clicked {'only ' * (high < 1)}{ratio}."


def _learning(report: Report) -> str:
    learning = report.learning
    if learning.judged_on < FEWEST_CLICKS:
        return f"The later part of the log has too few clicks ({learning.judged_on}) to judge links learnt per page."
    point = learning.shortcuts[LINKS_SHOWN - 1]
    closest = max(learning.comparisons, key=lambda comparison: getattr(point, comparison.second))
    figures = (
        f"on the later part of the log they save {point.learnt:.0%}, "
        f"against {getattr(point, closest.second):.0%} for {WAY_NAMES[closest.second]}"
    )
    if _winner(closest) == "learnt":
        return f"Links learnt per page do best: {figures}."
    return f"Links learnt per page bring no clear gain: {figures}."


def _winner(comparison: Comparison) -> str | None:
    low, high = comparison.lead.interval if comparison.lead else (0, 0)
    return comparison.first if low > 0 else comparison.second if high < 0 else None
