"""How findings read: in the terminal, on the page and in a spreadsheet alike."""

from collections.abc import Sequence
from typing import NamedTuple

from cala_core.audit.findings import (
    Audit,
    Change,
    DeepPages,
    Finding,
    LinkFinding,
    Orphan,
    Overloaded,
    PageSet,
    TrailConflict,
)
from cala_core.audit.structure import DEEP, MOST_CHILDREN
from cala_core.study.tables import csv_table

CHANGE_DAYS = 7


class Check(NamedTuple):
    heading: str
    advice: str


# By the fields of `Audit`, the most pressing first.
CHECKS = {
    "broken_links": Check(
        "Broken links", "These links lead to no page. Mend or remove them on the pages that have them."
    ),
    "redirect_chains": Check(
        "Redirect chains", "These links arrive only after two redirects or more. Link straight to the last address."
    ),
    "orphans": Check(
        "Pages that nothing links to", "Visitors can find these only by searching. Link to them, or take them down."
    ),
    "duplicate_titles": Check(
        "Duplicate titles", "These pages look alike in browser tabs and search engines. Give each a title of its own."
    ),
    "trail_conflicts": Check(
        "Trails that contradict the menu",
        "The breadcrumb trail puts these pages in one section, and the menu in another. Change one of the two.",
    ),
    "deep_pages": Check(
        "Deep pages", f"These are {DEEP} clicks or more from the home page. Link the ones that matter from higher up."
    ),
    "overloaded_pages": Check(
        "Overloaded pages", f"These list more than {MOST_CHILDREN} child pages at once. Sort those into groups."
    ),
    "changes": Check("Recent changes", f"These pages were added, removed or moved in the last {CHANGE_DAYS} days."),
}


class Line(NamedTuple):
    subject: str
    url: str  # of the subject; empty if that is no one page
    detail: str = ""
    pages: Sequence[str] = ()
    unlisted: int = 0  # further pages


def describe(finding: Finding) -> Line:
    match finding:
        case LinkFinding(url=url, redirects=redirects, sources=sources, source_count=count):
            text = f" as “{finding.text}”" if finding.text else ""
            way = f"It redirects to {', then to '.join(redirects)}. " if redirects else ""
            way += f"It leads to no page ({finding.fault}). " if finding.fault else ""
            return Line(url, url, f"{way}It is linked{text} from {_pages(count)}.", sources, count - len(sources))
        case Orphan():
            return Line(finding.title, finding.url)
        case DeepPages(fewest_clicks=fewest, most_clicks=most, urls=urls):
            clicks = f"{fewest} to {most}" if fewest < most else most
            if urls == [finding.url]:
                return Line(finding.title, finding.url, f"It is {clicks} clicks from the home page.")
            detail = f"{_pages(len(urls))} below it {'are' if urls[1:] else 'is'} {clicks} clicks from the home page."
            return Line(finding.title, finding.url, detail, urls)
        case TrailConflict(urls=urls):
            detail = f"The trail shows {_pages(len(urls))} here that the menu has under “{finding.menu_title}”."
            return Line(finding.title, finding.url, detail, urls)
        case PageSet(urls=urls):
            return Line(finding.title, "", f"{_pages(len(urls))} have this title.", urls)
        case Overloaded():
            return Line(finding.title, finding.url, f"It lists {finding.children:,} child pages.")
    assert isinstance(finding, Change)
    return Line(finding.title or finding.url, finding.url, _changed(finding))


def as_csv(audit: Audit) -> bytes:
    """A row for each finding, or for each page of a finding that names several."""
    columns = ("finding", "subject", "url", "detail", "page", "visits")
    rows = [
        dict(zip(columns, (name, line.subject, line.url, line.detail, page, finding.visits), strict=True))
        for name in CHECKS
        for finding in getattr(audit, name)
        for line in [describe(finding)]
        for page in line.pages or [""]
    ]
    return csv_table(rows, columns)


def _changed(change: Change) -> str:
    said = f"{change.change.capitalize()} on {change.time[:10]}"
    if change.change == "moved":
        return f"{said}. Its parent was {change.old_parent or 'none'}, and is {change.new_parent or 'none'}."
    return f"{said}. Its address now leads to {change.redirects_to}." if change.redirects_to else f"{said}."


def _pages(count: int) -> str:
    return f"{count:,} page{'s' * (count != 1)}"
