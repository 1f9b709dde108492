"""The crawl itself.

Many URLs are in flight, but answers are taken in the order they were asked for. So every decision, and with it the
result, is the same however the server's timing falls.
"""

import re
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from itertools import islice
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import TypeVar

from msgspec import Struct

from cala_core.model.page import Page
from cala_core.site.notices import html_title, is_trouble, says_not_found
from cala_core.urls import moved
from indexer.extraction.file_types import is_page
from indexer.extraction.messages import Extraction
from indexer.extraction.packing import unpack_page
from indexer.sources.crawl.frontier import Frontier
from indexer.sources.crawl.group import WAITING, CrawlGroup
from indexer.sources.crawl.landing import conditions
from indexer.sources.crawl.outage import Outage
from indexer.sources.crawl.resuming import recently_staged
from indexer.sources.crawl.sitemaps import Sitemaps
from indexer.sources.crawl.soft_404 import ABOUT_ERRORS, PROBE, Soft404
from indexer.sources.crawl.traps import Traps
from indexer.sources.crawl.window import Window
from indexer.sources.fetch_log import CLOSED, MISSING, FetchLog, FetchStep, refusal
from indexer.sources.http.fetcher import FORBIDDEN, Fetcher, FetchError, Refused, Response
from indexer.sources.limits import MAX_REDIRECTS
from indexer.sources.review import Answer, Review
from indexer.sources.scope import EXCLUDED, Scope
from indexer.sources.settings import CrawlSettings
from indexer.workspace.records import StoredCopy

_LARGE = 2**18  # bytes of a body; few such pages are held at once
_SIGN_OUT = re.compile(r"(?:log|sign)[-_]?o(?:ut|ff)", re.IGNORECASE)

T = TypeVar("T")


class Visit(Struct, gc=False):
    response: Response | None = None  # without its body; None if no request was needed, or it failed
    extraction: Future[Extraction] | None = None
    error: FetchError | None = None
    is_large: bool = False


def _page_of(visit: Visit) -> Page | None:
    extraction = visit.extraction.result() if visit.extraction else None
    return unpack_page(extraction.page, extraction.shared) if extraction and extraction.page else None


