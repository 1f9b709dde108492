"""The way of a site: fetch, keep, extract, assemble, mine, embed, publish."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from cala_core.model.mined_site import MinedSite
from cala_core.model.page import Page
from cala_core.site import assemble
from cala_core.urls import moved
from indexer.digests import extractor_version
from indexer.edits.history import History
from indexer.embedding import ModelUnavailable, is_on
from indexer.extraction.messages import Task
from indexer.extraction.pool import ExtractionPool
from indexer.pipeline.changes import Baseline
from indexer.pipeline.crossing_pins import with_parents_elsewhere
from indexer.pipeline.embedding import SiteEmbedder
from indexer.pipeline.publishing import Publisher
from indexer.pipeline.version import SiteVersion
from indexer.report import IndexReport, Progress
from indexer.sources.fetch_log import FetchStep
from indexer.workspace.records import StoredCopy
from indexer.workspace.store import SiteStore

_FIRST_DRAFT = 30  # pages; with fewer, the template cannot be told from the content


class Intake(Protocol):
    """Where a site's next version comes from: its source, or the workspace itself."""

    store: SiteStore
    report: IndexReport

    def fetch(self, pool: ExtractionPool) -> Generator[FetchStep, None, None]:
        """New pages come extracted already, since a crawl needs their links to go on."""

    def draft(self) -> SiteVersion | None:
        """What the first crawl of a site has brought so far, if that is to be embedded.

        Other sources leave no time to work ahead in.
        """

    def version(self) -> SiteVersion:
        """Raises `CalaError` if what was fetched must not take the place of what is there."""


def run_pipeline(
    intake: Intake, publisher: Publisher, force: bool, progress: Progress | None = None, *, whole: bool = False
) -> IndexReport:
    """Unless it is to be written `whole`, or by `force`, a back end is sent only what has changed."""
    store, report, progress = intake.store, intake.report, progress or (lambda *_: None)
    with SiteEmbedder(publisher.data, store.key) as embedder:
        with ExtractionPool() as pool, store.saving(), closing(intake.fetch(pool)) as steps:
            for step in steps:
                store.keep(step.new)
                progress("Reading", store.key, step.done, step.total)
                if embedder.is_free() and (draft := intake.draft()):
                    _work_ahead(draft, store, embedder)
            version = intake.version()
            version = _extract_outdated(version, store, pool, report)

        progress("Publishing", store.key, len(version.contents.copies), 0)
        version = with_edits(version, publisher)
        baseline, due = Baseline(store, version), publisher.due(version, force)
        mined = _mine(version.pages(store), version) if due else None
        if mined and version.has_vectors:
            by_words = replace(version, has_vectors=False)
            try:
                embedding = embedder.start(mined, version.decisions.semantic)
            except ModelUnavailable as error:
                report.notes.append(f"{error} The site is searched by words alone.")
                version, due = by_words, publisher.due(by_words, force)
            else:
                if embedder.takes_long:  # visitors need not wait for it
                    publisher.publish(store, by_words, mined, due, whole=True)
                embedder.finish(partial(progress, "Embedding", store.key))
                mined = replace(mined, embedding=embedding)
        record = publisher.publish(store, version, mined, due, whole=whole or force)
        for relocation in version.relocations():
            History(publisher.data).relocate(relocation)
        embedder.drop_unused()

    report = replace(report, site=record.key, outline=record.outline, private=record.private, published=bool(due))
    return baseline.compared(report) if due or version.predecessors else report


def with_edits(version: SiteVersion, publisher: Publisher) -> SiteVersion:
    """As it is to be published now: editors may have been at work while it was fetched."""
    edits = History(publisher.data).in_force(*version.relocations())
    decisions = version.decisions.edited(version.record.key, edits.values())
    decisions = with_parents_elsewhere(decisions, replace(version.record, private=version.is_private), publisher)
    return replace(version, decisions=decisions, has_vectors=is_on(decisions.semantic))


def _mine(pages: list[Page], version: SiteVersion) -> MinedSite:
    from indexer.pipeline.mining import mine_site  # an unchanged site is done sooner without the miners

    return mine_site(assemble(pages, version.contents.redirects, version.record.start), version)


def _work_ahead(draft: SiteVersion, store: SiteStore, embedder: SiteEmbedder) -> None:
    """Embed the site as it would be if the crawl ended here. Most of its texts will stay as they are."""
    copies = draft.contents.copies
    if len(copies) >= _FIRST_DRAFT:
        with embedder.drafting():
            embedder.start(_mine([store.page(copies[url]) for url in sorted(copies)], draft), draft.decisions.semantic)


def _extract_outdated(version: SiteVersion, store: SiteStore, pool: ExtractionPool, report: IndexReport) -> SiteVersion:
    """Extract pages again from their kept bytes, after an upgrade or a change to `[content]`."""
    selectors, copies = version.decisions.content, dict(version.contents.copies)
    extractor = extractor_version(selectors)

    def work(copy: StoredCopy) -> tuple[StoredCopy, Task, int]:
        body, url = store.body(copy), moved(copy.url, copy.move and (copy.move[1], copy.move[0]))
        return copy, Task(url, copy.content_type, selectors, body, b"", copy.directives, copy.move), len(body)

    outdated = [copy for copy in copies.values() if copy.extractor != extractor]
    for old, extraction in pool.map(work(copy) for copy in outdated if copy.has_body):
        if extraction.refusal:
            report.failed[old.url] = extraction.refusal
        else:
            copies[old.url] = replace(old, extractor=extractor, digest=extraction.digest)
            store.keep([(copies[old.url], extraction)])
            report.extracted, report.unchanged = report.extracted + 1, max(0, report.unchanged - 1)
    if lacking := sum(not copy.has_body for copy in outdated):
        report.notes.append(f"{lacking:,} pages stay as an earlier cala read them, until `cala index` fetches them.")
    return replace(version, contents=replace(version.contents, copies=copies))
