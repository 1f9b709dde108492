"""A study's figures in plain words. A claim is made only where its interval rules out "no difference"."""

from collections.abc import Iterator

from cala_core.study import wording
from cala_core.study.periods import FEWEST_DAYS, MEASURES
from cala_core.study.report import Change, Comparison, Preference, Report, Shortcuts, SiteSearches
from cala_core.study.shortcuts import LINKS_SHOWN
from cala_core.study.wording import WAY_MEANINGS, WAY_NAMES

FEWEST_CLICKS = 50
_FEWEST_TO_RELINK = 10  # clicks from one page to another
_MOST_UNMATCHED = 0.2  # of page views, before the index is worth a look
_LEAST_FOLLOWED = 0.25  # of a term's searches, before its results are worth a look


def verdict(report: Report) -> list[str]:
    """The headline, then what supports it."""
    if not report.page_views:
        return ["These logs hold no page views by people."]
    if not report.fits:
        return [
            f"These logs seem to be of another site: only {report.matched_share:.0%} of their page views "
            "are on pages of this one."
        ]
    return [*_change(report.change), *_links(report), *_site_searches(report.site_searches)]


def advice(report: Report) -> list[str]:
    """What to do, the most useful first."""
    if not report.fits:
        return ["Check that these are this site's logs, and that the whole site has been indexed."]
    return list(_advice(report))


def _advice(report: Report) -> Iterator[str]:
    if not _has_tree(report):
        yield "Index the site with cala index, and study these logs again with --data."
        return
    if report.search_sessions is None:
        yield "Have the server log referrers, so that a later study can tell where visitors come from."
    elif report.shortcut_clicks < FEWEST_CLICKS:
        yield "Add the logs of more days to this study."
    elif _best_way(report)[0] == "child_links" or not _best_way(report)[1]:
        yield "Keep the child links under search results: nothing else clearly does better."
    else:
        yield "Show learnt links under search results, on the page Logs or with cala logs --apply."
    for term in report.site_searches.terms if report.site_searches else ():
        if term.followed < _LEAST_FOLLOWED * term.searches:
            yield f"Look at the results for “{term.term}”: only {term.followed:,} of {term.searches:,} searches led on."
            break
    for detour in [each for each in report.detours if each.clicks >= _FEWEST_TO_RELINK][:1]:
        yield (
            f"Link “{detour.target.title}” prominently from “{detour.landing.title}”: {detour.clicks:,} of "
            f"{detour.first_clicks:,} visitors who went on from there wanted it, and it is far away in the site."
        )
    if (unmatched := 1 - (report.matched_share or 0)) > _MOST_UNMATCHED:
        yield f"Check the index: {unmatched:.0%} of page views are on pages that it lacks."


def _change(change: Change | None) -> Iterator[str]:
    if not change:
        return
    periods = f"{wording.days(change.after)}, against {wording.days(change.before)}"
    clear = [
        f"{MEASURES[shift.measure].label} {wording.finding(shift)} from {wording.measured(shift, shift.before)} "
        f"to {wording.measured(shift, shift.after)}."
        for shift in change.shifts
        if shift.is_clear
    ]
    if clear:
        yield f"Visitors behave differently now. {' '.join(clear)}"
        yield f"That is for {periods}. It is more than chance, though the figures cannot say what caused it."
    elif any(shift.interval for shift in change.shifts):
        yield (
            f"Nothing has clearly changed. The differences for {periods}, could be chance. "
            "A small change takes more visits to show."
        )
    else:
        yield f"There are too few visits to compare {periods}."
    if clear and not change.allows_for_days:
        yield f"A period of fewer than {FEWEST_DAYS} days may differ merely as weekdays and weekends do."


