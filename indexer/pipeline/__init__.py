"""`index`: from sources to a search index, for one site or many."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cala_core.errors import CalaError
from indexer.config import Config
from indexer.config.decisions import Decisions
from indexer.pipeline.fetching import SourceIntake
from indexer.pipeline.jobs import Job, inner_first
from indexer.pipeline.known_sites import changed_jobs, jobs_for
from indexer.pipeline.neighbours import enclosing_site, indexed_as, pages_and_folders
from indexer.pipeline.opening import open_source
from indexer.pipeline.publishing import NO_CLUSTERS, NamedClusters, Publisher
from indexer.pipeline.republishing import follow_crossing_pins, reduce_to
from indexer.pipeline.steps import run_pipeline
from indexer.report import IndexReport, Progress
from indexer.sources.http.pace import Pace
from indexer.workspace.database import explained, writing
from indexer.workspace.partial_store import PartialStore


class IndexingFailed(CalaError):
    """A site was left as it was, or has a fault. The others have been indexed, and `reports` tells of them all."""

    def __init__(self, reports: list[IndexReport]) -> None:
        failed = [(report, "\n".join(report.troubles)) for report in reports if report.troubles]
        lines = [f"  {report.source}: {text}" for report, text in failed]
        several = "\n".join([f"{len(lines)} of {len(reports)} sites failed:", *lines])
        super().__init__(several if len(reports) > 1 else failed[0][1])
        self.reports = reports


def index(
    *sources: str | Path,
    data: str | Path = "cala-data",
    config: Config | None = None,
    base_url: str | None = None,
    start: str | None = None,
    clusters: NamedClusters = NO_CLUSTERS,
    force: bool = False,
    progress: Progress | None = None,
    changed: bool = False,
    **crawl: Any,
) -> list[IndexReport]:
    """Index each source (a URL, a folder or a WARC file) or, given none, the sites that `config` lists or `data` has.

    `crawl` takes the keys of `cala.toml`'s [crawl], such as `exclude=["/tmp/"]`. `clusters` are back ends to publish to
    beside the embedded one, by address. `force` takes a site as it answers, and publishes an unchanged one.
    `changed` fetches only what sitemaps and feeds call new or changed.
    """
    config = config or Config()
    jobs = jobs_for(sources, Path(data), config, base_url, start, crawl)
    reports = list(run_jobs(jobs, Path(data), config, clusters, force, progress, changed=changed))
    order = {source: number for number, job in enumerate(jobs) for source in (job.source, *job.more)}
    reports.sort(key=lambda report: order.get(report.source, 0))
    if any(report.troubles for report in reports):
        raise IndexingFailed(reports)
    return reports


def run_jobs(
    jobs: Sequence[Job],
    data: Path,
    config: Config,
    clusters: NamedClusters = NO_CLUSTERS,
    force: bool = False,
    progress: Progress | None = None,
    *,
    changed: bool = False,
) -> Iterator[IndexReport]:
    """Yield each site's report as it is done. One that fails has an `error`, and does not stop the rest."""
    decisions = Decisions.load(config)
    paces: dict[str, Pace] = {}
    with writing(data) as database:
        publisher, jobs = Publisher(data, database, clusters), inner_first(jobs)
        for first, *further in [changed_jobs(job, config, database) if changed else [job] for job in jobs]:
            for job in pages_and_folders(first, database):
                started, is_alone = time.time(), len(jobs) == 1 and not further
                reports = [
                    _attempt(host, publisher, config, decisions, paces, force, progress, is_alone=is_alone)
                    for host in (job, *further)
                ]
                yield _recorded(job, IndexReport.of_hosts(reports) if further else reports[0], publisher, started)


def run_job(job: Job, publisher: Publisher, config: Config) -> IndexReport:
    """The run is recorded, however it ends."""
    started = time.time()
    return _recorded(job, _attempt(job, publisher, config), publisher, started)


def _attempt(
    job: Job,
    publisher: Publisher,
    config: Config,
    decisions: Decisions | None = None,
    paces: dict[str, Pace] | None = None,
    force: bool = False,
    progress: Progress | None = None,
    *,
    is_alone: bool = False,
) -> IndexReport:
    """A failure becomes the report's `error`. One of cala's own is raised from a job that `is_alone`."""
    data, database = publisher.data, publisher.database
    try:
        with explained(data), open_source(job, database, {} if paces is None else paces, publisher.embedded) as opened:
            intake = SourceIntake(job, opened, decisions or Decisions.load(config), publisher, force)
            if isinstance(opened.store, PartialStore):
                from indexer.pipeline.page_steps import update_pages

                report = update_pages(intake, opened.store, publisher, force, progress)
            else:
                report = run_pipeline(intake, publisher, force, progress)
            intake.note_lastmods()
            report.notes += _settle_neighbours(intake, publisher, config)
            if report.published:
                follow_crossing_pins(publisher)
    except Exception as error:
        if is_alone and not isinstance(error, CalaError):
            raise
        database.rollback()
        cause = str(error) if isinstance(error, CalaError) else f"cala itself failed ({error!r})."
        report = IndexReport(source=job.source, error=cause)
    return report


def _recorded(job: Job, report: IndexReport, publisher: Publisher, started: float) -> IndexReport:
    database = publisher.database
    with explained(publisher.data):
        report.faults += publisher.finish()
        site = report.site or indexed_as(job, database)
        is_part = job.only.urls if job.only else enclosing_site(job, database)
        publisher.runs.add(report, started, site, fetched=not is_part, whole=not job.only)
    return report


def _settle_neighbours(intake: SourceIntake, publisher: Publisher, config: Config) -> list[str]:
    """Take from other sites what has become this one's, and say so."""
    for site in (*intake.former, *intake.absorbed):
        publisher.withdraw(site.key)
    notes: list[str] = []
    for outer, urls in intake.shares.items():
        (rest := outer.contents()).drop(urls)
        notes += (f"{outer.key}: {note}" for note in reduce_to(rest, outer, publisher, config))
    return [
        *(f"This site takes the place of {site.key}." for site in intake.former),
        *(f"{site.key} is now a part of this site." for site in intake.absorbed),
        *(f"{len(urls):,} pages of {outer.key} now belong to this site." for outer, urls in intake.shares.items()),
        *notes,
    ]
