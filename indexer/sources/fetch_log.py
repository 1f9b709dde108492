"""What each URL has answered so far, set against what the workspace holds from before."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from copy import copy as shallow_copy
from typing import NamedTuple

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cala_core.extract.directives import Directives
from cala_core.extract.selectors import ContentSelectors
from cala_core.model.page import Page
from indexer.digests import digest, extractor_version
from indexer.extraction.messages import Extraction, Task
from indexer.extraction.pool import ExtractionPool
from indexer.report import IndexReport
from indexer.sources.limits import MAX_REDIRECTS
from indexer.sources.scope import NOT_A_PAGE, Scope
from indexer.workspace.records import Contents, StoredCopy
from indexer.workspace.store import SiteStore

_SOURCES_LISTED = 10  # for each broken link
_NONE = Directives()
MISSING = (404, 410)
CLOSED = (401, 403, 451)
NOT_FOUND = "not found"
# The failures that a visitor meets as well. A timeout, a 429 or a limit on size may be the crawler's alone.
_FAILS_VISITORS = re.compile(r"status 5\d\d|redirect loop|more than \d+ redirects")


def refusal(status: int) -> str:
    """The reason to give for an answer that is neither a page nor "not found"."""
    return NOT_A_PAGE if status == 200 else f"status {status}"


def end_of(redirects: Mapping[str, str], url: str) -> str:
    for _ in range(MAX_REDIRECTS):
        url = redirects.get(url, url)
    return url


def sitemap_source(site: str, scope: Scope) -> str:
    """The name of a host's sitemaps among the sources of `Contents.leads`."""
    host = scope.key.partition("/")[0]
    return "sitemaps" if site.startswith(f"{host}/") else f"sitemaps of {host}/"


class FetchMode(Struct, frozen=True):
    """A stored copy stands in for its page only if it was fetched in the same way."""

    is_crawl: bool
    renders: bool
    private: bool
    move: tuple[str, str] | None


class FetchStep(NamedTuple):
    new: list[tuple[StoredCopy, Extraction]]  # to be kept
    done: int
    total: int  # as far as is known


