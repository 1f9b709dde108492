"""Pages that a CMS announces. They are refreshed at once or else wait, and all that wait are refreshed together."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from cala_core.errors import CalaError
from cala_core.urls import page_key
from indexer.config import Config
from indexer.pipeline import run_job
from indexer.pipeline.jobs import Job
from indexer.pipeline.known_sites import page_job, waiting_jobs
from indexer.pipeline.publishing import NO_CLUSTERS, Publisher
from indexer.pipeline.republishing import changing
from indexer.report import IndexReport
from indexer.workspace import require_workspace
from indexer.workspace.database import Busy, connect
from indexer.workspace.waiting import WaitingPages

_PATIENCE = 2  # seconds to wait for another writer, which may be only another page
_LONGEST_CALL = 10  # seconds; a CMS is not kept waiting for a slow server, or while a large site is mined
_PAUSE = 1  # seconds between two looks at the pages that wait

_log = logging.getLogger(__name__)
_at_work = threading.Lock()  # one call at a time, so that a burst of them leaves a server its other threads
_catching_up = defaultdict[Path, threading.Lock](threading.Lock)  # by workspace


def refresh_pages(urls: Sequence[str], data: Path, config: Config) -> IndexReport | None:
    """None if they have to wait. Raises `OutOfScope` before anything is fetched or kept."""
    require_workspace(data)
    with connect(data) as database:
        job = page_job(urls, config, database)
    if job.refusal:
        return IndexReport(source=job.source, error=job.refusal)
    report = None
    if _at_work.acquire(blocking=False):
        thread = ThreadPoolExecutor(1)
        outcome = thread.submit(_refresh_at_once, job, data, config)
        thread.shutdown(wait=False)
        with suppress(Busy, TimeoutError):
            report = outcome.result(_LONGEST_CALL)
    if not report:
        assert job.only
        WaitingPages(data).add(job.only.urls)
    catch_up(data, config)
    return report


def catch_up(data: Path, config: Config) -> None:
    """Refresh the pages that wait, in the background. What a kill leaves waiting is taken up by the next call."""
    if WaitingPages(data) and _catching_up[data].acquire(blocking=False):
        threading.Thread(target=_catch_up, args=(data, config), daemon=True).start()


def _refresh_at_once(job: Job, data: Path, config: Config) -> IndexReport:
    try:
        with changing(data, NO_CLUSTERS, _PATIENCE) as publisher:
            return _run(job, publisher, config)
    finally:
        _at_work.release()


def _catch_up(data: Path, config: Config) -> None:
    waiting = WaitingPages(data)
    try:
        while waiting:
            if waiting.due():
                with _at_work, suppress(Busy), changing(data, NO_CLUSTERS, _PATIENCE) as publisher:
                    due = waiting.due()  # more may have come, and another process may have taken some
                    waiting.settle(due, _refresh_together(due, publisher, config))
            else:
                time.sleep(_PAUSE)
    except CalaError as error:
        _log.error("The pages that wait were not refreshed. %s", error)
        return
    finally:
        _catching_up[data].release()
    catch_up(data, config)  # one may have come just before the release


def _refresh_together(due: Mapping[str, str], publisher: Publisher, config: Config) -> list[str]:
    """Returns the names of the entries that are to be tried again."""
    failed: set[str] = set()
    for job in waiting_jobs(list(due.values()), config, publisher.database):
        assert job.only
        report = _run(job, publisher, config)
        failed.update(map(page_key, job.only.urls if report.error else report.failed))
        for url, reason in report.failed.items():
            _log.error("Cannot refresh %s (%s).", url, reason)
    return [name for name, url in due.items() if page_key(url) in failed]


def _run(job: Job, publisher: Publisher, config: Config) -> IndexReport:
    report = run_job(job, publisher, config)
    for sentence in (*report.troubles, *report.notes):
        _log.warning("%s", sentence)
    return report
