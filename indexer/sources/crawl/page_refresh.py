"""Single pages of a site that is already indexed."""

import html
import re
from collections.abc import Generator, Mapping, Sequence
from itertools import chain

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.model.tree import Node
from cala_core.site.notices import plain_title
from cala_core.urls import moved, page_key, resolve
from indexer.extraction.file_types import is_page
from indexer.sources.crawl.crawler import HostCrawl, Visit
from indexer.sources.crawl.group import CrawlGroup
from indexer.sources.crawl.landing import Landing
from indexer.sources.fetch_log import FetchLog, FetchStep
from indexer.sources.http.fetcher import Fetcher, Response
from indexer.sources.limits import MAX_REDIRECTS
from indexer.sources.scope import Scope
from indexer.sources.settings import CrawlSettings
from indexer.workspace.records import StoredCopy

_MOST_DUPLICATES = 20  # of a page, to be fetched with it
_LINK = re.compile(rb"""<a\s[^<>]*?\bhref\s*=\s*["']?([^"'\s<>#?]*)""", re.IGNORECASE)


def addresses_to_fetch(page: Node) -> list[str]:
    return [page.key, *page.aliases] if len(page.aliases) <= _MOST_DUPLICATES else [page.key]


def land_on_page(fetcher: Fetcher) -> Landing:
    """Follow the URL only to other spellings of itself."""
    url, redirects = fetcher.url, {}
    response = fetcher.request(url, wanted=is_page)
    for _ in range(MAX_REDIRECTS):
        if not (target := response.location) or page_key(target) != page_key(url):
            break
        redirects[url], url = target, target
        response = fetcher.request(url, wanted=is_page)
    return Landing(Scope(url), response, {}, redirects)


def links_into_its_folder(response: Response) -> bool:
    """Roughly: enough to tell the post `/news/flood/` from the start of a part, before any page is parsed."""
    folder = Scope(response.url)
    urls = (
        resolve(response.url, html.unescape(href.decode(errors="replace"))) for href in _LINK.findall(response.body)
    )
    return any(url and folder.own(url) and page_key(url) != page_key(response.url) for url in urls)


class Wanted(Struct, frozen=True):
    """Pages of one host: by their public URLs, or with a `landing` as they are fetched."""

    urls: Sequence[str]
    all_or_none: bool = True  # whether one that fails stops the others
    lastmods: Mapping[str, float] = {}  # of those that a sitemap has named
    landing: Landing | None = None  # if the first has been asked for already


