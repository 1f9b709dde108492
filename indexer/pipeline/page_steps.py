"""The way of single pages: fetch, keep, read them amid a sample of their site, and amend what is published.

Where that would not do, the whole site is mined, with no further request.
"""

from collections.abc import Mapping
from contextlib import closing

from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.search.indexing.difference import is_full
from cala_core.search.indexing.stored_site import StoredSite
from indexer.digests import extractor_version
from indexer.extraction.pool import ExtractionPool
from indexer.pipeline.changes import PageChanges, Places, places
from indexer.pipeline.publishing import Publisher
from indexer.pipeline.republishing import Stored
from indexer.pipeline.steps import Intake, run_pipeline, with_edits
from indexer.pipeline.version import SiteVersion
from indexer.report import IndexReport, Progress
from indexer.workspace.partial_store import PartialStore
from indexer.workspace.records import Contents, SiteRecord, StoredCopy
from indexer.workspace.store import SiteStore

_SMALL_SITE = 60  # pages; a sample would be about as large
_MOST_CHANGES = 0.02  # of a site's pages, each of which brings a sample of its own
_FEW_CHANGES = 10

Copies = Mapping[str, StoredCopy | None]  # by URL; None for a page that has gone


def update_pages(
    intake: Intake, store: PartialStore, publisher: Publisher, force: bool, progress: Progress | None = None
) -> IndexReport:
    # To start a second worker would take longer than to read a few pages.
    with ExtractionPool(most_workers=1) as pool, store.saving(), closing(intake.fetch(pool)) as steps:
        for step in steps:
            store.keep(step.new)
            if progress:
                progress("Reading", store.key, step.done, step.total)
        version = with_edits(intake.version(), publisher)
    given = version.contents.copies
    copies = {url: given.get(url) for url in {*given, *store.live} if given.get(url) != store.live.get(url)}
    if not force and _may_amend(store, version, publisher):
        try:
            with store.saving():
                return _amend(store, version, copies, publisher, intake.report)
        except CalaError:
            pass  # mining either mends that, or meets it again and reports it
    whole = SiteStore(publisher.database, store.key)
    kept = {url: copy for url, copy in {**whole.live, **copies}.items() if copy}
    stored = Stored(whole, replace(version.contents, copies=kept), version.decisions)
    stored.report = intake.report
    return run_pipeline(stored, publisher, force, progress)


def _may_amend(store: PartialStore, version: SiteVersion, publisher: Publisher) -> bool:
    """Whether the site is published as the workspace has it, by this code and under these settings."""
    record, extractor = version.record, extractor_version(version.decisions.content)
    return (
        bool(record.fingerprint)
        and record.outline.pages > _SMALL_SITE
        and (record.private, store.decisions()) == (version.is_private, version.decisions)
        and all(copy.extractor == extractor for copy in store.live.values())
        and not publisher.clusters.due(record.key, record.fingerprint, private=record.private, force=False)
    )


def _amend(
    store: PartialStore, version: SiteVersion, copies: Copies, publisher: Publisher, report: IndexReport
) -> IndexReport:
    """Raises `CalaError`, with nothing changed, if the site has to be mined."""
    record, contents = version.record, version.contents
    published = StoredSite(snapshot := publisher.embedded.snapshot(), store.key)
    report = replace(report, site=record.key, outline=record.outline, private=record.private)
    if not (addresses := _changed_addresses(store, contents, copies)):
        store.amend(record, contents=contents, copies=copies)
        return report
    if len(addresses) > max(_FEW_CHANGES, _MOST_CHANGES * record.outline.pages):
        raise CalaError("Too many pages have changed to read them one by one.")
    if is_full(snapshot, store.key):
        raise CalaError("It is time to write the site whole.")
    from indexer.pipeline.sample import amendment_for  # an unchanged page is done sooner without the miners

    page_changes, amendment = PageChanges(store, version), amendment_for(store, version, published, addresses)
    keys = [*amendment.nodes, *amendment.documents]
    before = places(published.tree, filter(None, map(published.get, [*keys, *amendment.removed])))
    now: Places = {}

    def commit(record: SiteRecord) -> None:
        amended = StoredSite(publisher.embedded.snapshot(), store.key)
        now.update(places(amended.tree, map(amended.__getitem__, keys)))
        pages = record.outline.pages + len(now) - len(before)
        report.outline = replace(record.outline, pages=pages, hidden=pages - amended.info.pages)
        read = {url: store.page(contents.copies[url]) for url in now.keys() & addresses & contents.copies.keys()}
        links = {url: [to.key for to in amended.find(link.url for link in page.links())] for url, page in read.items()}
        store.amend(replace(record, outline=report.outline), amendment, links, contents=contents, copies=copies)

    publisher.withhold_closed(store, [url for url, copy in copies.items() if not copy])
    publisher.amend(store, amendment, commit)
    changes = page_changes.between(before, now)
    return replace(report, published=True, changes=changes, removed=len(changes.removed))


def _changed_addresses(store: PartialStore, contents: Contents, copies: Copies) -> set[str]:
    """Those that stand for something else than before. A new `ETag` on the same page is no change."""
    before = store.contents()
    edited = {
        url for url, copy in copies.items() if not (copy and url in store.live) or copy.digest != store.live[url].digest
    }
    redirected = {url for url, _ in before.redirects.items() ^ contents.redirects.items()}
    return edited | redirected | (before.hidden ^ contents.hidden)
