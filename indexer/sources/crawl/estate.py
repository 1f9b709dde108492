"""The crawl of a site on several hosts.

Each host has a crawl of its own, and so its own robots.txt, pace, traps and outages. They take turns on one thread,
which alone reads the workspace, and hand each other the links that they find.
"""

import time
from collections import defaultdict
from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from itertools import chain

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.urls import host_key, origin, page_key
from indexer.extraction.file_types import is_html
from indexer.sources.crawl.crawler import HostCrawl
from indexer.sources.crawl.group import WAITING, CrawlGroup
from indexer.sources.crawl.linked_host import LinkedHost, Respelled
from indexer.sources.crawl.outage import WentDown
from indexer.sources.crawl.start_host import Crawl
from indexer.sources.fetch_log import FetchLog, FetchStep, end_of
from indexer.sources.host_patterns import related_hosts
from indexer.sources.http.fetcher import Fetcher, FetchError
from indexer.sources.limits import MAX_HOSTS
from indexer.sources.losses import mostly_down, mostly_lost
from indexer.sources.scope import EXCLUDED, Scope
from indexer.sources.settings import CrawlSettings
from indexer.workspace.records import StoredCopy

_AT_ONCE = 16  # hosts
_PAUSE = 0.002  # seconds, when every host is waiting for an answer


class _Host(Struct):
    log: FetchLog
    crawl: HostCrawl | None  # None once it is given up
    linked: dict[str, None] = {}  # every URL that other hosts have led to, in order
    taken: int = 0  # how many of those its crawl has been given
    done: int = 0
    total: int = 0


