"""A study's report for the terminal."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence

import click

from cala_cli.terminal import plain
from cala_core.study import wording
from cala_core.study.periods import MEASURES
from cala_core.study.report import PageGroup, Report
from cala_core.study.shortcuts import LINKS_SHOWN
from cala_core.study.wording import LEFT_OUT, WAY_NAMES, channels, percent, period, preference_rows, ratio, whole
from indexer.logs.saved import ListedStudy

_ROWS = 8
_NAME_WIDTH = 44


def summary(report: Report) -> str:
    headline, *findings = report.verdict
    parts = [
        [click.style(_wrapped(headline), bold=True), *map(_wrapped, findings)],
        _advice(report),
        _overview(report),
        _change(report),
        _weeks(report),
        _table(
            ["Against a page's other links", "clicks", "page by page", "pooled"],
            [
                [name, whole(row.clicks), ratio(row.stratified_ratio, row.stratified_interval), ratio(row.ratio)]
                for name, row in preference_rows(report)
                if row.clicks
            ],
        ),
        _shortcuts(report),
        _site_searches(report),
        _groups("Section", report.sections),
        _groups("URL class", report.classes),
        _table(
            ["Landing pages left for far away", "clicks"],
            [
                [f"{entry.landing.title} → {entry.target.title}", whole(entry.clicks)]
                for entry in report.detours[:_ROWS]
            ],
        ),
        _table(
            ["Children that nobody clicks, under", "children"],
            [[entry.parent.title, whole(len(entry.children))] for entry in report.unclicked[:_ROWS]],
        ),
        _own_search(report),
        _skipped(report),
        [_wrapped(f"Note: {note}") for note in report.notes],
    ]
    return "\n\n".join(text for lines in parts if (text := "\n".join(lines)))


def listing(studies: Sequence[ListedStudy]) -> str:
    rows = [[study.name, period(study.report), whole(study.report.page_views)] for study in studies]
    return "\n".join(_table(["Study", "period", "page views"], rows)) or "No logs of this site have been studied yet."


def _advice(report: Report) -> Iterator[str]:
    if report.advice:
        yield click.style("What to do first", bold=True)
    for number, step in enumerate(report.advice, 1):
        yield _wrapped(f"{number}. {step}", indent=3)


def _change(report: Report) -> Iterator[str]:
    rows = [
        [
            MEASURES[shift.measure].label,
            *(wording.measured(shift, value) for value in (shift.before, shift.after)),
            wording.difference(shift),
        ]
        for shift in (report.change.shifts if report.change else ())
    ]
    return _table(["The two periods", "before", "after", "difference"], rows)


def _weeks(report: Report) -> Iterator[str]:
    rows = [
        [str(week.monday), *map(whole, (week.days, week.page_views, week.sessions, week.search_sessions))]
        for week in (report.weeks[-_ROWS:] if len(report.weeks) > 1 else ())
    ]
    return _table(["Week from", "days", "views", "sessions", "from engines"], rows)


def _site_searches(report: Report) -> Iterator[str]:
    rows = [
        [
            f"{term.term} → {term.ended_on.title}" if term.ended_on else term.term,
            whole(term.searches),
            wording.FOUND_AS.get(term.found_as or "", ""),
        ]
        for term in (report.site_searches.terms[:_ROWS] if report.site_searches else ())
    ]
    return _table(["Searched for → ended on", "times", "in cala" if any(row[2] for row in rows) else ""], rows)


def _overview(report: Report) -> Iterator[str]:
    matched = "" if report.matched_share is None else f", {percent(report.matched_share)} on pages of the hierarchy"
    moves = report.moves
    facts = {
        "Period": wording.zoned_period(report),
        "Lines": f"{report.lines:,}, of which {report.skipped:,} skipped",
        "Left out": _listed((LEFT_OUT[reason], count) for reason, count in report.left_out.items()),
        "Bots": _listed(list(report.bots.items())[:5]),
        "Page views": f"{report.page_views:,}{matched}",
        "Sessions": f"{report.sessions:,}",
        "Came from": _listed(channels(report).items()),
        "Site search": f"{report.site_search_clicks:,} results clicked" if report.site_search_clicks else "",
        "Moves": _listed(
            [("down", moves.down), ("up", moves.up), ("sideways", moves.sideways), ("across", moves.across)]
        ),
    }
    for name, fact in facts.items():
        if fact:
            yield _wrapped(f"{name:<12}{fact}", indent=12)


def _shortcuts(report: Report) -> Iterator[str]:
    shown = (1, 3, LINKS_SHOWN, 10)
    return _table(
        ["First clicks saved by", *(f"{k} link{'s' * (k > 1)}" for k in shown)],
        [
            [WAY_NAMES[way], *(percent(getattr(report.shortcuts[k - 1], way)) for k in shown)]
            for way in report.shortcuts[0].intervals
        ],
    )


def _groups(heading: str, groups: list[PageGroup]) -> Iterator[str]:
    rows = [[group.name, whole(group.views), whole(group.search_landings)] for group in groups[:_ROWS]]
    return _table([heading, "views", "search landings"], rows)


def _own_search(report: Report) -> Iterator[str]:
    queries = report.own_search.queries_without_results if report.own_search else []
    return _table(
        ["Searched for in vain", "times"], [[entry.query, whole(entry.searches)] for entry in queries[:_ROWS]]
    )


def _skipped(report: Report) -> Iterator[str]:
    if report.skipped_lines:
        yield click.style("The first skipped lines, masked", bold=True)
    for line in report.skipped_lines:
        yield plain(f"{line.file}: {line.text}")


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]

    def line(name: str, *figures: str) -> str:
        name = name if len(name) <= _NAME_WIDTH else name[: _NAME_WIDTH - 1] + "…"
        return plain("  ".join([name.ljust(_NAME_WIDTH), *map(str.rjust, figures, widths[1:])]))

    if rows:
        yield click.style(line(*headings), bold=True)
        yield from (line(*row) for row in rows)


def _listed(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts if count)


def _wrapped(text: str, indent: int = 0) -> str:
    width = min(shutil.get_terminal_size((100, 0)).columns, 100)
    return textwrap.fill(
        plain(text), width, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False
    )
