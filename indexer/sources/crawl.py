"""A site over HTTP.

Many URLs are in flight, but answers are taken in the order they were asked for. So every decision, and with it the
result, is the same however the server's timing falls.
"""

import re
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import islice

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.notices import says_not_found
from cala_core.page import Page
from cala_core.urls import normalize, origin, resolve
from indexer.lanes import Lanes, on_one_core
from indexer.packing import unpack_page
from indexer.sources.fetcher import FORBIDDEN, Fetcher, FetchError, Refused, Response
from indexer.sources.frontier import Frontier
from indexer.sources.harvest import CLOSED, MISSING, Harvest, refusal
from indexer.sources.landing import Landing, conditions
from indexer.sources.limits import MAX_REDIRECTS
from indexer.sources.outage import Outage
from indexer.sources.reading import Reading, Task, is_page
from indexer.sources.resuming import resumable
from indexer.sources.review import Answer, Review
from indexer.sources.scope import EXCLUDED, Scope, moved
from indexer.sources.settings import CrawlSettings
from indexer.sources.sitemaps import Sitemaps
from indexer.sources.soft_404 import ABOUT_ERRORS, PROBE, Soft404
from indexer.sources.traps import Traps
from indexer.sources.window import Window
from indexer.workspace.records import Copy

_LARGE = 2**18  # bytes of a body; few such pages are held at once
_SITEMAPS = "sitemaps"  # among the sources of `Contents.leads`
_SIGN_OUT = re.compile(r"(?:log|sign)[-_]?o(?:ut|ff)", re.IGNORECASE)


class _Visit(Struct, gc=False):
    response: Response | None = None  # without its body; None if no request was needed, or it failed
    await_reading: Callable[[], Reading] | None = None  # good for one use
    error: FetchError | None = None
    is_large: bool = False


def _page_of(visit: _Visit) -> Page | None:
    reading = visit.await_reading and visit.await_reading()
    return unpack_page(reading.page, reading.shared) if reading and reading.page else None