def _links(report: Report) -> list[str]:
    if report.search_sessions is None:
        return ["These logs have no referrers, so what visitors do after a search is unknown.", *_on_children(report)]
    searches = (
        f"{report.search_sessions:,} of {report.sessions:,} sessions came from a search engine, "
        f"and {report.search_sessions_continued:,} of those went on to another page."
    )
    if report.shortcut_clicks < FEWEST_CLICKS:
        headline = (
            f"Too few clicks for a verdict: {report.shortcut_clicks} after a search, and it takes {FEWEST_CLICKS}."
        )
        return [headline, searches, *_on_children(report)]
    if not _has_tree(report):
        return ["There is no verdict on links, since the site's tree was only guessed from its URLs.", searches]
    return [_headline(report), searches, *_on_children(report), _learning(report)]


def _on_children(report: Report) -> Iterator[str]:
    if not _has_tree(report):
        return
    if report.child_preference.search.clicks >= FEWEST_CLICKS:
        yield _preference(report.child_preference.search, "After a search")
    else:
        yield _preference(report.child_preference.all, "Over all clicks")


def _has_tree(report: Report) -> bool:
    return report.tree_from == "hierarchy"


def _best_way(report: Report) -> tuple[str, bool]:
    """The way that saves most clicks, and whether it clearly saves more than child links."""
    if report.learning.judged_on >= FEWEST_CLICKS and {*map(_winner, report.learning.comparisons)} == {"learnt"}:
        return "learnt", True
    best = _ranked(report.shortcuts[LINKS_SHOWN - 1])[0]
    return best, _is_ahead(report, best, "child_links")


def _headline(report: Report) -> str:
    best = _best_way(report)[0]
    point = (report.learning.shortcuts if best == "learnt" else report.shortcuts)[LINKS_SHOWN - 1]
    second = next(way for way in _ranked(point) if way != best)
    is_clear = best == "learnt" or _is_ahead(report, best, second)
    rival = "child_links" if is_clear and best != "child_links" else second
    return (
        f"{WAY_NAMES[best].capitalize()} do best{'' if is_clear else ', though not clearly'}. "
        f"Suppose that each search result had {LINKS_SHOWN} links under it. With {WAY_NAMES[best]} "
        f"({WAY_MEANINGS[best]}), {getattr(point, best):.0%} of the visitors who clicked on after a search would have "
        f"found their next page there. With {WAY_NAMES[rival]} ({WAY_MEANINGS[rival]}), {getattr(point, rival):.0%}."
    )


def _ranked(point: Shortcuts) -> list[str]:
    return sorted(point.intervals, key=lambda way: -getattr(point, way))


def _is_ahead(report: Report, way: str, other: str) -> bool:
    return any({each.first, each.second} == {way, other} and _winner(each) == way for each in report.comparisons)


def _site_searches(searches: SiteSearches | None) -> Iterator[str]:
    replay = searches and searches.replay
    if replay and replay.searches >= FEWEST_CLICKS:
        first, child = (round(count / replay.searches, 2) for count in (replay.first_hit, replay.child_link))
        yield (
            f"For {first + child:.0%} of the site's common searches, cala would offer the page that the visitor ended "
            f"on as its first hit ({first:.0%}) or as a child link ({child:.0%}). That would have saved "
            f"{replay.clicks_saved:,} of their {replay.clicks:,} clicks."
        )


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
    best, second = [way for way in _ranked(point) if way != "learnt"][:2]
    if _best_way(report)[0] == "learnt":
        return (
            f"Without learning, {WAY_NAMES[best]} do best: on the later part of the log they save "
            f"{getattr(point, best):.0%} of those clicks, and {WAY_NAMES[second]} {getattr(point, second):.0%}."
        )
    return (
        f"Links learnt per page bring no clear gain: on the later part of the log they save {point.learnt:.0%}, "
        f"against {getattr(point, best):.0%} for {WAY_NAMES[best]}."
    )


def _winner(comparison: Comparison) -> str | None:
    low, high = comparison.lead.interval if comparison.lead else (0, 0)
    return comparison.first if low > 0 else comparison.second if high < 0 else None
