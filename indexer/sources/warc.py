"""WARC files, plain or compressed."""

import gzip
import lzma
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from cala_core.directives import Directives, read_headers
from cala_core.errors import CalaError
from cala_core.urls import normalize, origin, page_key, resolve, tagged
from indexer.sources.harvest import Harvest
from indexer.sources.limits import MAX_BYTES, TOO_LARGE
from indexer.sources.reading import Task, content_type_of, is_html, is_page
from indexer.sources.scope import EXCLUDED, OUTSIDE, Scope, moved

_END_OF_RECORD = b"\r\n\r\n"


class _Capture(Struct, gc=False):
    url: str
    status: int
    content_type: str = ""
    body: bytes = b""
    location: str | None = None
    directives: Directives = Directives()
    alias: str | None = None  # the URL as it was fetched, if that had campaign tags


class Warc:
    """The files of one site. Of several captures of a URL, the last counts."""

    def __init__(self, paths: Sequence[Path], base_url: str | None = None, start: str | None = None) -> None:
        self._paths = paths
        first = self._find_start(start)
        self._recorded = Scope(f"{origin(first)}/")
        self.scope = Scope.at(base_url) if base_url else self._recorded
        self.move = (self._recorded.root, self.scope.root) if base_url else None
        self.start = moved(first, self.move)

    def gather(self, harvest: Harvest) -> None:
        misses: dict[str, int] = {}
        for done, (url, reading) in enumerate(harvest.readers.read_all(self._work(harvest, misses)), start=1):
            harvest.take(url, reading)
            harvest.tick(done, 0)
        for url in harvest.contents.copies:  # a page outweighs a redirect or an error captured under its URL
            harvest.contents.redirects.pop(url, None)
            misses.pop(url, None)
        for url, status in misses.items():
            if harvest.is_failure(url, status):
                harvest.fail(url, f"status {status}")
            else:
                harvest.lose_to(url, status)
        harvest.trace_broken_links()
        # A recorder also asks for what no page links to, such as robots.txt.
        harvest.report.broken = {url: pages for url, pages in harvest.report.broken.items() if pages}

    def _find_start(self, start: str | None) -> str:
        for capture in self._captures():
            is_home = capture.status == 200 and capture.content_type and is_html(capture.content_type)
            if start is None and is_home:
                return capture.url
            if start and (is_home or capture.location):
                named = resolve(f"{origin(capture.url)}/", start) or ""
                if page_key(named) == page_key(capture.url):
                    return capture.url
        raise CalaError(f"{self._paths[0]} holds no {f'page {start}' if start else 'HTML pages'}.")

    def _work(self, harvest: Harvest, misses: dict[str, int]) -> Iterator[tuple[str, Task, int]]:
        """The pages to read. The status of each capture that holds none goes into `misses`."""
        for capture in self._captures():
            url = moved(capture.url, self.move)
            if not self._recorded.own(capture.url):
                harvest.report.skip(OUTSIDE)
            elif not (harvest.admits(url) or url == self.start):
                harvest.report.skip(EXCLUDED)
            elif capture.location:
                harvest.redirect(url, moved(capture.location, self.move))
            elif capture.status != 200 or not is_page(capture.content_type):
                misses[url] = capture.status
            elif len(capture.body) > MAX_BYTES:
                harvest.fail(url, TOO_LARGE)
            else:
                if capture.alias:
                    harvest.redirect(moved(capture.alias, self.move), url)
                task = Task(capture.url, capture.content_type, capture.body, directives=capture.directives)
                yield url, harvest.task(url, task), len(capture.body)

    def _captures(self) -> Iterator[_Capture]:
        return (capture for path in self._paths for capture in _read(path))


def _read(path: Path) -> Iterator[_Capture]:
    with path.open("rb") as file:
        magic = file.peek(6)[:6]
        opener: Any = gzip.open if magic[:2] == b"\x1f\x8b" else lzma.open if magic == b"\xfd7zXZ\0" else None
        stream = _Watched(opener(file) if opener else file)
        whole = 0
        try:
            records = WARCIterator(stream)
            for record in records:
                capture = _capture(record)
                while record.raw_stream.read(2**20):
                    pass
                if not record.length and record.rec_headers.get_header("Content-Length") != "0":
                    raise _Truncated
                if record.raw_stream.limit:
                    raise _Truncated
                whole += 1
                if capture:
                    yield capture
            if records.offset < stream.size or (whole and not stream.tail.endswith(_END_OF_RECORD)):
                raise _Truncated
        except (_Truncated, ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError) as error:
            if not stream.head.startswith(b"WARC/") and (stream.head or not opener):
                raise CalaError(f"{path} is not a WARC file, nor is it a folder or a URL.") from error
            raise CalaError(f"{path} is truncated or damaged after {whole} records, so it was not indexed.") from error


def _capture(record: Any) -> _Capture | None:
    url = normalize(fetched := record.rec_headers.get_header("WARC-Target-URI", ""))
    http = record.http_headers
    if not url or record.rec_headers.get_header("WARC-Truncated"):
        return None
    if record.rec_type == "revisit":
        original = normalize(record.rec_headers.get_header("WARC-Refers-To-Target-URI", ""))
        return _Capture(url, 301, location=original) if original and original != url else None
    if record.rec_type == "resource":
        capture = _Capture(url, 200, record.content_type or "")
    elif record.rec_type == "response" and http and http.get_statuscode().isdecimal():
        content_type = content_type_of(url, http.get_header("Content-Type", ""))
        capture = _Capture(url, int(http.get_statuscode()), content_type, directives=read_headers(url, http.headers))
        if 300 <= capture.status < 400 and (location := http.get_header("Location")):
            capture.location = resolve(url, location)
    else:
        return None
    if capture.status == 200 and is_page(capture.content_type):
        capture.body = record.content_stream().read(MAX_BYTES + 1)
        capture.alias = tagged(url, fetched)
    return capture


class _Truncated(Exception):
    """In place of `EOFError`, which warcio takes for the proper end of a file."""


class _Watched:
    """A stream that remembers its size and both ends."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.head = self.tail = b""
        self.size = 0

    def read(self, size: int = -1) -> bytes:
        try:
            data: bytes = self._stream.read(size)
        except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
            raise _Truncated from error
        self.head = self.head or data[:8]
        self.tail = (self.tail + data[-8:])[-8:]
        self.size += len(data)
        return data

    def tell(self) -> int:
        return self.size
