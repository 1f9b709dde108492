"""`index`: from sources to a search index, for one site or many."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cala_core.errors import CalaError
from indexer.collector import collecting_rarely
from indexer.config import Config
from indexer.jobs import Job, inner_first, plan
from indexer.neighbours import by_kind
from indexer.publishing import NO_CLUSTERS, Decisions, Named, Publisher
from indexer.report import Progress, Report
from indexer.site_run import SiteRun
from indexer.sources.pace import Pace
from indexer.workspace.database import connect, explained, sole_writer


class IndexingFailed(CalaError):
    """A site was left as it was, or has a fault. The others have been indexed, and `reports` tells of them all."""

    def __init__(self, reports: list[Report]) -> None:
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
    clusters: Named = NO_CLUSTERS,
    force: bool = False,
    progress: Progress | None = None,
    **crawl: Any,
) -> list[Report]:
    """Index each source (a URL, a folder or a WARC file) or, given none, the sites that `config` lists.

    `crawl` takes the keys of `cala.toml`'s [crawl], such as `exclude=["/tmp/"]`. `clusters` are back ends to publish to
    beside the embedded one, by address. `force` takes a site as it answers, and publishes an unchanged one.
    """
    config = config or Config()
    jobs = plan(sources, config, base_url, start, crawl)
    reports = list(run_jobs(jobs, Path(data), config, clusters, force, progress))
    places = {source: place for place, job in enumerate(jobs) for source in (job.source, *job.more)}
    reports.sort(key=lambda report: places[report.source])
    if any(report.troubles for report in reports):
        raise IndexingFailed(reports)
    return reports


def run_jobs(
    jobs: Sequence[Job],
    data: Path,
    config: Config,
    clusters: Named = NO_CLUSTERS,
    force: bool = False,
    progress: Progress | None = None,
) -> Iterator[Report]:
    """Yield each site's report as it is done. One that fails has an `error`, and does not stop the rest."""
    decisions = Decisions.load(config)
    paces: dict[str, Pace] = {}
    with sole_writer(data), connect(data) as database:
        publisher = Publisher(data, database, decisions, clusters)
        for job in (part for given in inner_first(jobs) for part in by_kind(given, database)):
            try:
                with explained(data), collecting_rarely():
                    report = SiteRun(job, publisher, force, progress).run(paces)
            except Exception as error:
                if len(jobs) == 1 and not isinstance(error, CalaError):
                    raise
                database.rollback()
                cause = str(error) if isinstance(error, CalaError) else f"cala itself failed ({error!r})."
                report = Report(source=job.source, error=cause)
            with explained(data):
                report.faults += publisher.finish()
            yield report
