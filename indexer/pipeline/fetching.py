"""A job's source as the pipeline's intake: which site it belongs to, and whether what it brought is believed."""

from collections.abc import Generator

from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.urls import page_key
from indexer.config.decisions import Decisions
from indexer.embedding import is_on
from indexer.extraction.pool import ExtractionPool
from indexer.pipeline import neighbours
from indexer.pipeline.jobs import Job
from indexer.pipeline.opening import OpenSource
from indexer.pipeline.publishing import Publisher
from indexer.pipeline.version import SiteVersion
from indexer.report import IndexReport
from indexer.sources.choice import PageChoice
from indexer.sources.crawl.resuming import possible_notices
from indexer.sources.fetch_log import FetchLog, FetchMode, FetchStep
from indexer.sources.losses import mostly_down, mostly_lost
from indexer.sources.review import Review
from indexer.workspace.partial_store import PartialStore
from indexer.workspace.records import Contents, SiteRecord
from indexer.workspace.store import SiteStore


class SourceIntake:
    def __init__(self, job: Job, opened: OpenSource, decisions: Decisions, publisher: Publisher, force: bool) -> None:
        self._job = job
        self._source, self.store, notes, faults = opened
        self._is_pages = isinstance(self.store, PartialStore)
        # Nobody is there to see what other settings would do to a site whose pages are refreshed on the side.
        self._decisions = (job.only and self.store.decisions()) or replace(decisions, content=job.content)
        self._database, self._clusters = publisher.database, publisher.clusters
        self._force = force
        self._choice = PageChoice(job.crawl, self.store)
        self.report = IndexReport(source=job.source, notes=notes, faults=faults)
        self.former: list[SiteStore] = []  # what this source was indexed as before
        self.absorbed: list[SiteStore] = []  # parts that were indexed before the whole
        self.shares: dict[SiteStore, set[str]] = {}  # pages of the sites around it that are now its own

    def fetch(self, pool: ExtractionPool) -> Generator[FetchStep, None, None]:
        job, source = self._job, self._source
        if job.is_url:
            self.store.discard_staged(possible_notices(self.store))
        self._log = FetchLog(
            self.store,
            source.scope,
            pool,
            self.report,
            mode=FetchMode(job.is_url, job.crawl.render, job.is_url and job.crawl.has_credentials, source.move),
            selectors=self._decisions.content,
            force=self._force,
            admits=self._choice.admits,
        )
        yield from source.fetch(self._log)
        if not job.is_url:  # a crawl reviews as it goes, since it can ask again
            Review(self._log).examine_recording()

    def draft(self) -> SiteVersion | None:
        if not self._job.is_url or self.store.live or not is_on(self._decisions.semantic):
            return None
        record = SiteRecord(key=self.store.key, source=self._job.name, start=self._source.start)
        return SiteVersion(record, self._log.contents, self._decisions, None)

    def version(self) -> SiteVersion:
        job, store, log, contents = self._job, self.store, self._log, self._log.contents
        contents.hidden = {url for url in contents.copies if not self._choice.wants(url)}
        self.report.need_script = sorted(url for url, copy in contents.copies.items() if copy.needs_script)
        log.close()
        if store.record and (self._is_pages or store.key != log.scope.key):
            record, classes = store.record, store.given_classes()
        else:
            record, classes = store.record or SiteRecord(key=store.key, source="", start=""), self._choice.classes
            record = replace(record, source=job.name, start=self._source.start, focused=bool(classes))
            record = replace(record, listed=record.listed or job.is_listed, ignore_noindex=job.crawl.ignore_noindex)
            record = replace(record, hosts=log.scope.hosts, given=replace(job.given, more=job.more_names))
            self.former = list(neighbours.former_sites(job, store, contents, self._database))
            absorbed = neighbours.absorbed_sites(job, log.scope, store, contents, self._database)
            self.absorbed = [site for site in absorbed if site.key not in (former.key for former in self.former)]
        ceded = self._leave_to_inner_sites(store, contents, record.start)
        self._check(log, record.start, ceded, is_focused=bool(self._choice.classes))
        self.shares = self._shares_of_outer_sites(store, contents)
        predecessors = (*self.former, *self.absorbed)
        self._clusters.add(store.key, [site.key for site in (*predecessors, *self.shares)])
        return SiteVersion(record, contents, self._decisions, classes, predecessors)

    def note_lastmods(self) -> None:
        """Once what was fetched is published. The next run with `--changed` goes by them."""
        if lastmods := self._log.lastmods:
            is_whole = not self._is_pages and self.store.key == self._log.scope.key
            self.store.save_lastmods(lastmods if is_whole else self.store.lastmods() | lastmods)

    def _check(self, log: FetchLog, start: str, ceded: set[str], *, is_focused: bool) -> None:
        """Raise unless what was fetched may take the place of what the workspace holds."""
        store, scope, copies, report = log.store, log.scope, log.contents.copies, self.report
        before = [copy for url, copy in store.live.items() if scope.own(url) and url not in ceded]
        before = [copy for copy in before if not (self._choice.excludes_host(copy.url) and scope.is_further(copy.url))]
        if is_focused:  # classes are named from a list, so leaving most pages out is no slip
            before = [copy for copy in before if copy.url in log.earlier]
        before += [copy for former in self.former for copy in former.live.values()]
        now = [copy for url, copy in copies.items() if scope.own(url)]
        is_part = self._is_pages or store.key != scope.key
        unread = max(0, store.record.outline.pages - len(before)) if self._is_pages and store.record else 0
        doubt = mostly_down(log, start, unread) or log.doubt
        doubt = doubt or mostly_lost(before, now, report.skipped, is_part=is_part, unread=unread)
        if doubt and not self._force:
            store.discard_staged()
            raise CalaError(f"{scope.root} {doubt}; the index was left as it was (--force takes the site as it is).")
        if not copies:
            reasons = [*report.failed.values(), *report.skipped]
            raise CalaError(
                f"No page of {self._job.source} could be read: {reasons[0] if reasons else 'there is none'}."
            )

    def _leave_to_inner_sites(self, store: SiteStore, contents: Contents, start: str) -> set[str]:
        """A page is in the innermost site that has it. But what is open to all is not left to a private one."""
        leaving, ceded = {site.key for site in (*self.former, *self.absorbed)}, set()
        for inner in neighbours.inner_sites(store.key, self._log.scope, self._database):
            if inner.record and inner.key not in leaving:
                keys = set(map(page_key, inner.live))
                copies = [copy for url, copy in contents.copies.items() if page_key(url) in keys and url != start]
                urls = {copy.url for copy in copies if copy.private or not inner.record.private}
                self.report.skipped |= {f"in the site {inner.key}": len(urls)} if urls else {}
                ceded |= urls
        if ceded:
            contents.drop(ceded)
        return ceded

    def _shares_of_outer_sites(self, store: SiteStore, contents: Contents) -> dict[SiteStore, set[str]]:
        """Their pages that are this site's. A public one loses to it only what has just become private."""
        shares, former = {}, {site.key for site in self.former}
        for outer in neighbours.outer_sites(store.key, self._log.scope, self._database):
            if outer.record and outer.key not in former:
                keys = {
                    page_key(url)
                    for url, copy in contents.copies.items()
                    if outer.record.private or not (copy.private and url in store.live and store.live[url].private)
                }
                shares[outer] = {url for url in outer.live if page_key(url) in keys and url != outer.record.start}
        return {outer: urls for outer, urls in shares.items() if urls}