class EstateCrawl:
    def __init__(
        self, scope: Scope, start: str, first: Crawl | CalaError, fetcher: Fetcher, settings: CrawlSettings
    ) -> None:
        """`first` is the crawl of the start page's host, or else why that host cannot be crawled."""
        self.scope, self.start = scope, start
        self.move = first.move if isinstance(first, Crawl) else None
        self._first, self._fetcher, self._settings = first, fetcher, settings
        self._group = CrawlGroup(self._hand_over)
        self._hosts: dict[str, _Host] = {}
        self._at_work: dict[str, Generator[FetchStep, None, None]] = {}
        self._waiting: dict[str, None] = {}  # the hosts that have been handed something new
        self._open = ExitStack()

    def fetch(self, log: FetchLog) -> Generator[FetchStep, None, None]:
        self._log = log
        self._known: dict[str, dict[str, StoredCopy]] = defaultdict(dict)
        for url, copy in log.earlier.items():
            self._known[host_key(url)][url] = copy
        with self._open:
            self._begin()
            yield from self._take_turns()
            # A host is judged once all have ended. What one that is given up has led to must then be asked for.
            while self._hand_over_stranded() or self._give_up_doubtful():
                yield from self._take_turns()
        for host in self._hosts.values():
            if host.crawl:
                host.crawl.conclude()
                log.absorb(host.log)
        log.report.notes += related_hosts(self.scope.root, self.scope.hosts, self._group.linked)
        log.report.notes[:] = dict.fromkeys(log.report.notes)
        log.trace_broken_links()

    def _begin(self) -> None:
        key, first = host_key(self.scope.root), self._first
        self._hosts[key] = host = _Host(self._log.of_host(Scope(self.scope.root), self._known[key]), None)
        if isinstance(first, Crawl):
            host.crawl = first
            first.begin(host.log, self._group)
            self._at_work[key] = self._open.enter_context(closing(first.explore()))
        else:
            self._give_up(key, first.reason if isinstance(first, FetchError) else str(first).removesuffix("."))

    def _take_turns(self) -> Generator[FetchStep, None, None]:
        while self._at_work or self._waiting:
            self._set_to_work()
            is_idle = True
            for key in list(self._at_work):
                if (step := self._advance(key)) is not WAITING:
                    is_idle = False
                    yield step
            if is_idle:
                time.sleep(_PAUSE)

    def _set_to_work(self) -> None:
        for key in [key for key in self._waiting if key not in self._at_work][: _AT_ONCE - len(self._at_work)]:
            del self._waiting[key]
            if (host := self._hosts[key]).crawl:
                urls, host.taken = list(host.linked)[host.taken :], len(host.linked)
                self._at_work[key] = self._open.enter_context(closing(host.crawl.extend(urls)))

    def _advance(self, key: str) -> FetchStep:
        host, step = self._hosts[key], None
        try:
            if (step := next(self._at_work[key], None)) is None:
                self._follow_stored(host.log.earlier[url] for url in sorted(host.log.held))
        except Respelled as respelled:
            self._hosts[key] = self._linked_host(respelled.origin, next(iter(host.linked)), may_respell=False)
            self._hosts[key].linked, self._waiting[key] = host.linked, None
        except (FetchError, WentDown) as error:
            if host.crawl is self._first and not host.log.earlier:
                raise
            self._give_up(key, error.reason)
        if step is None:
            del self._at_work[key]
        if step is None or step is WAITING:
            return WAITING
        host.done, host.total, hosts = step.done, step.total, self._hosts.values()
        return FetchStep(step.new, sum(each.done for each in hosts), sum(each.total for each in hosts))

    def _hand_over(self, url: str) -> bool:
        if not self.scope.own(url):
            return False
        key = host_key(url)
        if key not in self._hosts:
            if reason := self._objection(url):
                self._log.report.skip(reason)
                return True
            # The spelling of its stored pages, since which link comes first is a matter of timing.
            self._hosts[key] = self._linked_host(origin(next(iter(self._known[key]), url)), url, may_respell=True)
        if url not in self._hosts[key].linked:
            self._hosts[key].linked[url] = self._waiting[key] = None
        return True

    def _objection(self, url: str) -> str:
        """Why the crawl of a further host may not begin at `url`, if it may not."""
        if not self._log.admits(url):
            return EXCLUDED
        is_too_many = len(self._hosts) >= MAX_HOSTS and not self._known[host_key(url)]
        return f"on more than {MAX_HOSTS:,} hosts" if is_too_many else ""

    def _linked_host(self, site: str, first: str, *, may_respell: bool) -> _Host:
        fetcher = self._open.enter_context(self._fetcher.for_host(site, is_named=self.scope.names(site)))
        crawl = LinkedHost(fetcher, self._settings.without_credentials(), first, may_respell=may_respell)
        host = _Host(self._log.of_host(crawl.scope, self._known[host_key(site)]), crawl)
        crawl.begin(host.log, self._group)
        return host

    def _hand_over_stranded(self) -> bool:
        """Ask for the known pages that only a failed list on another host led to. Tells whether there are any."""
        hosts = self._hosts
        stranded = {
            page_key(url): url
            for key, known in self._known.items()
            for url in known
            if key not in hosts or (hosts[key].crawl and not hosts[key].log.has_met(url))
        }
        urls = [url for host in hosts.values() if stranded and host.crawl for url in host.crawl.keep_leads_to(stranded)]
        for url in urls:
            self._hand_over(url)
        return bool(urls)

    def _give_up_doubtful(self) -> bool:
        """Give up each host whose answers are not believed. Tells whether there are any."""
        doubts = {key: doubt for key, host in self._hosts.items() if (doubt := self._doubt(host))}
        for key, doubt in doubts.items():
            self._give_up(key, f"it {doubt}. If that is how it is now, run once with --force")
        return bool(doubts)

    def _doubt(self, host: _Host) -> str:
        """Why what a host has answered is not believed, if it is not."""
        log = host.log
        if not host.crawl or log.is_forced:
            return ""
        host.crawl.assess()
        if host.crawl is self._first and not log.earlier:
            self._log.doubt = log.doubt
            return ""
        # A file that is no longer linked says nothing of its host.
        before = [copy for url, copy in log.earlier.items() if is_html(copy.content_type) or log.has_met(url)]
        lost = mostly_lost(before, log.contents.copies.values(), (), is_part=len(before) < 2 or not _has_lost_home(log))
        was_cut_short = self._group.asked >= self._settings.max_pages
        return mostly_down(log, host.crawl.start) or log.doubt or ("" if was_cut_short else lost)

    def _give_up(self, key: str, reason: str) -> None:
        """Keep the host as it was, and with it the pages of other hosts that it leads to."""
        host, log = self._hosts[key], self._log
        host.crawl = None
        if known := host.log.earlier:
            log.spare_host(host.log)
            log.report.faults.append(f"{host.log.scope.origin} keeps its {len(known):,} pages as they were: {reason}.")
            self._follow_stored(known.values())
            targets = [target for url, target in log.before.redirects.items() if host.log.scope.own(url)]
            for url in chain(targets, *host.log.earlier_leads().values()):
                self._hand_over(url)
        else:
            log.report.failed[next(iter(host.linked), self.start)] = reason

    def _follow_stored(self, copies: Iterable[StoredCopy]) -> None:
        pages = (self._log.store.page(copy) for copy in copies)
        for block in {block.packed: block for page in pages for block in page.blocks}.values():
            for link in block.links:
                if link.url and (self._settings.ignore_nofollow or "nofollow" not in link.rel):
                    self._hand_over(link.url)


def _has_lost_home(log: FetchLog) -> bool:
    """Whether a host's home page has gone or has another title. Even a small host must then keep half its pages."""
    home = end_of(log.before.redirects, log.scope.root)
    old, new = log.earlier.get(home), log.contents.copies.get(home)
    return bool(old and not (new and log.store.page(new).title == log.store.page(old).title))