class HostCrawl:
    """The crawl of one host. It works in public URLs, and turns them into a staging site's only to fetch them."""

    def __init__(self, fetcher: Fetcher, settings: CrawlSettings, fetched: Scope, base_url: str | None = None) -> None:
        self._fetcher = fetcher
        self._settings = settings
        self._fetched = fetched
        if not settings.has_cookies:  # a session may be renewed as it goes
            fetcher.freeze_cookies()
        self.scope = Scope.at(base_url) if base_url else fetched
        self.move = (fetched.root, self.scope.root) if base_url else None
        self._back = (self.scope.root, fetched.root) if base_url else None
        self.start = ""  # it is fetched even if it is excluded
        self._lastmods: Mapping[str, float] = {}  # of the pages that sitemaps list
        self._hops: dict[str, int] = {}
        self._render: Callable[[Response], bytes] | None = None

    def begin(self, log: FetchLog, group: CrawlGroup) -> None:
        self._log, self._group = log, group
        traps = Traps(self.scope.root, lambda url: _page_of(self._fetch(url, None)))
        self._frontier = Frontier(
            self.scope, self._objection, traps, log.report, group, obey_nofollow=not self._settings.ignore_nofollow
        )
        self._outage = Outage(self._fetcher, self._health_url, log)
        self._review = Review(log, self._look)
        self._resumed = recently_staged(log.store)
        self._soft_404: Soft404 | None = None
        self._asked = 0

    def extend(self, urls: Sequence[str]) -> Generator[FetchStep, None, None]:
        """Go on from `urls`, to which other hosts lead."""
        with self._working() as threads:
            yield from self._extend(threads, urls)

    def keep_leads_to(self, stranded: Mapping[str, str]) -> list[str]:
        """Those of other hosts' `stranded` pages that a list of this host led to, before it failed."""
        return self._review.keep_leads_to(stranded)

    def assess(self) -> None:
        """Enter in the fetch log any doubt about the whole host."""
        self._outage.assess()

    def conclude(self) -> None:
        log = self._log
        log.lastmods |= {
            url: at for url, at in self._lastmods.items() if log.has_met(url) and url not in log.report.failed
        }
        self._frontier.close()
        self._review.conclude()
        del self._frontier, self._review  # they refer back to this crawl, so would wait for the cycle collector

    @property
    def _health_url(self) -> str:
        """The page that shows whether the site is up, as it is fetched."""
        raise NotImplementedError

    @contextmanager
    def _working(self) -> Iterator[ThreadPool]:
        with ExitStack() as stack:
            if self._settings.render:
                from indexer.sources.crawl.browser import Browser

                self._render = stack.enter_context(Browser(self._fetcher, self._settings.timeout)).render
            # Unlike an executor's, this pool's threads never keep Ctrl-C waiting for a slow server.
            yield stack.enter_context(ThreadPool(self._settings.connections))

    def _await(self, result: AsyncResult[T]) -> Generator[FetchStep, None, T]:
        while self._group.hand_over and not result.ready():
            yield WAITING
        return result.get()

    def _crawl_with_sitemaps(self, threads: ThreadPool, seeds: list[str], is_part: bool = False) -> Iterator[FetchStep]:
        log, sitemaps = self._log, Sitemaps(self._fetcher, self._fetched, self.scope)
        pages = map(self._public, islice(sitemaps.pages(), self._settings.max_pages))
        listed: list[str] = yield from self._await(threads.apply_async(list, (pages,)))
        log.report.failed |= sitemaps.failed
        self._lastmods = dict.fromkeys(listed, 0.0) | {self._public(url): at for url, at in sitemaps.lastmods.items()}
        # The pages of a part may be linked only from the rest of the site.
        self._frontier.add([*seeds, *listed, *(sorted(log.earlier) if is_part else ())])
        yield from self._crawl(threads)
        unlisted = [] if is_part else self._listed_before(listed, sitemaps)
        if not is_part:
            log.contents.leads[log.sitemap_source] = [*listed, *unlisted]
        yield from self._exhaust(threads, unlisted)

    def _extend(self, threads: ThreadPool, urls: Sequence[str]) -> Iterator[FetchStep]:
        yield from self._exhaust(threads, urls)

    def _exhaust(self, threads: ThreadPool, urls: Sequence[str]) -> Iterator[FetchStep]:
        """Crawl on from `urls`, and from the known pages that only a failed one would have led to."""
        log, frontier = self._log, self._frontier
        frontier.add(urls)
        yield from self._crawl(threads)
        while True:
            asked = self._asked
            frontier.add(self._review.examine())
            yield from self._crawl(threads)
            if self._asked == asked:
                break
        if frontier.pop() and log.is_complete:
            log.is_complete, most = False, self._settings.max_pages
            log.report.notes.append(f"The crawl stopped at --max-pages {most:,}; raise it to reach the rest.")

    def _listed_before(self, listed: list[str], sitemaps: Sitemaps) -> list[str]:
        """If the sitemaps have failed or list nothing, the known pages that they used to lead to."""
        log = self._log
        if log.is_forced or (listed and not sitemaps.failed):
            return []
        before = log.before.leads.get(log.sitemap_source)
        if before is None:  # it was not recorded
            before = [url for url in log.earlier if sitemaps.failed and not log.has_met(url)]
        known = log.earlier.keys() | log.before.redirects.keys() | set(filter(log.is_on_another_host, before))
        missing = sorted(known.intersection(before).difference(listed))
        if unlinked := sum(not log.has_met(url) for url in missing):
            log.report.notes.append(
                f"The sitemap {'failed' if sitemaps.failed else 'is gone or empty'}, so {unlinked:,} pages that only "
                "it had led to were asked for directly. They stay while they answer, or until a run with --force."
            )
        return missing

    def _crawl(self, threads: ThreadPool, until: int | None = None) -> Iterator[FetchStep]:
        """Empty the frontier, or stop once the run has asked for `until` URLs, or else for as many as it may."""
        group, until = self._group, until or self._settings.max_pages
        in_flight: deque[tuple[str, AsyncResult[Visit]]] = deque()
        with Window() as window:
            while True:
                while window.has_room and group.asked < until:
                    if not (url := self._frontier.pop(suspects=window.has_room_for_a_suspect)):
                        break
                    in_flight.append((url, threads.apply_async(self._visit_within, (url, window, window.asked))))
                    window.asked += 1
                    self._asked += 1
                    group.asked += 1
                if not in_flight:
                    return
                url, visit = in_flight.popleft()
                copy = self._take(url, (yield from self._await(visit)))
                yield self._log.step(self._asked - len(in_flight), self._asked + len(self._frontier))
                if copy:
                    self._follow(copy)
                window.advance()

    def _follow(self, copy: StoredCopy) -> None:
        if not self._loses_as_missing(copy, page := self._log.store.page(copy)):
            self._frontier.follow(page)

    def _loses_as_missing(self, copy: StoredCopy, page: Page) -> bool:
        if is_missing := bool(self._soft_404 and self._soft_404.matches(page)):
            self._log.lose(copy.url, "not found", broken=True)
            self._log.soft_404s[copy.url] = copy
        return is_missing

    def _visit_within(self, url: str, window: Window, position: int) -> Visit:
        if (visit := self._visit(url)).is_large:
            window.await_narrow(position)
        return visit

    def _visit(self, url: str) -> Visit:
        """Fetch, and hand to the workers. This alone runs on many threads, so it changes nothing."""
        known = self._log.known(url)
        return Visit() if known and url in self._resumed else self._fetch(url, known)

    def _fetch(self, url: str, known: StoredCopy | None, response: Response | None = None) -> Visit:
        """The visit has no page if that is still the `known` one. A `response` saves the request."""
        try:
            if response is None:
                response = self._fetcher.request(moved(url, self._back), headers=conditions(known), wanted=is_page)
            if response.status == 304 and known and response.directives != known.directives:
                # They have changed, or this server leaves them out of a 304. Only a full answer tells which.
                response = self._fetcher.request(response.url, wanted=is_page)
            if response.status in MISSING and is_trouble(title := html_title(response.body)):
                raise FetchError(url, f'status {response.status}, titled "{title}"')
            if response.status != 200 or not is_page(response.content_type):
                return Visit(response)
            if not response.body.strip():  # as when a script crashes
                raise FetchError(url, "empty answer")
            extraction, is_large = self._extract(known, response, response.body), len(response.body) > _LARGE
            if self._render and extraction.result().needs_script:
                extraction = self._extract(known, response, self._render(response), "text/html; charset=utf-8")
                for validator in ("ETag", "Last-Modified"):  # they vouch for the shell, not for what fills it
                    response.headers.discard(validator)
            if is_large:
                extraction.result()  # or large bodies would pile up before the workers
            response.body = b""
            return Visit(response, extraction, is_large=is_large)
        except FetchError as error:
            return Visit(error=error)

    def _extract(
        self, known: StoredCopy | None, response: Response, body: bytes, content_type: str = ""
    ) -> Future[Extraction]:
        task = self._log.task(response.url, content_type or response.content_type, known, body, response.directives)
        return self._log.pool.submit(task, len(body))

    def _take(self, url: str, visit: Visit) -> StoredCopy | None:
        """Enter a visit into the fetch log, and return the copy whose links are to be followed."""
        log, response = self._log, visit.response
        if isinstance(visit.error, Refused):
            return log.fail(url, visit.error.reason)
        if visit.error:
            return self._fail(url, visit.error.reason)
        if response and not (response.status == 304 or response.location) and log.is_failure(url, response.status):
            return self._fail(url, f"status {response.status}")
        if response and response.status in CLOSED and url in log.earlier:
            self._outage.failed(f"status {response.status}")  # one page has been closed; many, and we may be blocked
        else:
            self._outage.answered()
        if response is None or response.status == 304:
            known = log.known(url)
            return log.keep(known) if known else log.fail(url, "status 304")
        if visit.extraction:
            headers = response.headers
            return log.take(url, visit.extraction.result(), headers.get("ETag", ""), headers.get("Last-Modified", ""))
        if response.location:
            return self._redirect(url, self._public(response.location))
        log.lose_to(url, response.status)
        return None

    def _fail(self, url: str, reason: str) -> StoredCopy | None:
        self._outage.failed(reason)
        if target := self._log.before.redirects.get(url):
            self._redirect(url, target)
        return self._log.fail(url, reason)

    def _redirect(self, url: str, target: str) -> StoredCopy | None:
        end = self.scope.own(target) or target
        while end != url and end in self._log.contents.redirects:
            end = self._log.contents.redirects[end]
        if end == url:
            return self._log.fail(url, "redirect loop")
        if (hops := self._hops.pop(url, 0) + 1) > MAX_REDIRECTS:
            return self._log.fail(url, f"more than {MAX_REDIRECTS} redirects")
        target = self.scope.own(target) or target
        self._hops[target] = hops
        self._log.redirect(url, target)
        self._frontier.add([target])
        return None

    def _objection(self, url: str) -> str | None:
        reason = None
        if not (self._log.admits(url) or url == self.start):
            reason = EXCLUDED
        elif not self._fetcher.allows(moved(url, self._back)):
            reason = FORBIDDEN
        elif self._settings.has_cookies and _SIGN_OUT.search(url, len(self.scope.root)):
            reason = "would sign out"
        if reason:
            self._log.gone[url] = ""
        return reason

    def _probe_beside(self, home: Page) -> Soft404:
        visit = self._fetch(self.scope.root + PROBE, None)
        target = visit.response and visit.response.location
        is_error = target and PROBE not in target and ABOUT_ERRORS.search(target, len(self._fetched.origin))
        return Soft404(home, _page_of(visit), self._public(target) if target and is_error else None)

    def _look(self, url: str) -> Answer | None:
        """Ask for a page afresh, and leave the fetch log as it is."""
        end = url
        for _ in range(MAX_REDIRECTS):
            if not (own := self.scope.own(end)) or not self._fetcher.allows(moved(own, self._back)):
                return None if end == url else Answer(target=end)
            response = (visit := self._fetch(own, None)).response
            if not (response and response.location):
                break
            end = self._public(response.location)
        if page := _page_of(visit):
            return None if says_not_found(page) else Answer(lambda: page, "" if end == url else end)
        if not response or visit.extraction or self._log.is_failure(url, response.status):
            return Answer()
        return None if response.status in MISSING else Answer(refusal=refusal(response.status))

    def _check_start_page(self) -> None:
        """Pages that went are believed only while the start page stays."""
        log, url = self._log, self._public(self._health_url)
        copy = log.contents.copies.get(url) or log.store.live.get(url)
        if log.doubt or not (copy and self._review.has_losses):
            return
        if self._review.shows_notice(log.store.page(copy), self._look(url)):
            log.doubt = "stopped showing even its start page, as when a session ends or a firewall steps in"

    def _public(self, url: str) -> str:
        return moved(self._fetched.on_host(url) or url, self.move)