class FetchLog:
    def __init__(
        self,
        store: SiteStore,
        scope: Scope,
        pool: ExtractionPool,
        report: IndexReport,
        *,
        mode: FetchMode,
        selectors: ContentSelectors,
        force: bool,
        admits: Callable[[str], bool],
    ) -> None:
        self.store = store
        self.scope = scope
        self.pool = pool
        self.report = report
        self.admits = admits  # whether the owner's patterns and classes let a URL in
        self.before = store.contents()
        self.earlier = {url: copy for url, copy in store.live.items() if scope.own(url) and admits(url)}
        self.lastmods: dict[str, float] = {}  # that sitemaps gave for the URLs that have answered, on any host
        self.is_forced = force  # whether every answer is believed
        self._mode, self._mode_digest = mode, digest(msgpack.encode(mode))
        self._selectors, self._extractor = selectors, extractor_version(selectors)
        self._begin()

    def _begin(self) -> None:
        self.contents = Contents()
        self.gone: dict[str, str] = {}  # URLs that hold no page, each with the reason that it was skipped for, if any
        self.refusals: set[str] = set()  # those of them that answered something else than "not found"
        self.soft_404s: dict[str, StoredCopy] = {}  # the pages that say "not found" with status 200
        self.held: set[str] = set()  # known pages whose answer was not believed
        self.is_complete = True  # whether a page that was not met can be taken for gone
        self.doubt = ""  # why this may be an outage rather than the site's new state
        self._new: list[tuple[StoredCopy, Extraction]] = []

    def of_host(self, scope: Scope, earlier: dict[str, StoredCopy]) -> "FetchLog":
        """An empty log for one of the site's hosts. Nothing in it counts until it is absorbed."""
        part = shallow_copy(self)
        part.scope, part.earlier, part.report = scope, earlier, IndexReport(source=self.report.source)
        part._begin()
        return part

    def absorb(self, part: "FetchLog") -> None:
        self.contents.copies |= part.contents.copies
        self.contents.redirects |= part.contents.redirects
        self.contents.leads |= part.contents.leads
        self.gone |= part.gone
        self.held |= part.held
        self.is_complete &= part.is_complete
        self.report.add(part.report)

    def spare_host(self, part: "FetchLog") -> None:
        """Keep all that is stored of the host of `part`, whatever it has answered."""
        before, now, own = self.before, self.contents, part.scope.own
        for url in part.earlier:
            self.spare(url)
        now.redirects |= {url: target for url, target in before.redirects.items() if own(url)}
        now.leads |= part.earlier_leads()

    def earlier_leads(self) -> dict[str, list[str]]:
        """Those of this host's sitemaps and lists."""
        leads = self.before.leads.items()
        return {source: urls for source, urls in leads if source == self.sitemap_source or self.scope.own(source)}

    @property
    def sitemap_source(self) -> str:
        return sitemap_source(self.store.key, self.scope)

    def is_on_another_host(self, url: str) -> bool:
        """Whether it is a known page of the site, but not of this host."""
        return url in self.store.live and not self.scope.on_host(url)

    def known(self, url: str) -> StoredCopy | None:
        """The newest stored copy, if its page need not be fetched again while it is unchanged."""
        copy = self.store.staged.get(url) or self.store.live.get(url)
        return copy if copy and copy.mode == self._mode_digest else None

    def task(
        self, url: str, content_type: str, known: StoredCopy | None, body: bytes = b"", directives: Directives = _NONE
    ) -> Task:
        """`url` is as it was fetched. The body is not parsed if it is still that of the `known` copy."""
        checksum = known.checksum if known else b""
        return Task(url, content_type, self._selectors, body, b"", directives, self._mode.move, checksum)

    def take(self, url: str, extraction: Extraction, etag: str = "", modified: str = "") -> StoredCopy | None:
        """Add what a worker made of `url`. Returns the copy that now stands for it, if any."""
        if extraction.refusal:
            return self.fail(url, extraction.refusal)
        if extraction.page:
            self.contents.copies[url] = copy = StoredCopy(
                url=url,
                etag=etag,
                modified=modified,
                checksum=extraction.checksum,
                extractor=self._extractor,
                digest=extraction.digest,
                private=self._mode.private,
                fetched=time.time(),
                needs_script=extraction.needs_script,
                directives=extraction.directives,
                content_type=extraction.content_type,
                move=self._mode.move,
                mode=self._mode_digest,
            )
            self._new.append((copy, extraction))
            self.report.extracted += 1
            return copy
        known = self.known(url)
        assert known  # only its checksum makes a worker return no page
        return self.keep(replace(known, etag=etag, modified=modified))

    def keep(self, copy: StoredCopy) -> StoredCopy:
        """Add a stored page that has not changed."""
        self.report.unchanged += 1
        self.contents.copies[copy.url] = copy
        return copy

    def fail(self, url: str, reason: str) -> StoredCopy | None:
        """Report a page that could not be had, and add its last good copy if there is one."""
        self.report.failed[url] = reason
        if copy := self.store.live.get(url):
            self.report.kept += 1
            self.contents.copies[url] = copy
        return copy

    def lose(self, url: str, reason: str, *, broken: bool = False) -> None:
        """Note that `url` holds no page."""
        self.contents.copies.pop(url, None)
        self.gone[url] = reason
        if broken:
            self.report.broken[url] = []

    def is_failure(self, url: str, status: int) -> bool:
        """Whether an answer without a page tells of the server's trouble, and not of what is at `url`."""
        is_clear = status in (200, *MISSING, *CLOSED)
        return status >= 500 or status in (408, 429) or (url in self.store.live and not is_clear)

    def lose_to(self, url: str, status: int) -> None:
        """`lose`, with the status as the reason."""
        if status in MISSING:
            self.lose(url, NOT_FOUND, broken=True)
        else:
            self.lose(url, refusal(status))
            self.refusals.add(url)

    def redirect(self, url: str, target: str) -> None:
        self.gone[url] = ""
        self.contents.redirects[url] = target

    def hold(self, url: str, reason: str) -> None:
        """Take back what a known page has answered, and count it as failed."""
        for answers in (self.gone, self.contents.redirects, self.contents.leads, self.report.broken):
            answers.pop(url, None)
        self.report.kept -= url in self.held
        self.held.add(url)
        self.fail(url, reason)

    def spare(self, url: str) -> None:
        """Add the stored copy of a page that could not be asked for."""
        self.report.kept += 1
        self.contents.copies[url] = self.store.live[url]

    def has_met(self, url: str) -> bool:
        return url in self.contents.copies or url in self.gone

    def gave_no_page(self, url: str) -> bool:
        """Whether it was asked for, and failed, redirected or had none."""
        return bool(self.gone.get(url)) or url in self.contents.redirects or url in self.report.failed

    def was_private(self, url: str) -> bool:
        """Whether the stored copy was fetched with credentials, and this run has none."""
        return self.earlier[url].private and not self._mode.private

    def pages(self) -> Iterator[Page]:
        return map(self.store.page, self.contents.copies.values())

    def step(self, done: int, total: int) -> FetchStep:
        new, self._new = self._new, []
        return FetchStep(new, done, total)

    def close(self) -> None:
        """Count what was skipped, and keep what this run had no word on: the rest of the site, or of a short crawl."""
        before, now = self.before, self.contents
        for reason in filter(None, self.gone.values()):
            self.report.skip(reason)
        now.dead_ends = {url: reason for url, reason in self.gone.items() if reason == NOT_FOUND}
        now.dead_ends |= {url: reason for url, reason in self.report.failed.items() if _FAILS_VISITORS.match(reason)}

        def stays(url: str) -> bool:
            return not self.has_met(url) and not (self.is_complete and self.scope.own(url))

        if self.is_complete and self.scope.key == self.store.key:
            return
        now.leads = before.leads | now.leads
        now.redirects |= {url: target for url, target in before.redirects.items() if stays(url)}
        now.dead_ends = {url: reason for url, reason in before.dead_ends.items() if stays(url)} | now.dead_ends
        now.hidden |= set(filter(stays, before.hidden))
        now.copies |= {url: copy for url, copy in before.copies.items() if stays(url)}

    def trace_broken_links(self) -> None:
        """Find the pages that link to each broken URL, directly or through a redirect."""
        broken = self.report.broken
        if not broken:
            return
        ends = {url: url for url in broken} | {url: to for url, to in self.contents.redirects.items() if to in broken}
        leads_to: dict[bytes, list[str]] = {}
        for page in self.pages():
            for block in page.blocks:
                if block.packed not in leads_to:
                    leads_to[block.packed] = [ends[link.url] for link in block.links if link.url in ends]
                for url in leads_to[block.packed]:
                    if len(broken[url]) < _SOURCES_LISTED and page.url not in broken[url]:
                        broken[url].append(page.url)
