"""Many sites on a Dask cluster: each is the job that `cala index` runs, in a workspace of its own."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from cala_core.errors import CalaError
from indexer.config import Config
from indexer.digests import digest
from indexer.edits import edited_tables
from indexer.edits.history import History
from indexer.pipeline import run_jobs
from indexer.pipeline.jobs import Job
from indexer.pipeline.publishing import NamedClusters
from indexer.report import IndexReport

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60
_LONGEST_NAME = 60  # characters of a source in its workspace's name


def run_on_cluster(
    address: str,
    jobs: Sequence[Job],
    data: Path,
    config: Config,
    clusters: NamedClusters,
    force: bool = False,
) -> Iterator[IndexReport]:
    """Yield each site's report as it is done. The workers publish to `clusters`.

    The scheduler gives the site of a worker that dies to another, which resumes it if it sees the same `data`.
    """
    try:
        import distributed
    except ImportError as error:
        raise CalaError("--cluster needs Dask: pip install 'cala-search[cluster]'.") from error
    dask: Any = distributed  # its functions are not annotated
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CalaError(f"Cannot reach a Dask scheduler at {address}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise CalaError(f"The Dask scheduler at {address} has no workers.") from error
        futures = {client.submit(_task(job, data, config, clusters, force), pure=False): job for job in jobs}
        for future in dask.as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except Exception as error:  # whatever befalls one site on its worker
                cause = str(error) if isinstance(error, CalaError) else f"Its worker failed ({type(error).__name__})."
                yield IndexReport(source=futures[future].source, error=cause)


def _task(job: Job, data: Path, config: Config, clusters: NamedClusters, force: bool) -> Callable[[], IndexReport]:
    """A call without arguments, because Dask logs the arguments of a task that fails, and these may hold secrets."""
    edits = History(data).in_force().values()  # a worker has a workspace of its own
    job, config = _with_whole_paths(job), config.with_tables(edited_tables(config, edits))
    config.path = config.path.absolute()
    readable = "-".join(re.findall(r"[\w.]+", job.source.rpartition("://")[2]))[-_LONGEST_NAME:]
    folder = data.absolute() / "sites" / f"{readable}-{digest(job.source.encode())[:4].hex()}"
    return lambda: list(run_jobs([job], folder, config, clusters, force)).pop()


def _with_whole_paths(job: Job) -> Job:
    """A worker has another current folder."""

    def whole(path: str) -> str:
        return str(Path(path).absolute())

    crawl = job.crawl
    crawl = replace(crawl, ca_bundle=crawl.ca_bundle and whole(crawl.ca_bundle))
    job = replace(job, crawl=replace(crawl, patterns=crawl.patterns and whole(crawl.patterns)))
    return job if job.is_url else replace(job, source=whole(job.source), more=tuple(map(whole, job.more)))
