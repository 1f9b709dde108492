"""Indexing one site: source, extraction, workspace, back ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.urls import page_key
from indexer import neighbours
from indexer.changes import Baseline
from indexer.digests import code_version, digest
from indexer.jobs import Job, with_secrets
from indexer.losses import mostly_down, mostly_lost
from indexer.publishing import Publisher
from indexer.report import Progress, Report
from indexer.sources import Source
from indexer.sources.choice import Choice
from indexer.sources.folder import Folder
from indexer.sources.harvest import Harvest
from indexer.sources.pace import Pace
from indexer.sources.readers import Readers
from indexer.sources.reading import Recipe
from indexer.sources.review import Review
from indexer.sources.scope import Scope
from indexer.workspace import read_sites
from indexer.workspace.records import Contents, SiteRecord
from indexer.workspace.store import SiteStore, find_copy

if TYPE_CHECKING:
    from indexer.sources.fetcher import Fetcher


class SiteRun:
    def __init__(self, job: Job, publisher: Publisher, force: bool, progress: Progress | None) -> None:
        self._job = job
        self._database = publisher.database
        self._publisher = publisher
        self._force = force
        self._progress = progress
        self._report = Report(source=job.source)
        self._site_of_page: SiteRecord | None = None  # if only single pages are refreshed
        self._former: list[SiteStore] = []
        self._absorbed: list[SiteStore] = []

    def run(self, paces: dict[str, Pace]) -> Report:
        store, record, contents, classes = self._collect(paces)
        if self._progress:
            self._progress("Publishing", store.key, len(contents.copies), 0)
        report, publisher, predecessors = self._report, self._publisher, [*self._former, *self._absorbed]
        baseline, shares = Baseline(store, predecessors, contents), self._shares_of_outer_sites(store, contents)
        publisher.clusters.add(store.key, [site.key for site in (*predecessors, *shares)])
        report.published = publisher.publish(store, record, contents, classes, self._force)
        if report.published or predecessors:
            report.changes = baseline.changes()
            report.notes += baseline.notes()
        for site in predecessors:
            publisher.withdraw(site.key)
        report.notes += [f"This site takes the place of {site.key}." for site in self._former]
        report.notes += [f"{site.key} is now a part of this site." for site in self._absorbed]
        for outer, urls in shares.items():
            (rest := outer.contents()).drop(urls)
            publisher.publish_stored(outer, rest)
            report.notes.append(f"{len(urls):,} pages of {outer.key} now belong to this site.")
        assert store.record
        outline, removed = store.record.outline, len(report.changes.removed)
        return replace(report, site=store.key, outline=outline, private=store.record.private, removed=removed)

    def _collect(self, paces: dict[str, Pace]) -> tuple[SiteStore, SiteRecord, Contents, bytes | None]:
        """Return only what publishing needs, so that the source's own memory is free by then."""
        job, is_first = self._job, not read_sites(self._database)
        with Readers(eager=is_first) as readers, self._open_source(paces) as source:
            store = self._store_for(source.scope)
            choice = Choice(job.crawl, store)
            harvest = self._gather(source, store, readers, choice)
        contents = harvest.contents
        contents.hidden = {url for url in contents.copies if not choice.wants(url)}
        self._report.need_script = sorted(url for url, copy in contents.copies.items() if copy.needs_script)
        harvest.close()
        if store.record and (self._site_of_page or store.key != source.scope.key):
            record, classes = store.record, store.mined("url_classes") if store.record.focused else None
        else:
            record, classes = store.record or SiteRecord(key=store.key, source="", start=""), choice.classes
            record = replace(record, source=job.name, start=source.start, focused=bool(classes))
            record = replace(record, listed=record.listed or job.is_listed, ignore_noindex=job.crawl.ignore_noindex)
            self._former = list(neighbours.former_sites(job, store, contents, self._database))
            absorbed = neighbours.absorbed_sites(job, store, contents, self._database)
            self._absorbed = [site for site in absorbed if site.key not in (former.key for former in self._former)]
        ceded = self._leave_to_inner_sites(store, contents, record.start)
        self._check(harvest, record.start, ceded, is_focused=bool(choice.classes))
        return store, record, contents, classes

    @contextmanager
    def _open_source(self, paces: dict[str, Pace]) -> Iterator[Source]:
        job, path = self._job, Path(self._job.source)
        if job.is_url:
            from indexer.sources.fetcher import Fetcher

            with Fetcher(job.source, with_secrets(job.crawl), paces) as fetcher:
                yield self._crawl(fetcher)
        elif path.is_dir():
            folder = Folder(path, job.base_url, job.start)
            if not job.base_url:
                self._check_made_up_address(folder.scope)
            yield folder
        elif path.is_file():
            from indexer.sources.warc import Warc

            yield Warc([path, *map(Path, job.more)], job.base_url, job.start)
        else:
            shown = job.source.rpartition("@")[2]
            raise CalaError(f"{shown} does not exist; an address begins with http:// or https://.")

    def _crawl(self, fetcher: "Fetcher") -> Source:
        from indexer.sources.crawl import Crawl
        from indexer.sources.landing import land
        from indexer.sources.page_refresh import PageRefresh, land_on_page

        job, database = self._job, self._database
        site = neighbours.enclosing_site(job, database)
        if not (landing := site and land_on_page(fetcher)):
            landing = land(fetcher, lambda url: find_copy(database, url), private=job.crawl.has_credentials)
            is_elsewhere = page_key(landed := landing.response.url) != page_key(job.source)
            site = neighbours.enclosing_site(job, database, landed) if is_elsewhere else None
        if not site:
            return Crawl(fetcher, job.crawl, landing, job.base_url, job.start, job.more)
        self._site_of_page = site
        return PageRefresh(fetcher, job.crawl, landing, site, job.base_url, job.more)

    def _check_made_up_address(self, scope: Scope) -> None:
        for site in read_sites(self._database):
            if site.key == scope.key and site.source != self._job.name and Path(site.source).is_dir():
                raise CalaError(f"{site.source} is already indexed as {scope.root}: give this folder a --base-url.")
        self._report.notes.append(f"Results link to {scope.root}; give the real address with --base-url.")

    def _store_for(self, scope: Scope) -> SiteStore:
        if self._site_of_page:
            return SiteStore(self._database, self._site_of_page.key)
        store = neighbours.store_for(self._job, scope, self._database)
        if self._job.listed and store.record and self._job.is_neighbour(store.record):
            raise CalaError(f"{store.record.source} is listed too, and is the same site, {store.key}: list only one.")
        return store

    def _gather(self, source: Source, store: SiteStore, readers: Readers, choice: Choice) -> Harvest:
        job = self._job
        readers.recipe = recipe = Recipe(job.content, source.move)
        harvest = Harvest(
            store,
            source.scope,
            readers,
            self._report,
            recipe=digest(code_version(), msgpack.encode((recipe, job.is_url, job.crawl.render))),
            private=job.is_url and job.crawl.has_credentials,
            force=self._force,
            admits=choice.admits,
            when_under_way=self._publisher.warm_up,
            progress=self._progress,
        )
        try:
            source.gather(harvest)
        finally:
            store.save()
        if not job.is_url:  # a crawl reviews as it goes, since it can ask again
            Review(harvest).examine_recording()
        return harvest

    def _check(self, harvest: Harvest, start: str, ceded: set[str], *, is_focused: bool) -> None:
        """Raise unless the harvest may take the place of what the workspace holds."""
        store, scope, copies, report = harvest.store, harvest.scope, harvest.contents.copies, self._report
        before = [copy for url, copy in store.live.items() if scope.own(url) and url not in ceded]
        if is_focused:  # classes are named from a list, so leaving most pages out is no slip
            before = [copy for copy in before if copy.url in harvest.earlier]
        before += [copy for former in self._former for copy in former.live.values()]
        now = [copy for url, copy in copies.items() if scope.own(url)]
        is_part = bool(self._site_of_page) or store.key != scope.key
        doubt = (
            mostly_down(harvest, start) or harvest.doubt or mostly_lost(before, now, report.skipped, is_part=is_part)
        )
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
        leaving, ceded = {site.key for site in (*self._former, *self._absorbed)}, set()
        for inner in neighbours.inner_sites(store.key, self._database):
            if inner.record and inner.key not in leaving:
                keys = set(map(page_key, inner.live))
                copies = [copy for url, copy in contents.copies.items() if page_key(url) in keys and url != start]
                urls = {copy.url for copy in copies if copy.private or not inner.record.private}
                self._report.skipped |= {f"in the site {inner.key}": len(urls)} if urls else {}
                ceded |= urls
        if ceded:
            contents.drop(ceded)
        return ceded

    def _shares_of_outer_sites(self, store: SiteStore, contents: Contents) -> dict[SiteStore, set[str]]:
        """Their pages that are this site's. A public one loses to it only what has just become private."""
        shares, former = {}, {site.key for site in self._former}
        for outer in neighbours.outer_sites(store.key, self._database):
            if outer.record and outer.key not in former:
                keys = {
                    page_key(url)
                    for url, copy in contents.copies.items()
                    if outer.record.private or not (copy.private and url in store.live and store.live[url].private)
                }
                shares[outer] = {url for url in outer.live if page_key(url) in keys and url != outer.record.start}
        return {outer: urls for outer, urls in shares.items() if urls}
