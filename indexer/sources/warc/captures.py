"""Which capture of each URL in a recording counts: the last one that tells what is there."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from warcio.bufferedreaders import ChunkedDataReader

from cala_core.extract.directives import Directives, read_headers
from cala_core.site.notices import html_title, is_trouble
from cala_core.urls import normalize, page_key, resolve, split, tagged
from indexer.extraction.file_types import content_type_of, is_page
from indexer.sources.fetch_log import CLOSED, MISSING
from indexer.sources.http.decompression import Undecodable, decompress
from indexer.sources.limits import MAX_BYTES, TOO_LARGE
from indexer.sources.review import MANY
from indexer.sources.warc.records import read_records

_CONCLUSIVE = (200, *MISSING, *CLOSED)


class Capture(Struct, gc=False):
    url: str
    status: int  # 304 also for a revisit record whose original is not at hand
    content_type: str = ""
    location: str | None = None
    directives: Directives = Directives()
    alias: str | None = None  # the URL as it was fetched, if that had campaign tags
    title: str = ""
    date: float = 0
    body: int | None = None  # the number of the record that holds its page
    fault: str = ""  # why its page cannot be read

    @property
    def is_conclusive(self) -> bool:
        """Whether it tells what is at its URL. One that redirects to itself was setting a cookie."""
        return self.location != self.url if self.location else self.status in _CONCLUSIVE and not self.fault


class _Record(Struct, gc=False):
    """A request or an answer."""

    url: str
    kind: str
    ids: tuple[str, ...]  # its own, and those of the records that it was made with
    date: float | None
    digest: str  # of its payload
    method: str = ""
    capture: Capture | None = None
    original: str | None = None  # the URL that a revisit refers to
    is_empty: bool = False


def last_captures(paths: Sequence[Path]) -> list[Capture]:
    """One for each URL, in the order in which the URLs were first recorded."""
    numbers, date = count(), 0.0
    by_url: dict[str, list[_Record]] = defaultdict(list)
    originals: dict[str, Capture] = {}  # by digest
    for path in paths:
        for record in filter(None, read_records(path, lambda record: _describe(record, next(numbers)))):
            record.date = date = record.date or date
            by_url[record.url].append(record)
            if record.digest and record.capture and record.capture.body is not None:
                originals[record.digest] = record.capture
    histories = [_history(records, originals) for records in by_url.values()]
    is_blocked = sum(history[0].status == 200 and history[-1].status in CLOSED for history in histories) >= MANY
    chosen = [_latest(history, is_blocked=is_blocked) for history in histories]
    gone = {page_key(capture.url): capture for capture in chosen if capture.status in MISSING}
    return [_unless_gone(capture, gone.get(page_key(capture.url))) for capture in chosen]


def _history(records: list[_Record], originals: dict[str, Capture]) -> list[Capture]:
    """With nothing but the answer to a HEAD, all that is known is that the page was not fetched again."""
    captures = [replace(_completed(answer, originals), date=answer.date or 0) for answer in _answers_to_get(records)]
    return sorted(captures, key=lambda capture: capture.date) or [Capture(records[0].url, 304)]


def _latest(history: list[Capture], *, is_blocked: bool) -> Capture:
    """A bot challenge does not replace a page, and nor does a refusal that many pages have met."""
    conclusive = [capture for capture in history if capture.is_conclusive]
    sound = [one for one in conclusive if not (is_trouble(one.title) or (is_blocked and one.status in CLOSED))]
    alias = next((capture.alias for capture in history if capture.alias), None)
    return replace((sound or conclusive or history)[-1], alias=alias)


def _unless_gone(capture: Capture, gone: Capture | None) -> Capture:
    """A page is also gone if it later answers so under the other scheme, or with or without `www.`."""
    is_gone = gone and gone.date > capture.date and split(gone.url)[1:] == split(capture.url)[1:]
    return replace(gone, url=capture.url) if gone and is_gone else capture


def read_bodies(paths: Sequence[Path], wanted: Collection[int]) -> Iterator[tuple[int, bytes]]:
    """The pages in the records of those numbers."""
    numbers = count()

    def read(record: Any) -> tuple[int, bytes] | None:
        return (number, _body(record)) if (number := next(numbers)) in wanted else None

    for path in paths:
        yield from filter(None, read_records(path, read))


def _answers_to_get(records: list[_Record]) -> list[_Record]:
    """`records` are those of one URL. A request may come before or after its answer, and may not name it."""
    answers = [record for record in records if record.capture]
    requests = [record for record in records if record.method]
    methods = {name: request.method for request in requests for name in request.ids}
    named = {name for answer in answers for name in answer.ids}
    loose_requests = [request for request in requests if named.isdisjoint(request.ids)]
    loose_answers = [answer for answer in answers if methods.keys().isdisjoint(answer.ids)]
    if len(loose_requests) != len(loose_answers):  # only some were recorded, but a HEAD's answer has no body
        loose_requests = [request for request in loose_requests if request.method == "HEAD"]
        loose_answers = [answer for answer in loose_answers if answer.is_empty]
    for request, answer in zip(reversed(loose_requests), reversed(loose_answers), strict=False):
        answer.method = request.method
    for answer in answers:
        answer.method = next((methods[name] for name in answer.ids if name in methods), answer.method)
    return [answer for answer in answers if answer.method in ("", "GET")]


def _completed(record: _Record, originals: dict[str, Capture]) -> Capture:
    """A revisit record leaves its body, and perhaps its headers, to an earlier one."""
    capture = record.capture
    assert capture
    if record.kind != "revisit" or capture.status != 200 or not is_page(capture.content_type):
        return capture
    if original := originals.get(record.digest):
        headers = capture if capture.content_type else original
        return replace(headers, url=capture.url, title=original.title, body=original.body)
    if record.original and record.original != record.url:
        return Capture(record.url, 301, location=record.original)
    return Capture(record.url, 304)


def _describe(source: Any, number: int) -> _Record | None:
    header, http = source.rec_headers.get_header, source.http_headers
    if not (url := normalize(fetched := header("WARC-Target-URI", ""))):
        return None
    ids = (
        value for name, value in source.rec_headers.headers if name.lower() in ("warc-record-id", "warc-concurrent-to")
    )
    record = _Record(url, source.rec_type, tuple(ids), None, header("WARC-Payload-Digest", ""))
    with suppress(ValueError, OverflowError):
        record.date = datetime.fromisoformat(header("WARC-Date", "")).timestamp()
    if record.kind == "request" and http:
        record.method = http.protocol.upper()  # warcio's name for the first word of the first line
        return record
    if record.kind in ("response", "revisit") and http and http.get_statuscode().isdecimal():
        capture = _from_headers(url, http)
    elif record.kind in ("resource", "revisit"):
        capture = Capture(url, 200, source.content_type or "" if record.kind == "resource" else "")
    else:
        return None
    record.capture, capture.alias = capture, tagged(url, fetched)
    record.original = normalize(header("WARC-Refers-To-Target-URI", ""))
    record.is_empty = not source.raw_stream.limit
    if record.kind != "revisit" and capture.status == 200 and is_page(capture.content_type):
        _examine(source, number, capture)
    return record


def _from_headers(url: str, http: Any) -> Capture:
    status, location = int(http.get_statuscode()), http.get_header("Location")
    return Capture(
        url,
        200 if status == 203 else status,  # a page, by way of a proxy
        content_type_of(url, http.get_header("Content-Type", "")),
        resolve(url, location) if location and 300 <= status < 400 and status != 304 else None,
        read_headers(url, http.headers),
    )


def _examine(record: Any, number: int, capture: Capture) -> None:
    try:
        body = _body(record)
    except Undecodable as error:
        capture.fault = str(error)
        return
    if body.strip():
        capture.body = number
        capture.title = html_title(body)
    elif capture.directives.refresh:
        capture.location = capture.directives.refresh
    else:
        capture.fault = "empty answer"


def _body(record: Any) -> bytes:
    headers = record.http_headers.headers if record.http_headers else []

    def header(wanted: str) -> str:
        return ",".join(value for name, value in headers if name.lower() == wanted).lower()

    is_chunked = "chunked" in header("transfer-encoding")
    coding, length = header("content-encoding"), header("content-length")
    body: bytes = (ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream).read(MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        raise Undecodable(TOO_LARGE)
    is_short = not (is_chunked or coding) and length.isdecimal() and 0 < len(body) < float(length)
    if is_short or record.rec_headers.get_header("WARC-Truncated"):
        raise Undecodable("body cut short")
    return decompress(body, coding)