class PageRefresh(HostCrawl):
    """Follows redirects within the scope, and no link."""

    def __init__(
        self, fetcher: Fetcher, settings: CrawlSettings, fetched: Scope, base_url: str | None, home: str, wanted: Wanted
    ) -> None:
        super().__init__(fetcher, settings, fetched, base_url)
        self._home = home if self.scope.own(home) else self.scope.root
        self._wanted, self._lastmods = wanted, wanted.lastmods
        self.urls = [self._public(url) if wanted.landing else url for url in wanted.urls]
        self._duplicates: list[str] = []
        self._parents: dict[str, list[str]] = {}  # the addresses of each known page's parent
        self._leaves: set[str] = set()  # the addresses of known pages that list no others
        self._answers = {self.urls[0]: wanted.landing.response} if wanted.landing else {}

    def add_known(self, page: Node, parent: Node | None) -> None:
        """One of the pages, as the tree has it. Its old text must not live on at another address, or as a teaser."""
        self._duplicates += addresses_to_fetch(page)
        if not (page.children or page.continues):
            self._leaves.update(addresses_to_fetch(page))
        if parent and parent.key != self._home:  # whose stored copy is what tells an outage
            self._parents[page.key] = addresses_to_fetch(parent)

    @property
    def concerned(self) -> list[str]:
        """The URLs whose stored copies it is likely to need."""
        targets = (response.location for response in self._answers.values())
        return [
            *self.urls,
            *self._duplicates,
            *chain(*self._parents.values()),
            *map(self._public, filter(None, targets)),
            *self._redirects(),
            self._home,
        ]

    def fetch(self, log: FetchLog) -> Generator[FetchStep, None, None]:
        self.begin(log, CrawlGroup())
        log.is_complete, required = False, self.urls if self._wanted.all_or_none else ()
        self._resumed.clear()
        if excluded := next((url for url in required if not log.admits(url)), None):
            raise CalaError(f"{excluded} is excluded from its site; `cala remove` takes it out of the index.")
        for url, target in self._redirects().items():
            log.redirect(url, target)
        for url in self._answers:
            self._frontier.begin(url)
        self._frontier.add([*self.urls, *filter(log.earlier.__contains__, self._duplicates)])
        with self._working() as threads:
            yield from self._crawl(threads)
            outdated = (url for page, urls in self._parents.items() if self._has_lost_its_title(page) for url in urls)
            self._frontier.add(filter(log.earlier.__contains__, outdated))
            yield from self._crawl(threads)
            self._check_for_soft_404s()
            self._review.examine()
            for url in self._leaves:  # with the rest of the site unmet, its menu alone has made it look like a list
                log.contents.leads.pop(url, None)
            for url in required:
                self._require_an_answer(url)
            if self._review.has_losses and any(url in log.earlier and log.was_private(url) for url in self.urls):
                log.doubt = "was indexed with credentials, and without them it shows something else"
            self.assess()
            self._check_start_page()
            self._check_for_a_notice_everywhere()
        self.conclude()

    @property
    def _health_url(self) -> str:
        return moved(self._home, self._back)

    def _redirects(self) -> dict[str, str]:
        hops = self._wanted.landing.redirects.items() if self._wanted.landing else ()
        return {self._public(url): self._public(target) for url, target in hops if self._public(url) != self.urls[0]}

    def _visit(self, url: str) -> Visit:
        response, known = self._answers.get(url), self._log.known(url)
        is_usable = response and response.status != 304  # it may vouch for another site's copy
        return self._fetch(url, known, response if is_usable else None)

    def _has_lost_its_title(self, url: str) -> bool:
        """Whether a known page has gone, has turned noindex or has another title."""
        log, read = self._log, self._log.store.page
        if not ((old := log.earlier.get(url)) and (new := log.contents.copies.get(url))):
            return url in log.gone
        return (read(old).title, read(old).noindex) != (read(new).title, read(new).noindex)

    def _check_for_a_notice_everywhere(self) -> None:
        """The review sets known pages against the home page. That misses a notice at a new URL, or at home itself."""
        log, read = self._log, self._log.store.page
        is_new_url_empty = any(log.gave_no_page(url) for url in self.urls if url not in log.earlier)
        witness = self._home if is_new_url_empty and not self._review.has_losses else ""  # else it was asked already
        if self._has_lost_its_title(self._home):
            witness = next(self._review.behind([self._home]), "")
        if log.doubt or witness not in log.earlier:
            return
        titles = {plain_title(read(copy)) for copy in (*log.contents.copies.values(), *log.soft_404s.values())}
        titles.discard(plain_title(read(log.earlier[witness])))
        shown = answer.page() if (answer := self._look(witness)) and answer.page else None
        if (shown and plain_title(shown) in titles) or (not shown and witness == self._home):
            log.doubt = f"no longer shows {witness} either, as during an outage"

    def _require_an_answer(self, url: str) -> None:
        log = self._log
        if reason := log.report.failed.get(url):
            raise CalaError(f"Cannot refresh {url} ({reason}); the index was left as it was.")
        if not any(
            url in known for known in (log.contents.copies, log.contents.redirects, log.earlier, log.before.redirects)
        ):
            reason = log.gone.get(url) or ", ".join(log.report.skipped)
            raise CalaError(f"{url} is not in the index, and cannot be added ({reason}).")

    def _follow(self, copy: StoredCopy) -> None:
        if target := self._log.store.page(copy).refresh:
            self._frontier.add([target])

    def _check_for_soft_404s(self) -> None:
        """That costs a request, so a page that has kept its title is not checked."""
        log, read = self._log, self._log.store.page
        for url, copy in list(log.contents.copies.items()):
            old, home = log.earlier.get(url), log.store.live.get(self._home)
            if home and (not old or read(old).title != read(copy).title):
                self._soft_404 = self._soft_404 or self._probe_beside(read(home))
                self._loses_as_missing(copy, read(copy))
