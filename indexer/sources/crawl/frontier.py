"""The URLs that a crawl has yet to fetch, breadth first, and why it leaves the others."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from msgspec import Struct

from cala_core.model.page import Page
from cala_core.urls import origin
from indexer.report import IndexReport
from indexer.sources.crawl.group import CrawlGroup
from indexer.sources.crawl.traps import Traps, turns_page
from indexer.sources.limits import MAX_URL_LENGTH
from indexer.sources.scope import NOT_A_PAGE, OUTSIDE, Scope

_BARREN_STEPS = 10
# Not .txt, .js or .py: documentation has pages named after such files.
_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|css|woff2?|ttf|eot|mp[34]|m4[av]|og[gv]|wav|webm|avi|mov"
    r"|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|jar|whl|deb|rpm|dmg|exe|msi|iso|apk|epub|doc|xls|ppt)$",
    re.IGNORECASE,
)


class _Suspicion(Struct, gc=False):
    """Of a URL that only barren pages link to."""

    steps: int  # how many of them in a row led there
    referrer: str  # the last


class Frontier:
    def __init__(
        self,
        scope: Scope,
        objection: Callable[[str], str | None],
        traps: Traps,
        report: IndexReport,
        group: CrawlGroup,
        *,
        obey_nofollow: bool,
    ) -> None:
        """`objection` gives the reason, if there is one, not to fetch a URL that is in scope."""
        self._scope = scope
        self._objection = objection
        self._report = report
        self._group = group
        self._obey_nofollow = obey_nofollow
        self._traps = traps
        self._queue: deque[str] = deque()
        self._seen: set[str] = set()
        self._followed: set[bytes] = set()  # blocks, so that a menu is walked once
        self._origins: dict[bytes, set[str]] = {}  # the other ones that each block links to
        self._suspects: dict[str, _Suspicion] = {}
        self._asked: dict[str, _Suspicion] = {}  # suspects that have been handed out
        self._cut: set[str] = set()
        self._nofollow: set[str] = set()

    def __len__(self) -> int:
        return len(self._queue)

    def begin(self, start: str) -> None:
        self._seen.add(start)
        self._queue.append(start)

    def add(self, urls: Iterable[str]) -> None:
        """Add URLs from a source that is not under suspicion."""
        for url in self._new(urls):
            self._enqueue(url, None)

    def follow(self, page: Page) -> None:
        blocks = [block for block in page.blocks if block.packed not in self._followed]
        urls = [url for url in (page.refresh, page.canonical) if url]
        named = (*page.translations, *(url for _, url in page.relations))
        for block in blocks:
            for link in block.links:
                if self._obey_nofollow and (page.nofollow or "nofollow" in link.rel):
                    self._nofollow.add(link.url)
                elif link.url:
                    urls.append(link.url)
                    if not link.url.startswith(self._scope.root):
                        self._origins.setdefault(block.packed, set()).add(origin(link.url))
        self._group.linked.update({site for block in page.blocks for site in self._origins.get(block.packed, ())})
        if self._obey_nofollow and page.nofollow:
            self._nofollow.update(named)
        else:
            urls += named
        new = self._new(urls)
        suspicion = self._asked.pop(page.url, None)
        barren = bool(new or suspicion) and self._traps.is_barren(page)
        if suspicion and not barren:
            self._traps.vindicate(suspicion.referrer)
        steps = suspicion.steps if suspicion else 0
        for url in new:
            # A pager may repeat what other lists have shown and still lead somewhere. What fans out gets no such grace.
            step = 1 if len(new) == 1 or (barren and turns_page(page.url, url)) else _BARREN_STEPS
            self._enqueue(url, _Suspicion(steps + step, page.url) if barren else None)
        if not (barren or (page.nofollow and self._obey_nofollow)):
            self._followed.update(block.packed for block in blocks)

    def pop(self, *, suspects: bool = True) -> str | None:
        """The next URL, if any. Without `suspects`, None while the next is one that only barren pages link to."""
        while self._queue and (suspects or self._queue[0] not in self._suspects):
            url = self._queue.popleft()
            if suspicion := self._suspects.get(url):
                if suspicion.steps >= _BARREN_STEPS and self._traps.is_exhausted(url):
                    self._cut.add(url)
                    continue
                self._asked[url] = self._suspects.pop(url)
            return url
        return None

    def close(self) -> None:
        """Count what was left for good, now that no other link can lead to it."""
        by_pattern = defaultdict(list)
        for url in sorted(self._cut):
            self._report.skip("in a trap")
            by_pattern[self._traps.pattern_of(url)].append(url)
        for pattern, urls in by_pattern.items():
            self._report.notes.append(
                f"Links to {pattern} were left as a trap, since such pages had stopped saying anything new "
                f"({len(urls):,} left, such as {urls[0]}). If they are real pages, list them in a sitemap."
            )
        for url in self._nofollow - self._seen - {""}:
            self._report.skip("nofollow" if self._scope.own(url) else OUTSIDE)

    def _new(self, urls: Iterable[str]) -> list[str]:
        """Those of `urls` that may be fetched and are unseen, or suspect, in the scope's own spelling."""
        new = []
        for given in urls:
            if given in self._seen and given not in self._suspects:
                continue
            url = self._scope.own(given)
            if url is None:
                self._seen.add(given)
                if not (self._group.hand_over and self._group.hand_over(given)):
                    self._report.skip(OUTSIDE)
            elif url in self._suspects:
                new.append(url)
            elif url not in self._seen:
                self._seen.add(url)
                if reason := self._reason_to_skip(url):
                    self._report.skip(reason)
                else:
                    new.append(url)
        return list(dict.fromkeys(new))

    def _reason_to_skip(self, url: str) -> str | None:
        if len(url) > MAX_URL_LENGTH:
            return f"URL longer than {MAX_URL_LENGTH} characters"
        if _ASSET.search(url.partition("?")[0]):
            return NOT_A_PAGE
        return self._objection(url)

    def _enqueue(self, url: str, suspicion: _Suspicion | None) -> None:
        if url not in self._suspects or (url in self._cut and not suspicion):
            self._queue.append(url)
        if suspicion:
            self._suspects.setdefault(url, suspicion)
        else:
            self._suspects.pop(url, None)
            self._cut.discard(url)