class Crawl:
    """Works in the site's public URLs, and turns them into a staging site's only to fetch them."""

    def __init__(
        self,
        fetcher: Fetcher,
        settings: CrawlSettings,
        landing: Landing,
        base_url: str | None = None,
        start: str | None = None,
        seeds: Sequence[str] = (),
    ) -> None:
        self._fetcher = fetcher
        self._settings = settings
        self._landing = landing
        if not settings.has_cookies:  # a session may be renewed as it goes
            fetcher.freeze_cookies()
        self.scope = Scope.at(base_url) if base_url else landing.scope
        self.move = (landing.scope.root, self.scope.root) if base_url else None
        self._back = (self.scope.root, landing.scope.root) if base_url else None
        self._first = moved(landing.response.url, self.move)
        self._seeds = [self._public(url) for seed in seeds if (url := normalize(seed))]
        self.start = self._first
        if start:
            self.start = self.scope.own(self._public(resolve(landing.response.url, start) or "")) or ""
            if not self.start:
                raise CalaError(f"The start page {start} is outside {self.scope.root}.")
        self._hops: dict[str, int] = {}
        self._render: Callable[[Response], bytes] | None = None

    def gather(self, harvest: Harvest) -> None:
        self._harvest = harvest
        traps = Traps(self.scope.root, lambda url: _page_of(self._fetch(url, None)))
        self._frontier = frontier = Frontier(
            self.scope, self._objection, traps, harvest.report, obey_nofollow=not self._settings.ignore_nofollow
        )
        self._outage = Outage(self._fetcher, self._witness, harvest)
        self._review = Review(harvest, self._look)
        self._resumed = resumable(harvest.store)
        self._soft_404: Soft404 | None = None
        self._asked = 0
        for url, target in self._landing.redirects.items():
            if self._public(url) != self._first:
                harvest.redirect(self._public(url), self._public(target))
        with ExitStack() as stack:
            if self._settings.render:
                from indexer.sources.browser import Browser

                self._render = stack.enter_context(Browser(self._fetcher, self._settings.timeout)).render
            stack.enter_context(on_one_core())
            lanes = stack.enter_context(Lanes(self._settings.connections))
            frontier.begin(self._first)
            self._explore(lanes)
            self._conclude()

    @property
    def _witness(self) -> str:
        """The page that shows whether the site is up, as it is fetched."""
        return self._landing.response.url

    def _explore(self, lanes: Lanes) -> None:
        harvest, frontier, most = self._harvest, self._frontier, self._settings.max_pages
        self._crawl(lanes, until=1)
        self._soft_404 = self._probe(harvest.contents.copies.get(self._first))
        is_part = harvest.store.key != self.scope.key
        sitemaps = Sitemaps(self._fetcher, self._landing.scope, self.scope)
        listed = [self._public(url) for url in islice(sitemaps.pages(), most)]
        harvest.report.failed |= sitemaps.failed
        # The pages of a part may be linked only from the rest of the site.
        frontier.add([self.start, *self._seeds, *listed, *(sorted(harvest.earlier) if is_part else ())])
        self._crawl(lanes, until=most)
        if not is_part:
            harvest.contents.leads[_SITEMAPS] = [*listed, *self._listed_before(listed, sitemaps)]
            frontier.add(harvest.contents.leads[_SITEMAPS][len(listed) :])
            self._crawl(lanes, until=most)
        while True:
            asked = self._asked
            frontier.add(self._review.examine())
            self._crawl(lanes, until=most)
            if self._asked == asked:
                break
        if frontier.pop():
            harvest.is_complete = False
            harvest.report.notes.append(f"The crawl stopped at --max-pages {most:,}; raise it to reach the rest.")
        if self.start in harvest.report.broken:
            raise CalaError(f"The start page {self.start} does not exist.")

    def _listed_before(self, listed: list[str], sitemaps: Sitemaps) -> list[str]:
        """If the sitemaps have failed or list nothing, the known pages that they used to lead to."""
        harvest = self._harvest
        if harvest.is_forced or (listed and not sitemaps.failed):
            return []
        before = harvest.before.leads.get(_SITEMAPS)
        if before is None:  # it was not recorded
            before = [url for url in harvest.earlier if sitemaps.failed and not harvest.has_met(url)]
        known = harvest.earlier.keys() | harvest.before.redirects.keys()
        missing = sorted(known.intersection(before).difference(listed))
        if unlinked := sum(not harvest.has_met(url) for url in missing):
            harvest.report.notes.append(
                f"The sitemap {'failed' if sitemaps.failed else 'is gone or empty'}, so {unlinked:,} pages that only "
                "it had led to were asked for directly. They stay while they answer, or until a run with --force."
            )
        return missing

    def _crawl(self, lanes: Lanes, until: int) -> None:
        """Empty the frontier, or stop once the run has asked for `until` URLs."""
        in_flight: deque[tuple[str, Callable[[], _Visit]]] = deque()
        with Window() as window:
            while True:
                while window.has_room and self._asked < until:
                    if not (url := self._frontier.pop(suspects=window.has_room_for_a_suspect)):
                        break
                    in_flight.append((url, lanes.submit(self._visit_within, url, window, window.asked)))
                    window.asked += 1
                    self._asked += 1
                if not in_flight:
                    return
                url, wait = in_flight.popleft()
                if copy := self._take(url, wait()):
                    self._follow(copy)
                window.advance()
                self._harvest.tick(self._asked - len(in_flight), self._asked + len(self._frontier))

    def _follow(self, copy: Copy) -> None:
        if not self._loses_as_missing(copy, page := self._harvest.store.page(copy)):
            self._frontier.follow(page)

    def _loses_as_missing(self, copy: Copy, page: Page) -> bool:
        if is_missing := bool(self._soft_404 and self._soft_404.matches(page)):
            self._harvest.lose(copy.url, "not found", broken=True)
            self._harvest.soft_404s[copy.url] = copy
        return is_missing

    def _visit_within(self, url: str, window: Window, position: int) -> _Visit:
        if (visit := self._visit(url)).is_large:
            window.await_narrow(position)
        return visit

    def _visit(self, url: str) -> _Visit:
        """Fetch, and hand to the readers. This alone runs on many threads, so it changes nothing."""
        known = self._harvest.known(url)
        if url != self._first:
            return _Visit() if known and url in self._resumed else self._fetch(url, known)
        response = self._landing.response
        is_usable = response.status != 304 or conditions(known) == self._landing.conditions
        return self._fetch(url, known, response if is_usable else None)

    def _fetch(self, url: str, known: Copy | None, response: Response | None = None) -> _Visit:
        """The visit has no page if that is still the `known` one. A `response` saves the request."""
        try:
            if response is None:
                response = self._fetcher.request(moved(url, self._back), headers=conditions(known), wanted=is_page)
            if response.status == 304 and known and response.directives != known.directives:
                # They have changed, or this server leaves them out of a 304. Only a full answer tells which.
                response = self._fetcher.request(response.url, wanted=is_page)
            if response.status != 200 or not is_page(response.content_type):
                return _Visit(response)
            if not response.body.strip():  # as when a script crashes
                raise FetchError(url, "empty answer")
            await_reading, is_large = self._read(known, response, response.body), len(response.body) > _LARGE
            if self._render or is_large:
                reading = self._rendered(known, response, await_reading())
                await_reading = lambda: reading  # noqa: E731
            response.body = b""
            return _Visit(response, await_reading, is_large=is_large)
        except FetchError as error:
            return _Visit(error=error)

    def _rendered(self, known: Copy | None, response: Response, reading: Reading) -> Reading:
        if not (reading.needs_script and self._render):
            return reading
        reading = self._read(known, response, self._render(response), "text/html; charset=utf-8")()
        for validator in ("ETag", "Last-Modified"):  # they vouch for the shell, not for what fills it
            del response.headers[validator]
        return reading

    def _read(
        self, known: Copy | None, response: Response, body: bytes, content_type: str = ""
    ) -> Callable[[], Reading]:
        task = Task(response.url, content_type or response.content_type, body, directives=response.directives)
        task.checksum = known.checksum if known else b""
        return self._harvest.readers.submit(task, len(body))

    def _take(self, url: str, visit: _Visit) -> Copy | None:
        """Enter a visit into the harvest, and return the copy whose links are to be followed."""
        harvest, response = self._harvest, visit.response
        if isinstance(visit.error, Refused):
            return harvest.fail(url, visit.error.reason)
        if visit.error:
            return self._fail(url, visit.error.reason)
        if response and not (response.status == 304 or response.location) and harvest.is_failure(url, response.status):
            return self._fail(url, f"status {response.status}")
        if response and response.status in CLOSED and url in harvest.earlier:
            self._outage.failed(f"status {response.status}")  # one page has been closed; many, and we may be blocked
        else:
            self._outage.answered()
        if response is None or response.status == 304:
            known = harvest.known(url)
            return harvest.keep(known) if known else harvest.fail(url, "status 304")
        if visit.await_reading:
            headers = response.headers
            return harvest.take(url, visit.await_reading(), headers.get("ETag", ""), headers.get("Last-Modified", ""))
        if response.location:
            return self._redirect(url, self._public(response.location))
        harvest.lose_to(url, response.status)
        return None

    def _fail(self, url: str, reason: str) -> Copy | None:
        self._outage.failed(reason)
        if target := self._harvest.before.redirects.get(url):
            self._redirect(url, target)
        return self._harvest.fail(url, reason)

    def _redirect(self, url: str, target: str) -> Copy | None:
        end = self.scope.own(target) or target
        while end != url and end in self._harvest.contents.redirects:
            end = self._harvest.contents.redirects[end]
        if end == url:
            return self._harvest.fail(url, "redirect loop")
        if (hops := self._hops.pop(url, 0) + 1) > MAX_REDIRECTS:
            return self._harvest.fail(url, f"more than {MAX_REDIRECTS} redirects")
        target = self.scope.own(target) or target
        self._hops[target] = hops
        self._harvest.redirect(url, target)
        self._frontier.add([target])
        return None

    def _objection(self, url: str) -> str | None:
        reason = None
        if not (self._harvest.admits(url) or url == self.start):
            reason = EXCLUDED
        elif not self._fetcher.allows(moved(url, self._back)):
            reason = FORBIDDEN
        elif self._settings.has_cookies and _SIGN_OUT.search(url, len(self.scope.root)):
            reason = "would sign out"
        if reason:
            self._harvest.gone[url] = ""
        return reason

    def _probe(self, copy: Copy | None) -> Soft404 | None:
        """`copy` is the start page's."""
        if not copy:
            return None
        home, url = self._harvest.store.page(copy), self.scope.root + PROBE
        visit = self._fetch(url, None)
        target = visit.response and visit.response.location
        is_error = target and PROBE not in target and ABOUT_ERRORS.search(target, len(self._landing.scope.origin))
        return Soft404(home, _page_of(visit), self._public(target) if target and is_error else None)

    def _look(self, url: str) -> Answer | None:
        """Ask for a page afresh, and leave the harvest as it is."""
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
        if not response or visit.await_reading or self._harvest.is_failure(url, response.status):
            return Answer()
        return None if response.status in MISSING else Answer(refusal=refusal(response.status))

    def _conclude(self) -> None:
        harvest, notes = self._harvest, self._harvest.report.notes
        self._frontier.close()
        if harvest.report.skipped.get("nofollow", 0) > len(harvest.contents.copies) == 1:
            notes.append("The start page says nofollow; if the site is yours, see --ignore-nofollow.")
        if self._settings.has_credentials and origin(self._fetcher.url) != self._landing.scope.origin:
            notes.append(f"{self._landing.scope.origin} was sent no credentials; start from there if it needs them.")
        self._outage.assess()
        self._check_witness()
        self._review.conclude()
        harvest.trace_broken_links()
        del self._frontier, self._review  # they refer back to this crawl, so would wait for the cycle collector

    def _check_witness(self) -> None:
        """Pages that went are believed only while the start page stays."""
        harvest, url = self._harvest, self._public(self._witness)
        copy = harvest.contents.copies.get(url) or harvest.store.live.get(url)
        if harvest.doubt or not (copy and self._review.has_losses):
            return
        if self._review.shows_notice(harvest.store.page(copy), self._look(url)):
            harvest.doubt = "stopped showing even its start page, as when a session ends or a firewall steps in"

    def _public(self, url: str) -> str:
        return moved(self._landing.scope.on_host(url) or url, self.move)
