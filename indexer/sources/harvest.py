"""What a source has brought in so far, set against what the workspace holds from before."""

import time
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from cala_core.page import Page
from indexer.report import Progress, Report
from indexer.sources.readers import Readers
from indexer.sources.reading import Reading, Task
from indexer.sources.scope import NOT_A_PAGE, Scope
from indexer.workspace.records import Contents, Copy
from indexer.workspace.store import SiteStore

_SOURCES_LISTED = 10  # for each broken link
_UNDER_WAY = 20  # pages extracted, by when the readers have enough to go on with
MISSING = (404, 410)
CLOSED = (401, 403, 451)


def refusal(status: int) -> str:
    """Why an answer holds no page, although it does not say that there is none."""
    return NOT_A_PAGE if status == 200 else f"status {status}"


class Harvest:
    def __init__(
        self,
        store: SiteStore,
        scope: Scope,
        readers: Readers,
        report: Report,
        *,
        recipe: bytes,
        private: bool,
        force: bool,
        admits: Callable[[str], bool],
        when_under_way: Callable[[], None],
        progress: Progress | None,
    ) -> None:
        self.store = store
        self.scope = scope
        self.readers = readers
        self.report = report
        self.admits = admits  # whether the owner's patterns and classes let a URL in
        self.before = store.contents()
        self.earlier = {url: copy for url, copy in store.live.items() if scope.own(url) and admits(url)}
        self.contents = Contents()
        self.gone: dict[str, str] = {}  # URLs that hold no page, each with the reason that it was skipped for, if any
        self.refusals: set[str] = set()  # those of them that did not say that there is none
        self.soft_404s: dict[str, Copy] = {}  # what those that say so in a page have answered
        self.held: set[str] = set()  # known pages whose answer was not believed
        self.is_forced = force  # whether every answer is believed
        self.is_complete = True  # whether a page that was not met can be taken for gone
        self.doubt = ""  # why this may be an outage rather than the site's new state
        self._recipe = recipe
        self._private = private
        self._when_under_way = when_under_way
        self._progress = progress

    def known(self, url: str) -> Copy | None:
        """The newest stored copy, if it was extracted as it would be now."""
        copy = self.store.staged.get(url) or self.store.live.get(url)
        return copy if copy and copy.recipe == self._recipe and copy.private == self._private else None

    def task(self, url: str, task: Task) -> Task:
        """Spare `task` the parsing if its body is that of the page stored under `url`."""
        known = self.known(url)
        return replace(task, checksum=known.checksum) if known else task

    def take(self, url: str, reading: Reading, etag: str = "", modified: str = "") -> Copy | None:
        """Add what a reader made of `url`. Returns the copy that now stands for it, if any."""
        if reading.refusal:
            return self.fail(url, reading.refusal)
        if reading.page:
            copy = Copy(
                url=url,
                etag=etag,
                modified=modified,
                checksum=reading.checksum,
                recipe=self._recipe,
                digest=reading.digest,
                private=self._private,
                fetched=time.time(),
                needs_script=reading.needs_script,
                directives=reading.directives,
            )
            self.store.stage(copy, reading.page, reading.shared)
            self.report.extracted += 1
            if self.report.extracted == _UNDER_WAY:
                self._when_under_way()
            self.contents.copies[url] = copy
            return copy
        known = self.known(url)
        assert known  # only its checksum makes a reader return no page
        return self.keep(replace(known, etag=etag, modified=modified))

    def keep(self, copy: Copy) -> Copy:
        """Add a stored page that has not changed."""
        self.report.unchanged += 1
        self.contents.copies[copy.url] = copy
        return copy

    def fail(self, url: str, reason: str) -> Copy | None:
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
        """`lose`, for the reason that an answer without a page gives."""
        if status in MISSING:
            self.lose(url, "not found", broken=True)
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

    def is_failing(self, url: str) -> bool:
        return url in self.refusals or url in self.report.failed

    def was_private(self, url: str) -> bool:
        """Whether the stored copy was fetched with credentials, and this run has none."""
        return self.earlier[url].private and not self._private

    def pages(self) -> Iterator[Page]:
        return map(self.store.page, self.contents.copies.values())

    def tick(self, done: int, total: int) -> None:
        self.store.save_if_due()
        if self._progress:
            self._progress("Reading", self.store.key, done, total)

    def close(self) -> None:
        """Count what was skipped, and keep what this run had no word on: the rest of the site, or of a short crawl."""
        before, now = self.before, self.contents
        for reason in filter(None, self.gone.values()):
            self.report.skip(reason)

        def stays(url: str) -> bool:
            return not self.has_met(url) and not (self.is_complete and self.scope.own(url))

        if self.is_complete and self.scope.key == self.store.key:
            return
        now.leads = before.leads | now.leads
        now.redirects |= {url: target for url, target in before.redirects.items() if stays(url)}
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
