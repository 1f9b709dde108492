"""Pages that a CMS announces. Each is refreshed at once or, while a run is writing, as soon as that has ended."""

import logging
import threading
from contextlib import suppress
from pathlib import Path

from cala_core.errors import CalaError
from cala_core.urls import normalize
from indexer.config import Config
from indexer.pipeline import run_job
from indexer.pipeline.known_sites import page_job
from indexer.pipeline.publishing import NO_CLUSTERS
from indexer.pipeline.republishing import changing
from indexer.report import IndexReport
from indexer.workspace import require_workspace
from indexer.workspace.database import Busy, connect
from indexer.workspace.waiting import WaitingPages

_PATIENCE = 2  # seconds to wait for another writer, which may be only another page
_at_work = threading.Lock()  # one page at a time, so that a burst of them leaves a server its other threads


def refresh_page(url: str, data: Path, config: Config) -> IndexReport | None:
    """None if the page has to wait. Raises `OutOfScope` before anything is fetched or kept."""
    require_workspace(data)
    with connect(data) as database:
        job = page_job(url, config, database)
    report = None
    if _at_work.acquire(blocking=False):
        try:
            with suppress(Busy), changing(data, NO_CLUSTERS, _PATIENCE) as publisher:
                report = run_job(job, publisher, config)
        finally:
            _at_work.release()
    if not report:
        WaitingPages(data).add(normalize(url) or url)  # without any password in it
    catch_up(data, config)
    return report


def catch_up(data: Path, config: Config) -> None:
    """Refresh the pages that wait, in the background. What a kill leaves waiting is taken up by the next call."""
    if WaitingPages(data).urls() and _at_work.acquire(blocking=False):
        threading.Thread(target=_work, args=(data, config), daemon=True).start()


def _work(data: Path, config: Config) -> None:
    waiting = WaitingPages(data)
    try:
        while waiting.urls():
            with suppress(Busy), changing(data, NO_CLUSTERS, _PATIENCE) as publisher:
                for name, url in waiting.urls().items():
                    try:
                        troubles = run_job(page_job(url, config, publisher.database), publisher, config).troubles
                    except CalaError as error:
                        troubles = [str(error)]
                    for trouble in troubles:
                        logging.getLogger(__name__).error("%s", trouble)
                    waiting.remove(name)
    finally:
        _at_work.release()
    catch_up(data, config)  # one may have come just before the release
