"""The pipeline without a source: a site is made again from what the workspace holds."""

import logging
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from cala_core.errors import CalaError
from indexer.config import Config
from indexer.config.decisions import Decisions
from indexer.extraction.pool import ExtractionPool
from indexer.pipeline.crossing_pins import with_parents_elsewhere
from indexer.pipeline.jobs import content_for
from indexer.pipeline.publishing import NO_CLUSTERS, NamedClusters, Publisher
from indexer.pipeline.steps import run_pipeline
from indexer.pipeline.version import SiteVersion
from indexer.report import IndexReport
from indexer.sources.fetch_log import FetchStep
from indexer.workspace import read_decisions, read_sites, require_workspace
from indexer.workspace.database import writing
from indexer.workspace.records import Contents, SiteRecord
from indexer.workspace.store import SiteStore


class Stored:
    """An intake that fetches nothing."""

    def __init__(self, store: SiteStore, contents: Contents, decisions: Decisions) -> None:
        assert store.record
        self.store, self.report = store, IndexReport(source=store.record.source)
        self._version = SiteVersion(store.record, contents, decisions, store.given_classes())

    def fetch(self, pool: ExtractionPool) -> Generator[FetchStep, None, None]:
        yield from ()

    def draft(self) -> None:
        return None

    def version(self) -> SiteVersion:
        return self._version


def reduce_to(
    contents: Contents, store: SiteStore, publisher: Publisher, config: Config, force: bool = False
) -> list[str]:
    """Publish a site with only these `contents`, and return the run's notes. Its last decisions stay in force.

    It is written whole, so that nothing of what goes stays below a layer.
    """
    intake = Stored(store, contents, store.decisions() or decisions_for(store.record, config))
    return run_pipeline(intake, publisher, force, whole=True).notes


def mine_again(publisher: Publisher, site: str, decisions: Decisions) -> None:
    store, started = SiteStore(publisher.database, site), time.time()
    report = run_pipeline(Stored(store, store.contents(), decisions), publisher, force=False)
    publisher.runs.add(report, started, fetched=False)
    for note in report.notes:
        logging.getLogger(__name__).warning("%s: %s", site, note)


def follow_crossing_pins(publisher: Publisher) -> None:
    """Publish each site again whose pins lead to a page of another site that has just come or gone."""
    for site in read_sites(publisher.database):
        stored = read_decisions(publisher.database, site.key)
        if stored and with_parents_elsewhere(stored, site, publisher) != stored:
            mine_again(publisher, site.key, stored)


def republish(
    data: Path | str = "cala-data",
    config: Config | None = None,
    clusters: NamedClusters = NO_CLUSTERS,
    forget: Sequence[str] = (),
) -> list[IndexReport]:
    """Extract, mine and publish every site again. One that the workspace no longer has leaves the indexes."""
    with changing(Path(data), clusters) as publisher:
        for address in forget:
            publisher.clusters.forget(address)
        keys, reports = [site.key for site in read_sites(publisher.database)], []
        for key in (publisher.clusters.sites() | publisher.embedded.sites()).difference(keys):
            publisher.withdraw(key)
        for key in keys:
            store, started = SiteStore(publisher.database, key), time.time()
            publisher.clusters.add(key)
            intake = Stored(store, store.contents(), decisions_for(store.record, config or Config()))
            reports.append(run_pipeline(intake, publisher, force=True))
            publisher.runs.add(reports[-1], started, fetched=False)
        follow_crossing_pins(publisher)
        if faults := publisher.finish():
            raise CalaError("\n".join(faults))
        return reports


@contextmanager
def changing(data: Path, named: NamedClusters, patience: float | None = None) -> Iterator[Publisher]:
    """Open an existing workspace as its only writer. It may hold no site any more, while a cluster still does."""
    require_workspace(data)
    with writing(data, patience) as database:
        yield Publisher(data, database, named)


def decisions_for(site: SiteRecord | None, config: Config) -> Decisions:
    assert site
    return replace(Decisions.load(config), content=content_for(site, config))
