"""Takes what a visitor's browser reports of a search, as `static/counter.js` sends it."""

from collections import Counter
from typing import Annotated, Literal

import msgspec
from flask import abort, current_app, request
from msgspec import Meta, Struct

from cala_core.search.query.request import BadRequest
from cala_core.study.experiment import Arm
from cala_core.study.failures import Outcome
from indexer.logs.search_counts import SearchCounts
from webui.web.access import visible_sites
from webui.web.service import current

_LONGEST_REPORT = 64_000  # bytes; browsers send no longer beacon
_MOST_LINKS = 1000  # far more than a page of results shows


class _Search(Struct):
    q: str = ""
    site: str = ""
    outcome: Outcome = "found"


class _Link(Struct, frozen=True):
    kind: Literal["result", "ancestor", "child", "top"]
    site: str = ""


class _Trial(Struct):
    links: Literal["children", "top"]
    is_new: bool = False
    is_first_click: bool = False


class _Report(Struct):
    """Only what the browser has not reported before."""

    is_new: bool = True
    shown: Annotated[list[_Link], Meta(max_length=_MOST_LINKS)] = []
    clicked: _Link | None = None
    chosen: str = ""  # the URL of the search's first click
    given_up: str = ""  # the query before this one, if it got no click
    trial: _Trial | None = None


def count_report(counts: SearchCounts) -> None:
    _check_allowance()
    try:
        search = msgspec.convert(request.args.to_dict(), _Search)
        report = msgspec.json.decode(request.stream.read(_LONGEST_REPORT) or b"{}", type=_Report)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadRequest(f"This is no report of a search: {error}.") from error
    if not search.q.strip():
        return
    sites, site = visible_sites(), _site_of(search)
    if report.is_new:
        counts.searched(search.q, search.outcome, site)
    shown = Counter((link.kind, link.site if link.site in sites else site) for link in report.shown)
    for (kind, its_site), links in shown.items():
        counts.shown(kind, links, its_site)
    if clicked := report.clicked:
        counts.clicked(clicked.kind, clicked.site if clicked.site in sites else site)
    if report.chosen:
        counts.answered(search.q, site)
        _note_leads(counts, search, report)
    if trial := report.trial:
        is_click = clicked is not None and clicked.kind in ("child", "top")
        counts.tried(Arm(trial.links, trial.is_new, is_click and trial.is_first_click, is_click))


def _check_allowance() -> None:
    allowance = current().reports
    if (used := allowance.use()) == allowance.most + 1:
        current_app.logger.warning(
            "One client has reported %d searches and clicks, and is not counted for the rest of this hour. "
            "If that is your proxy, have it set X-Forwarded-For.",
            allowance.most,
        )
    if used > allowance.most:
        abort(429, "This client's searches are not counted for the rest of the hour.")


def _site_of(search: _Search) -> str:
    """The one that it names, the only one, or the one whose page it was made on. Empty for a search of them all."""
    sites = visible_sites()
    if search.site and (named := current().searcher.site_named(search.site)) in sites:
        return named or ""
    own = list(sites) if len(sites) == 1 else [key for key, site in sites.items() if request.origin in site.origins]
    return own[0] if len(own) == 1 else ""


def _note_leads(counts: SearchCounts, search: _Search, report: _Report) -> None:
    """Only a page of the index is kept, and only for a query that did not simply find it."""
    failed = [query for query in (report.given_up, search.q if search.outcome != "found" else "") if query]
    if failed and (page := current().searcher.locate([report.chosen], current().public)[0]):
        for query in failed:
            counts.led_to(query, search.q, page.url, page.site)
