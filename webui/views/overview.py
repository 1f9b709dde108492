"""The owner's first page: when each site was last indexed, and what needs attention."""

import time
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from babel.dates import format_timedelta
from flask import current_app
from msgspec import Struct

from cala_core.audit.findings import Audit
from cala_core.audit.wording import CHECKS
from cala_core.errors import CalaError
from cala_core.overrides.doubts import doubtful, unplaced
from cala_core.search.snapshot import SiteInfo
from cala_core.study.failures import Failure, failures
from indexer.edits.stale import stale_edits
from indexer.freshness import Freshness, failed_sources, freshness
from indexer.remedies import unmended
from indexer.searcher import Searcher
from indexer.workspace import SiteRecord, Workspace
from webui.views.failures import USUAL_DAYS, first_of
from webui.web.access import OwnerPages, visible_sites
from webui.web.background import audit_of, kept
from webui.web.rendering import render
from webui.web.service import REFRESH_INTERVAL, current

pages = OwnerPages("overview", __name__)

_PATIENCE = 1  # seconds, for all that is worked out in the background
_LEAST_FAILURES = 2  # of a query; once may be a slip


class SiteState(Struct):
    site: SiteInfo
    freshness: Freshness
    failures: list[Failure]
    doubts: Future[tuple[int, int]]  # pages without a place, and in a doubtful one
    audit: Future[Audit] | None  # None on a server that has only the index


@pages.get("/overview")
def index() -> str:
    service, records = current(), _records()
    searcher, history = service.searcher, service.history
    # Without the workspace nothing tells of a change, so the figures are kept for a minute.
    basis = list(records.values()) or time.time() // 60, len(history.rows()), service.applier.state
    doubts = {key: kept(("doubts", key), basis, partial(_doubts, searcher, key)) for key in visible_sites()}
    stale = kept("stale edits", basis, partial(stale_edits, searcher, service.data, history.in_force()))
    audits = {key: audit_of(records[key]) for key in doubts if key in records}
    runs = freshness(service.data, visible_sites(), current_app.config.get(REFRESH_INTERVAL))
    unindexed = failed_sources(service.data, visible_sites())
    states = [
        SiteState(site, runs[key], _failures(key), doubts[key], audits.get(key))
        for key, site in visible_sites().items()
    ]
    pending: list[Future[Any]] = [*doubts.values(), stale, *audits.values()]
    wait(pending, _PATIENCE)
    experiment = service.counts.experiment() if service.counts and service.counts.compares_links else None
    values = {"checks": CHECKS, "days": USUAL_DAYS, "ago": _ago, "is_counting": bool(service.counts)}
    return render(
        "audit/overview.html", **values, states=states, unindexed=unindexed, stale=stale, experiment=experiment
    )


def _records() -> dict[str, SiteRecord]:
    with suppress(CalaError):  # a server may have only the index
        return {record.key: record for record in Workspace(current().data).sites()}
    return {}


def _doubts(searcher: Searcher, site: str) -> tuple[int, int]:
    tree = searcher.hierarchy(site)
    return len(unplaced(tree)), len(doubtful(tree))


def _failures(site: str) -> list[Failure]:
    service = current()
    failed = failures(service.counts.queries(site, first_of(USUAL_DAYS))) if service.counts else []
    return unmended(service.searcher, site, [failure for failure in failed if failure.times >= _LEAST_FAILURES])


def _ago(moment: float) -> str:
    return format_timedelta(timedelta(seconds=min(-1, moment - time.time())), add_direction=True, locale="en")
