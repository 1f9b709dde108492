"""One HTTP exchange, bounded in time and size, with credentials for one origin only."""

import http.client
import socket
import ssl
import string
import time
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import Request

import urllib3
from msgspec import Struct
from requests.cookies import RequestsCookieJar
from requests.structures import CaseInsensitiveDict

from cala_core.errors import CalaError
from cala_core.extract.directives import Directives, read_headers
from cala_core.urls import origin, resolve
from indexer.extraction.file_types import content_type_of
from indexer.sources.http.decompression import Undecodable, decompress
from indexer.sources.http.routes import NoRoute, Routes, root_cause
from indexer.sources.limits import MAX_BYTES, TOO_LARGE
from indexer.sources.settings import CrawlSettings

USER_AGENT = "cala/0.1 (site search crawler)"
_REDIRECTS = (301, 302, 303, 307, 308)

Form = Mapping[str, str] | Sequence[tuple[str | bytes, str | bytes]]


class FetchError(CalaError):
    """A URL gave no answer that can be used."""

    def __init__(self, url: str, reason: str) -> None:
        super().__init__(f"Cannot fetch {url}: {reason}.")
        self.url, self.reason = url, reason


class Refused(FetchError):
    """We would not ask, or would not take the answer. Asking again changes nothing."""


class Dropped(FetchError):
    """The connection broke, as one that was kept alive does now and then."""


class Response(Struct):
    url: str
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes
    seconds: float  # until the headers had come

    @property
    def content_type(self) -> str:
        return content_type_of(self.url, self.headers.getlist("Content-Type", [""])[-1])

    @property
    def directives(self) -> Directives:
        return read_headers(self.url, ((name, _escaped(value)) for name, value in self.headers.items()))

    @property
    def location(self) -> str | None:
        """Where a redirect leads."""
        if self.status not in _REDIRECTS or "Location" not in self.headers:
            return None
        return resolve(self.url, _escaped(self.headers.getlist("Location")[0]))

    def info(self) -> urllib3.HTTPHeaderDict:
        """What a cookie jar asks of a response."""
        return self.headers


def _escaped(header: str) -> str:
    """Escape the bytes beyond ASCII, which `http.client` has read as Latin-1, as a browser does in a header's URL."""
    return header if header.isascii() else quote(header, safe=string.printable, encoding="latin-1")


class Transport:
    def __init__(self, url: str, settings: CrawlSettings, *, must_be_public: bool) -> None:
        self.accepts_cookies = True
        self._settings = settings
        self._trusted = origin(url)
        self._credentials = _credentials(url, settings)
        self._jar = RequestsCookieJar()
        self._routes = Routes(url, settings, must_be_public=must_be_public)
        self._headers = {
            "User-Agent": CaseInsensitiveDict(settings.headers).get("User-Agent", USER_AGENT),
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate",
        }

    def send(
        self,
        url: str,
        form: Form | None,
        headers: Mapping[str, str],
        wanted: Callable[[str], bool],
        jar: RequestsCookieJar | None = None,
    ) -> Response:
        """GET, or POST `form`. The body is left unread unless its content type is `wanted`.

        Given a `jar`, the request uses that in place of the transport's own cookies.
        """
        site, started = origin(url), time.monotonic()
        body = None if form is None else urlencode(form)
        headers = self._headers_for(url, site, body, headers, self._jar if jar is None else jar)
        try:
            with self._routes.to(site).exchange(url, headers, body) as reply:
                status = 200 if reply.status == 203 else reply.status  # a page, by way of a proxy
                response = Response(url, status, reply.headers, b"", time.monotonic() - started)
                if self.accepts_cookies:
                    self._jar.extract_cookies(response, Request(url))  # type: ignore[arg-type]
                if is_wanted := response.status != 200 or wanted(response.content_type):
                    response.body = _read(url, reply)
        except (OSError, ValueError, http.client.HTTPException, urllib3.exceptions.HTTPError, NoRoute) as error:
            raise _explain(url, error) from None  # the cause may quote a proxy's password
        if status == 200 and is_wanted and not response.body.strip() and (target := response.directives.refresh):
            response.status = 302  # a Refresh header with no page to show is a redirect
            response.headers["Location"] = target
        return response

    def cookies_after(self, response: Response, jar: RequestsCookieJar | None) -> RequestsCookieJar:
        """A jar of its own with the cookies of `response`, beside those of `jar` or else the transport's."""
        jar = (self._jar if jar is None else jar).copy()
        jar.extract_cookies(response, Request(response.url))  # type: ignore[arg-type]
        return jar

    def close(self) -> None:
        self._routes.close()

    def _headers_for(
        self, url: str, site: str, body: str | None, given: Mapping[str, str], jar: RequestsCookieJar
    ) -> dict[str, str]:
        """Their names are all in title case, so that one replaces another."""
        headers = {**self._headers, **given}
        if body is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        trusted = site == self._trusted
        # Cookies ignore ports and schemes, so those of a signed-in session are kept to its origin by hand.
        renewed = None
        if jar and (trusted or not self._settings.has_credentials):
            jar.add_cookie_header(request := Request(url))
            renewed = request.get_header("Cookie")
        if trusted:
            headers |= self._credentials
        if renewed:
            headers["Cookie"] = _merge_cookies(headers["Cookie"], renewed) if "Cookie" in headers else renewed
        return headers


