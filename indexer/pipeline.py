"""`index`: from sources to a search index, for one site or many."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cala_core.errors import CalaError
from indexer.backends import Backend
from indexer.collector import collecting_rarely
from indexer.config import Config
from indexer.jobs import Job, plan
from indexer.publishing import Publisher
from indexer.report import Progress, Report
from indexer.site_run import SiteRun
from indexer.sources.pace import Pace
from indexer.workspace.database import connect, explained, sole_writer


class IndexingFailed(CalaError):
    """At least one site was left as it was. The others have been indexed, and `reports` tells of them all."""

    def __init__(self, reports: list[Report]) -> None:
        lines = [f"  {report.source}: {report.error}" for report in reports if report.error]
        several = "\n".join([f"{len(lines)} of {len(reports)} sites failed:", *lines])
        super().__init__(several if len(reports) > 1 else reports[0].error)
        self.reports = reports


def index(
    *sources: str | Path,
    data: str | Path = "cala-data",
    config: Config | None = None,
    base_url: str | None = None,
    start: str | None = None,
    clusters: Mapping[str, Backend] = {},
    force: bool = False,
    progress: Progress | None = None,
    **crawl: Any,
) -> list[Report]:
    """Index each source (a URL, a folder or a WARC file) or, given none, the sites that `config` lists.

    `crawl` takes the keys of `cala.toml`'s [crawl], such as `exclude=["/tmp/"]`. `clusters` are back ends to publish to
    beside the embedded one, by address. `force` accepts a site that looks down, and publishes an unchanged one.
    """
    config = config or Config()
    jobs = plan(sources, config, base_url, start, crawl)
    reports = list(run_jobs(jobs, Path(data), config, clusters, force, progress))
    if any(report.error for report in reports):
        raise IndexingFailed(reports)
    return reports


def run_jobs(
    jobs: Sequence[Job],
    data: Path,
    config: Config,
    clusters: Mapping[str, Backend] = {},
    force: bool = False,
    progress: Progress | None = None,
) -> Iterator[Report]:
    """Yield each site's report as it is done. One that fails has an `error`, and does not stop the rest."""
    publisher = Publisher(data, config, clusters)
    paces: dict[str, Pace] = {}
    with sole_writer(data), connect(data) as database:
        for job in jobs:
            try:
                with explained(data), collecting_rarely():
                    report = SiteRun(job, database, publisher, force, progress).run(paces)
            except Exception as error:
                if len(jobs) == 1 and not isinstance(error, CalaError):
                    raise
                database.rollback()
                cause = str(error) if isinstance(error, CalaError) else f"cala itself failed ({error!r})."
                report = Report(source=job.source, error=cause)
            yield report
