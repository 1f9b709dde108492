"""Indexing one site: source, extraction, workspace, back ends."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.errors import CalaError
from indexer.digests import code_version, digest
from indexer.jobs import Job, with_secrets
from indexer.publishing import Publisher
from indexer.report import Progress, Report
from indexer.sources import Source
from indexer.sources.choice import Choice
from indexer.sources.folder import Folder, made_up_address
from indexer.sources.harvest import Harvest
from indexer.sources.pace import Pace
from indexer.sources.readers import Readers
from indexer.sources.reading import Recipe
from indexer.sources.scope import Scope
from indexer.workspace import read_sites, sites_holding
from indexer.workspace.records import Contents, SiteRecord
from indexer.workspace.store import SiteStore, find_copy


class SiteRun:
    def __init__(
        self, job: Job, database: Connection, publisher: Publisher, force: bool, progress: Progress | None
    ) -> None:
        self._job = job
        self._database = database
        self._publisher = publisher
        self._force = force
        self._progress = progress
        self._report = Report(source=job.source)
        self._former: SiteStore | None = None

    def run(self, paces: dict[str, Pace]) -> Report:
        store, record, contents, classes = self._collect(paces)
        if self._progress:
            self._progress("Publishing", store.key, len(contents.copies), 0)
        report = self._report
        report.removed = len(store.live.keys() - contents.copies.keys())
        report.published = self._publisher.publish(store, record, contents, classes, self._force)
        if self._former:
            self._publisher.withdraw(self._former)
            report.notes.append(f"This site takes the place of {self._former.key}.")
        self._absorb_parts(store.key, contents)
        assert store.record
        return replace(report, site=store.key, outline=store.record.outline, private=store.record.private)

    def _collect(self, paces: dict[str, Pace]) -> tuple[SiteStore, SiteRecord, Contents, bytes | None]:
        """Return only what publishing needs, so that the source's own memory is free by then."""
        is_first = not read_sites(self._database)
        with Readers(eager=is_first) as readers, self._open_source(paces) as source:
            store = self._store_for(source.scope)
            self._former = self._former_site(source.scope, store)
            choice = Choice(self._job.crawl, store)
            harvest = self._gather(source, store, readers, choice.admits)
        contents = harvest.contents
        contents.hidden = {url for url in contents.copies if not choice.wants(url)}
        self._report.need_script = sorted(url for url, copy in contents.copies.items() if copy.needs_script)
        harvest.carry_over(source.scope)
        return store, replace(self._record(source, store), focused=bool(choice.classes)), contents, choice.classes

    @contextmanager
    def _open_source(self, paces: dict[str, Pace]) -> Iterator[Source]:
        job, path = self._job, Path(self._job.source)
        if job.is_url:
            from indexer.sources.crawl import Crawl
            from indexer.sources.fetcher import Fetcher

            with Fetcher(job.source, with_secrets(job.crawl), paces) as fetcher:
                yield Crawl(
                    fetcher, job.crawl, lambda url: find_copy(self._database, url), job.base_url, job.start, job.more
                )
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

    def _check_made_up_address(self, scope: Scope) -> None:
        for site in read_sites(self._database):
            if site.key == scope.key and site.source != self._source_name() and Path(site.source).is_dir():
                raise CalaError(f"{site.source} is already indexed as {scope.root}: give this folder a --base-url.")
        self._report.notes.append(f"Results link to {scope.root}; give the real address with --base-url.")

    def _source_name(self) -> str:
        source = self._job.source
        return source if self._job.is_url else os.fsencode(Path(source).resolve()).decode(errors="replace")

    def _store_for(self, scope: Scope) -> SiteStore:
        """The site that has this scope or, failing that, pages in it; else a new one."""
        for site in sites_holding(read_sites(self._database), scope.key):
            store = SiteStore(self._database, site.key)
            if site.key == scope.key or any(map(scope.own, store.live)):
                return store
        return SiteStore(self._database, scope.key)

    def _former_site(self, scope: Scope, store: SiteStore) -> SiteStore | None:
        """What this source was indexed as before its start URL led elsewhere, or its folder was given an address."""
        job = self._job
        for site in read_sites(self._database):
            if site.source == self._source_name() and site.key != store.key == scope.key:
                former = SiteStore(self._database, site.key)
                # One folder or staging address may well hold several sites in turn, each with its base URL.
                if job.is_url and not job.base_url:
                    if job.source in former.live or job.source in former.contents().redirects:
                        return former
                elif not job.is_url and site.key == Scope(made_up_address(Path(site.source))).key:
                    return former
        return None

    def _gather(self, source: Source, store: SiteStore, readers: Readers, admits: Callable[[str], bool]) -> Harvest:
        job = self._job
        readers.recipe = recipe = Recipe(job.content, source.move)
        harvest = Harvest(
            store,
            readers,
            self._report,
            recipe=digest(code_version(), msgpack.encode((recipe, job.is_url, job.crawl.render))),
            private=job.is_url and job.crawl.has_credentials,
            admits=admits,
            when_under_way=self._publisher.warm_up,
            progress=self._progress,
        )
        try:
            source.gather(harvest)
        finally:
            store.save()
        earlier = (self._former or store).live.values()
        harvest.check_size(
            copy for copy in earlier if admits(copy.url) and (self._former or source.scope.own(copy.url))
        )
        if harvest.doubt and not self._force:
            store.discard_staged()  # they may be a maintenance notice, which the next run must not resume from
            raise CalaError(
                f"{source.scope.root} {harvest.doubt}; the index was left as it was (--force takes the site as it is)."
            )
        if not harvest.contents.copies:
            reasons = [*self._report.failed.values(), *self._report.skipped]
            raise CalaError(f"No page of {job.source} could be read: {reasons[0] if reasons else 'there is none'}.")
        return harvest

    def _record(self, source: Source, store: SiteStore) -> SiteRecord:
        if store.record and store.key != source.scope.key:
            return store.record
        record = store.record or SiteRecord(key=store.key, source="", start="")
        return replace(record, source=self._source_name(), start=source.start)

    def _absorb_parts(self, key: str, contents: Contents) -> None:
        """A part that was indexed as a site of its own before the whole would now be found twice."""
        for site in read_sites(self._database):
            if site.key != key and site.key.startswith(key):
                part = SiteStore(self._database, site.key)
                if 2 * len(part.live.keys() & contents.copies.keys()) > len(part.live):
                    self._publisher.withdraw(part)
                    self._report.notes.append(f"{site.key} is now a part of this site.")