def _credentials(url: str, settings: CrawlSettings) -> dict[str, str]:
    headers = {name.title(): value for name, value in settings.headers.items()}
    if settings.cookies:
        given = "; ".join(f"{name}={value}" for name, value in settings.cookies.items())
        headers["Cookie"] = _merge_cookies(headers.get("Cookie", ""), given)
    if settings.auth:
        headers["Authorization"] = f"Basic {b64encode(settings.auth.encode()).decode()}"
    for name, value in headers.items():
        if not (name + value).isascii() or not (name + value).isprintable() or " " in name or ":" in name:
            raise CalaError(
                f"A header or cookie for {urlsplit(url).netloc} holds a character that HTTP does not allow."
            )
    return headers


def _merge_cookies(first: str, second: str) -> str:
    pairs = (pair.strip() for pair in f"{first};{second}".split(";"))
    return "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())


def _read(url: str, reply: urllib3.BaseHTTPResponse) -> bytes:
    """urllib3 notices if less comes than was announced."""
    if (reply.length_remaining or 0) > MAX_BYTES:
        raise Refused(url, TOO_LARGE)
    chunks, size = [], 0
    while chunk := reply.read(2**20, decode_content=False):
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_BYTES:
            raise Refused(url, TOO_LARGE)
    try:
        return decompress(b"".join(chunks), reply.headers.get("Content-Encoding", ""))
    except Undecodable as error:
        if reply.status >= 300:  # the status is the answer
            return b""
        raise (Refused if str(error) == TOO_LARGE else FetchError)(url, str(error)) from None


def _explain(url: str, error: BaseException) -> FetchError:
    """Name the failure at the bottom of the layers of wrapping."""
    if isinstance(error, NoRoute):
        return FetchError(url, str(error))
    match error := root_cause(error):
        case ssl.SSLCertVerificationError():
            return FetchError(url, f"untrusted certificate ({error.verify_message}); a private CA goes in --ca-bundle")
        case ssl.SSLError():
            return FetchError(url, f"TLS failed ({error.reason})")
        case TimeoutError():
            return FetchError(url, "timed out")
        case socket.gaierror():
            return FetchError(url, "unknown host")
        case ConnectionRefusedError():
            return FetchError(url, "connection refused")
        case ConnectionError() | http.client.IncompleteRead():
            return Dropped(url, "connection broken")
        case OSError(strerror=str(reason)):
            return FetchError(url, reason.lower())
    return FetchError(url, "malformed answer")
