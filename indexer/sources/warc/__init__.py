"""A site that was recorded in WARC or WACZ files."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path

from cala_core.errors import CalaError
from cala_core.urls import moved, origin, page_key, resolve
from indexer.extraction.file_types import is_html
from indexer.extraction.messages import Task
from indexer.sources.crawl.soft_404 import is_titled_missing
from indexer.sources.fetch_log import FetchLog, FetchStep
from indexer.sources.host_patterns import related_hosts
from indexer.sources.scope import EXCLUDED, OUTSIDE, Scope
from indexer.sources.warc.captures import Capture, last_captures, read_bodies
from indexer.sources.warc.home import likeliest_home, site_pages, top_page


class Warc:
    """The files of one site. They are read twice: to learn which captures count, and then for those captures' pages."""

    def __init__(self, paths: Sequence[Path], base_url: str | None = None, start: str | None = None) -> None:
        self._paths = paths
        self._captures = last_captures(paths)
        pages = site_pages(self._captures)
        if not (pages or start):
            faults = (f" ({capture.url}: {capture.fault})" for capture in self._captures if capture.fault)
            raise CalaError(f"{paths[0]} holds no HTML pages{next(faults, '')}.")
        top = self._find(start, pages) if start else top_page(pages, self._captures)
        self._recorded = Scope(f"{origin(top or pages[0])}/")
        self.scope = Scope.at(base_url) if base_url else self._recorded
        self.move = (self._recorded.root, self.scope.root) if base_url else None
        self.start = moved(top or pages[0], self.move)
        self._candidates = [] if top else [moved(url, self.move) for url in pages]  # for `start`, to judge by links

    def fetch(self, log: FetchLog) -> Generator[FetchStep, None, None]:
        by_body: dict[int, list[Capture]] = defaultdict(list)
        for capture in self._captures:
            if self._enter(log, capture) and capture.body is not None:
                by_body[capture.body].append(capture)
        total = sum(map(len, by_body.values()))
        for done, (url, extraction) in enumerate(log.pool.map(self._work(log, by_body)), start=1):
            log.take(url, extraction)
            yield log.step(done, total)
        copies = log.contents.copies
        candidates = (log.store.page(copies[url]) for url in self._candidates if url in copies)
        self.start = likeliest_home(candidates) or self.start
        recorded = Counter(origin(capture.url) for capture in self._captures if capture.body is not None)
        log.report.notes += related_hosts(self.scope.root, self.scope.hosts, recorded) if not self.move else []
        log.trace_broken_links()
        # A recorder also asks for what no page links to, such as robots.txt.
        log.report.broken = {url: pages for url, pages in log.report.broken.items() if pages}

    def _find(self, start: str, pages: list[str]) -> str:
        """A path is looked for on the site's host first."""
        host = origin(pages[0]) if pages else ""
        for capture in sorted(self._captures, key=lambda capture: origin(capture.url) != host):
            is_page = capture.location or (capture.body is not None and is_html(capture.content_type))
            if is_page and page_key(resolve(f"{origin(capture.url)}/", start) or "") == page_key(capture.url):
                return capture.url
        raise CalaError(f"{self._paths[0]} holds no page {start}.")

    def _enter(self, log: FetchLog, capture: Capture) -> bool:
        """Enter what a capture tells into the fetch log, and return whether it has a page that is yet to be read."""
        url = moved(capture.url, self.move)
        if not (self._recorded.own(capture.url) or self.scope.is_further(url)):
            log.report.skip(OUTSIDE)
        elif not (log.admits(url) or url == self.start):
            log.report.skip(EXCLUDED)
        elif capture.fault:
            log.fail(url, capture.fault)
        elif capture.location == capture.url:
            log.fail(url, "redirect loop")
        elif capture.location:
            log.redirect(url, moved(capture.location, self.move))
        elif capture.status == 304 and (known := log.known(url)):
            log.keep(known)
        elif capture.body is None and log.is_failure(url, capture.status):
            log.fail(url, f"status {capture.status}")
        elif capture.body is None:
            log.lose_to(url, capture.status)
        elif is_titled_missing(url, capture.title) and url != self.start:
            log.lose_to(url, 404)
        else:
            if capture.alias:
                log.redirect(moved(capture.alias, self.move), url)
            return True
        return False

    def _work(self, log: FetchLog, by_body: Mapping[int, list[Capture]]) -> Iterator[tuple[str, Task, int]]:
        for number, body in read_bodies(self._paths, by_body):
            for capture in by_body[number]:
                url = moved(capture.url, self.move)
                task = log.task(capture.url, capture.content_type, log.known(url), body, capture.directives)
                yield url, task, len(body)
