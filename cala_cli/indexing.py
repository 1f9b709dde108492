"""What a terminal shows of indexing: a line of progress, and a summary of each site."""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import click

from cala_cli.output import encode_json
from cala_cli.terminal import plain
from cala_core.errors import CalaError
from indexer.pipeline import IndexingFailed
from indexer.report import IndexReport
from indexer.workspace import Workspace, found_nowhere

_LISTED = 10  # URLs in each list, unless all are asked for
_EXAMPLES = 3  # of each kind of change
_REDRAW_SECONDS = 0.1
_BAR = 24


class ProgressLine:
    """Redrawn in place on a terminal. A log gets none of it."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._drawn = ("", 0.0)

    def __call__(self, step: str, site: str, done: int, total: int) -> None:
        if self._on_terminal and (step != self._drawn[0] or time.monotonic() - self._drawn[1] > _REDRAW_SECONDS):
            self._drawn = step, time.monotonic()
            amount = f"{'━' * (_BAR * done // total):┄<{_BAR}} {done:,} of {total:,}" if total else f"{done:,} pages"
            self._draw(plain(f"{step} {site}  {amount}")[: shutil.get_terminal_size().columns - 1])

    def clear(self) -> None:
        if self._on_terminal:
            self._draw("")

    def _draw(self, text: str) -> None:
        click.echo(f"\r\x1b[K{text}", nl=False, err=True)


def show_reports(
    reports: Iterable[IndexReport], progress: ProgressLine, *, as_json: bool = False, full: bool = False
) -> None:
    """Print each site's summary as it comes, and raise `IndexingFailed` at the end if one failed."""
    done = []
    try:
        for report in reports:
            progress.clear()
            done.append(report)
            if as_json:
                click.echo(encode_json(report))
            elif not report.error:
                click.echo("\n".join(map(plain, _summary(report, None if full else _LISTED))))
    finally:
        progress.clear()
    if any(report.troubles for report in done):
        raise IndexingFailed(done)


def _summary(report: IndexReport, limit: int | None) -> Iterator[str]:
    outline = report.outline
    verb = "Indexed" if report.published else "No change in"
    yield f"{verb} {report.site}: {_count(outline.pages, 'page')}, {_count(outline.depth, 'level')} deep."
    if outline.hidden == outline.pages:
        yield (
            "  Nothing can be found: every page says noindex, or is excluded. "
            "If this is a staging copy, index it with --ignore-noindex."
        )
    changes = {"read": report.extracted, "unchanged": report.unchanged, "kept as last seen": report.kept}
    skipped = sorted(report.skipped.items(), key=lambda item: (-item[1], item[0]))
    rows = {
        "Other hosts": _names([f"{host} ({count:,})" for host, count in outline.further_hosts.items()]),
        "Main menu": _names(outline.main_menu) or "none found",
        "Sub-sites": _names(outline.subsites) or "none",
        "No place": _count(outline.unplaced, "page") + " (see `cala tree`)" * bool(outline.unplaced),
        "Not shown": f"{_count(outline.hidden, 'page')}, marked noindex or only passed through" * bool(outline.hidden),
        "URL classes": _names(outline.classes),
        "This run": ", ".join(f"{count:,} {what}" for what, count in changes.items() if count),
        "Skipped": ", ".join(f"{reason}: {count:,}" for reason, count in skipped),
        "Private": "fetched with credentials, so `cala serve` asks for its token" * report.private,
    }
    yield from (f"  {label:<12} {text}" for label, text in rows.items() if text)
    yield from _what_changed(report, limit)
    yield from _not_followed(report, limit)
    broken = [
        f"{url}, from {', '.join(pages[: limit and _EXAMPLES]) or 'a sitemap or the last run'}"
        for url, pages in report.broken.items()
    ]
    yield from _listing("Broken links", broken, limit)
    yield from _listing("Empty without JavaScript; a crawl with --render indexes them", report.need_script, limit)
    yield from _notes(report)


def show_published(reports: Iterable[IndexReport], where: str | Path, *, full: bool) -> None:
    limit = None if full else _LISTED
    for report in reports:
        click.echo(f"Published {report.site} to {where}.")
        for line in (*_what_changed(report, limit), *_not_followed(report, limit), *_notes(report)):
            click.echo(plain(line))


def _notes(report: IndexReport) -> Iterator[str]:
    return (f"  {note}" for note in report.notes)


def _what_changed(report: IndexReport, limit: int | None) -> Iterator[str]:
    examples = limit and _EXAMPLES
    yield from _listing("Added", report.changes.added, examples)
    yield from _listing("Replaced", report.changes.replaced, examples)
    yield from _listing("Removed", report.changes.removed, examples)
    yield from _listing("No longer in results", report.changes.hidden, examples)
    yield from _listing("Lost most of their text", report.changes.shortened, examples)
    yield from _listing("Failed", [f"{url}: {reason}" for url, reason in report.failed.items()], limit)


def _not_followed(report: IndexReport, limit: int | None) -> Iterator[str]:
    yield from _listing("Pins not followed", report.outline.unmet_pins, limit)
    yield from _listing(
        "Selectors in [content] that found no link of their own", report.outline.unmatched_selectors, limit
    )


def show_not_found(data: Path, *, full: bool = False) -> None:
    """Once for all sites, since each may have what another lacks."""
    with suppress(CalaError):  # the workspace may hold no site
        faults = list(map(str, found_nowhere(Workspace(data).sites())))
        for line in _listing("Named in cala.toml or in an edit, but not found", faults, None if full else _LISTED):
            click.echo(plain(line))


def _listing(heading: str, lines: Sequence[str], limit: int | None) -> Iterator[str]:
    if lines:
        yield f"  {heading} ({len(lines):,}):"
        yield from (f"    {line}" for line in lines[:limit])
    if limit and len(lines) > limit:
        yield f"    and {len(lines) - limit:,} more; --verbose lists all"


def _names(names: Sequence[str]) -> str:
    return " · ".join(names[:_LISTED]) + f" · and {len(names) - _LISTED} more" * (len(names) > _LISTED)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
