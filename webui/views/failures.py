"""The owner's list of the queries that failed visitors, each with a way to mend it."""

from collections import Counter
from datetime import date, timedelta
from math import ceil

from flask import abort, request

from cala_core.search.query.request import BadRequest
from cala_core.study.failures import FAILURES, failures
from indexer.logs.search_counts import today
from indexer.remedies import remedy
from webui.views.listing import Pager
from webui.web.access import OwnerPages, chosen_site, visible_sites
from webui.web.parameters import page_number
from webui.web.rendering import render
from webui.web.service import current

pages = OwnerPages("queries", __name__)

USUAL_DAYS = 30
_PERIODS = (7, USUAL_DAYS, 365)  # days
_ROWS = 20  # on one page; each costs a search


@pages.get("/queries")
def index() -> str:
    site, service = chosen_site(), current()
    if not (counts := service.counts):
        return render("audit/queries.html", is_counting=False)
    if (kind := request.args.get("kind")) and kind not in FAILURES:
        abort(404)
    since, until = _day("since", first_of(USUAL_DAYS)), _day("until", None)
    failed = failures(counts.queries(site, since, until))
    listed = [failure for failure in failed if not kind or failure.kind == kind]
    pager = Pager.within(page_number(), ceil(len(listed) / _ROWS))
    shown = pager.of(listed, _ROWS)
    return render(
        "audit/queries.html",
        is_counting=True,
        sites=visible_sites(),
        site=site,
        since=since,
        until=until,
        periods={days: first_of(days) for days in _PERIODS},
        searches=counts.searches(site, since, until),
        kinds=FAILURES,
        kind=kind,
        totals=Counter(failure.kind for failure in failed),
        remedies=[remedy(service.searcher, site, failure, counts.leads(failure.query, site)) for failure in shown],
        pager=pager,
    )


def first_of(days: int) -> date:
    """Of so many days that end today."""
    return today() - timedelta(days - 1)


def _day(name: str, default: date | None) -> date | None:
    """An empty parameter, or `all`, leaves that end of the period open."""
    if (text := request.args.get(name)) is None:
        return default
    try:
        return None if text in ("", "all") else date.fromisoformat(text)
    except ValueError:
        raise BadRequest(f"Give `{name}` as a day, such as 2026-01-31.") from None
