"""The crawl of a further host. It begins wherever links lead, since the host may have no home page."""

from collections.abc import Iterator, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool

from cala_core.model.page import Page
from cala_core.urls import origin
from indexer.extraction.file_types import is_html
from indexer.sources.crawl.crawler import HostCrawl, Visit
from indexer.sources.fetch_log import FetchStep, end_of
from indexer.sources.http.fetcher import Fetcher
from indexer.sources.scope import Scope
from indexer.sources.settings import CrawlSettings
from indexer.workspace.records import StoredCopy


class Respelled(Exception):
    """The host redirects to another spelling of itself, as from `http` to `https`. Its crawl starts again there."""

    def __init__(self, site: str) -> None:
        self.origin = site


class LinkedHost(HostCrawl):
    def __init__(self, fetcher: Fetcher, settings: CrawlSettings, first: str, *, may_respell: bool) -> None:
        super().__init__(fetcher, settings, Scope(fetcher.url))
        self._first = first
        self._may_respell = may_respell
        self._first_pages: list[StoredCopy] | None = []  # they wait until it is known how a missing page looks

    @property
    def _health_url(self) -> str:
        return min(self._log.earlier, key=len, default=self._first)

    def _extend(self, threads: ThreadPool, urls: Sequence[str]) -> Iterator[FetchStep]:
        """A host that has only given files is not asked for its home page or its sitemap."""
        yield from self._await(threads.apply_async(self._fetcher.robots, (self.scope.root,)))
        yield from super()._extend(threads, urls)
        if self._first_pages:
            yield from self._survey(threads)
        self._fetcher.hang_up()  # an estate may have more hosts than a process may have sockets

    def _survey(self, threads: ThreadPool) -> Iterator[FetchStep]:
        log, root = self._log, self.scope.root
        was_linked = log.has_met(root)
        self._frontier.add([root])
        yield from self._crawl(threads)
        if not was_linked:
            log.report.broken.pop(root, None)
        copy = log.contents.copies.get(end_of(log.contents.redirects, root))
        probe = partial(self._probe_beside, log.store.page(copy) if copy else Page(root))
        self._soft_404 = yield from self._await(threads.apply_async(probe))
        waiting, self._first_pages = self._first_pages or [], None
        for copy in waiting:
            self._follow(copy)
        yield from self._crawl_with_sitemaps(threads, [])

    def _follow(self, copy: StoredCopy) -> None:
        if self._first_pages is not None and is_html(copy.content_type):
            self._first_pages.append(copy)
        else:
            super()._follow(copy)

    def _take(self, url: str, visit: Visit) -> StoredCopy | None:
        target = visit.response and visit.response.location
        if target and self._may_respell and target != url and self.scope.on_host(target) == url:
            raise Respelled(origin(target))
        return super()._take(url, visit)
