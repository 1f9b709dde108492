"""Single pages of a site that is already indexed."""

from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool

from cala_core.errors import CalaError
from cala_core.urls import host_key, moved, origin, page_key
from indexer.extraction.file_types import is_page
from indexer.sources.crawl.crawler import Crawl
from indexer.sources.crawl.landing import Landing
from indexer.sources.fetch_log import MISSING, FetchStep
from indexer.sources.http.fetcher import Fetcher
from indexer.sources.limits import MAX_REDIRECTS
from indexer.sources.scope import Scope
from indexer.sources.settings import CrawlSettings
from indexer.workspace.records import SiteRecord, StoredCopy


def land_on_page(fetcher: Fetcher) -> Landing | None:
    """Follow the URL only to other spellings of itself. None if it is a folder, and so names a part of the site."""
    url, redirects = fetcher.url, {}
    response = fetcher.request(url, wanted=is_page)
    for _ in range(MAX_REDIRECTS):
        if not (target := response.location) or page_key(target) != page_key(url):
            break
        redirects[url], url = target, target
        response = fetcher.request(url, wanted=is_page)
    if url == Scope(url).root and not response.location and response.status not in MISSING:
        return None
    return Landing(Scope(url), response, {}, redirects)


class PageRefresh(Crawl):
    """Follows redirects, and no link."""

    def __init__(
        self,
        fetcher: Fetcher,
        settings: CrawlSettings,
        landing: Landing,
        site: SiteRecord,
        base_url: str | None,
        others: Sequence[str],
    ) -> None:
        if not base_url and host_key(landing.scope.root) in site.outline.further_hosts:
            landing.scope = Scope(f"{landing.scope.origin}/")
        elif not base_url:  # so that the page keeps the scheme and host that the site is stored under
            landing.scope = Scope(landing.scope.origin + site.root[len(origin(site.root)) :])
            base_url = None if landing.scope.root == site.root else site.root
        super().__init__(fetcher, settings, landing, base_url, None, others)
        self._home = site.start

    @property
    def _health_url(self) -> str:
        return moved(self._home, self._back) if self.scope.own(self._home) else super()._health_url

    def _explore(self, threads: ThreadPool) -> Iterator[FetchStep]:
        log, named = self._log, [self._first, *self._seeds]
        log.is_complete = False
        self._resumed.clear()
        if not log.admits(self._first):
            raise CalaError(f"{self._first} is excluded from its site; `cala remove` takes it out of the index.")
        self._frontier.add(self._seeds)
        yield from self._crawl(threads, until=self._settings.max_pages)
        self._check_for_soft_404s()
        self._review.examine()
        for url in named:
            if reason := log.report.failed.get(url):
                raise CalaError(f"Cannot refresh {url} ({reason}); the index was left as it was.")
            if (reason := log.gone.get(url)) and not self._is_known(url):
                raise CalaError(f"{url} is not in the index, and cannot be added ({reason}).")
        if self._review.has_losses and any(url in log.earlier and log.was_private(url) for url in named):
            log.doubt = "was indexed with credentials, and without them it shows something else"

    def _is_known(self, url: str) -> bool:
        return url in self._log.earlier or url in self._log.before.redirects

    def _follow(self, copy: StoredCopy) -> None:
        if target := self._log.store.page(copy).refresh:
            self._frontier.add([target])

    def _check_for_soft_404s(self) -> None:
        """That costs a request, so a page that has kept its title is not checked."""
        log, read = self._log, self._log.store.page
        for url, copy in list(log.contents.copies.items()):
            old = log.earlier.get(url)
            if not old or read(old).title != read(copy).title:
                self._soft_404 = self._soft_404 or self._probe(log.store.live.get(self._home))
                self._loses_as_missing(copy, read(copy))
