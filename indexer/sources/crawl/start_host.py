"""The crawl of the host that a start URL has landed on."""

from collections.abc import Generator, Iterator, Sequence
from multiprocessing.pool import ThreadPool

from cala_core.errors import CalaError
from cala_core.urls import moved, normalize, origin, resolve
from indexer.sources.crawl.crawler import HostCrawl, Visit
from indexer.sources.crawl.group import CrawlGroup
from indexer.sources.crawl.landing import Landing, conditions
from indexer.sources.crawl.soft_404 import Soft404
from indexer.sources.fetch_log import FetchLog, FetchStep
from indexer.sources.host_patterns import related_hosts
from indexer.sources.http.fetcher import Fetcher
from indexer.sources.settings import CrawlSettings
from indexer.workspace.records import StoredCopy


class Crawl(HostCrawl):
    def __init__(
        self,
        fetcher: Fetcher,
        settings: CrawlSettings,
        landing: Landing,
        base_url: str | None = None,
        start: str | None = None,
        seeds: Sequence[str] = (),
    ) -> None:
        super().__init__(fetcher, settings, landing.scope, base_url)
        self._landing = landing
        self._first = moved(landing.response.url, self.move)
        self._seeds = [self._public(url) for seed in seeds if (url := normalize(seed))]
        self.start = self._first
        if start:
            self.start = self.scope.own(self._public(resolve(landing.response.url, start) or "")) or ""
            if not self.start:
                raise CalaError(f"The start page {start} is outside {self.scope.root}.")

    def fetch(self, log: FetchLog) -> Generator[FetchStep, None, None]:
        self.begin(log, group := CrawlGroup())
        yield from self.explore()
        self.assess()
        self.conclude()
        if log.store.key == self.scope.key and not self._settings.has_credentials:
            log.report.notes += related_hosts(self.scope.root, (), group.linked)
        log.trace_broken_links()

    def explore(self) -> Generator[FetchStep, None, None]:
        for url, target in self._landing.redirects.items():
            if self._public(url) != self._first:
                self._log.redirect(self._public(url), self._public(target))
        self._frontier.begin(self._first)
        with self._working() as threads:
            yield from self._explore(threads)

    def assess(self) -> None:
        super().assess()
        self._check_start_page()

    def conclude(self) -> None:
        super().conclude()
        log, notes = self._log, self._log.report.notes
        if log.report.skipped.get("nofollow", 0) > len(log.contents.copies) == 1:
            notes.append("The start page says nofollow; if the site is yours, see --ignore-nofollow.")
        if self._settings.has_credentials and origin(self._fetcher.url) != self._fetched.origin:
            notes.append(f"{self._fetched.origin} was sent no credentials; start from there if it needs them.")

    @property
    def _health_url(self) -> str:
        return self._landing.response.url

    def _explore(self, threads: ThreadPool) -> Iterator[FetchStep]:
        log = self._log
        yield from self._crawl(threads, until=1)
        self._soft_404 = self._probe(log.contents.copies.get(self._first))
        yield from self._crawl_with_sitemaps(threads, [self.start, *self._seeds], log.store.key != self.scope.key)
        if self.start in log.report.broken:
            raise CalaError(f"The start page {self.start} does not exist.")

    def _visit(self, url: str) -> Visit:
        if url != self._first:
            return super()._visit(url)
        known, response = self._log.known(url), self._landing.response
        is_usable = response.status != 304 or conditions(known) == self._landing.conditions
        return self._fetch(url, known, response if is_usable else None)

    def _probe(self, copy: StoredCopy | None) -> Soft404 | None:
        """`copy` is the start page's."""
        return self._probe_beside(self._log.store.page(copy)) if copy else None
