"""One HTTP exchange through `requests`, bounded in time and size, with credentials for one origin only."""

import http.client
import io
import socket
import ssl
import time
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests
import urllib3
from msgspec import Struct
from requests.adapters import HTTPAdapter
from requests.cookies import RequestsCookieJar, extract_cookies_to_jar
from requests.structures import CaseInsensitiveDict

from cala_core.errors import CalaError
from cala_core.urls import origin, resolve
from indexer.sources.limits import MAX_BYTES, TOO_LARGE
from indexer.sources.reading import content_type_of
from indexer.sources.robots import robots_tags
from indexer.sources.settings import CrawlSettings

USER_AGENT = "cala/0.1 (site search crawler)"
_CONNECT_SECONDS = 10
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
        return content_type_of(self.url, self.headers.get("Content-Type", ""))

    @property
    def robots_tags(self) -> tuple[str, ...]:
        return robots_tags(self.headers.getlist("X-Robots-Tag"))

    @property
    def location(self) -> str | None:
        """Where a redirect leads."""
        if self.status not in _REDIRECTS or "Location" not in self.headers:
            return None
        return resolve(self.url, self.headers["Location"].encode("latin-1").decode("utf-8", "replace"))


class Transport:
    """Sends through an adapter, not a session: a session reads the environment anew for every request."""

    def __init__(self, url: str, settings: CrawlSettings) -> None:
        self.accepts_cookies = True
        self._settings = settings
        self._trusted = origin(url)
        self._credentials = _credentials(url, settings)
        self._jar = RequestsCookieJar()
        self._adapter = _Adapter(settings.connections)
        self._proxies = cache(self._find_proxies)
        self._headers = {
            "User-Agent": CaseInsensitiveDict(settings.headers).get("User-Agent", USER_AGENT),
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate",
        }
        if settings.ca_bundle and not Path(settings.ca_bundle).exists():
            raise CalaError(f"The CA bundle {settings.ca_bundle} does not exist.")

    def send(self, url: str, form: Form | None, headers: Mapping[str, str], wanted: Callable[[str], bool]) -> Response:
        """GET, or POST `form`. The body is left unread unless its content type is `wanted`."""
        request, started = self._prepare(url, form, headers), time.monotonic()
        try:
            with self._adapter.send(
                request,
                stream=True,
                timeout=(min(_CONNECT_SECONDS, self._settings.timeout), self._settings.timeout),
                verify=self._settings.ca_bundle or True,
                proxies=self._proxies(origin(url)),
            ) as reply:
                status = 200 if reply.status_code == 203 else reply.status_code  # a page, by way of a proxy
                response = Response(url, status, reply.raw.headers, b"", time.monotonic() - started)
                if self.accepts_cookies:
                    extract_cookies_to_jar(self._jar, request, reply.raw)  # type: ignore[no-untyped-call]
                if response.status != 200 or wanted(response.content_type):
                    response.body = _read(url, reply.raw)
                return response
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise _explain(url, error) from None  # the cause may quote a proxy's password

    def close(self) -> None:
        self._adapter.close()

    def _prepare(self, url: str, form: Form | None, headers: Mapping[str, str]) -> requests.PreparedRequest:
        request = requests.PreparedRequest()
        request.url, request.method = url, "GET"
        request.headers = CaseInsensitiveDict({**self._headers, **headers})
        if form is not None:
            request.method, request.body = "POST", urlencode(form)
            request.headers["Content-Type"] = "application/x-www-form-urlencoded"
            request.headers["Content-Length"] = str(len(request.body))
        trusted = origin(url) == self._trusted
        # Cookies ignore ports and schemes, so those of a signed-in session are kept to its origin by hand.
        if self._jar and (trusted or not self._settings.has_credentials):
            request.prepare_cookies(self._jar)
        if trusted and self._credentials:
            renewed = request.headers.get("Cookie", "")
            request.headers.update(self._credentials)
            if renewed:
                request.headers["Cookie"] = _merge_cookies(request.headers["Cookie"], renewed)
        return request

    def _find_proxies(self, site: str) -> dict[str, str]:
        return {"all": self._settings.proxy} if self._settings.proxy else requests.utils.get_environ_proxies(site)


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


def _read(url: str, raw: Any) -> bytes:
    if (raw.length_remaining or 0) > MAX_BYTES:
        raise Refused(url, TOO_LARGE)
    chunks, size = [], 0
    while chunk := raw.read(2**20, decode_content=True):
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_BYTES:
            raise Refused(url, TOO_LARGE)
    return b"".join(chunks)


def _explain(url: str, error: BaseException) -> FetchError:
    """Name the failure at the bottom of the layers of wrapping."""
    if isinstance(error, requests.exceptions.ProxyError | requests.exceptions.InvalidProxyURL):
        return FetchError(url, "the proxy cannot be reached or refuses the request")
    if isinstance(error, requests.exceptions.InvalidSchema):
        return FetchError(url, "a SOCKS proxy needs `pip install pysocks`")
    while cause := error.__cause__ or error.__context__:
        error = cause
    match error:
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


class _Adapter(HTTPAdapter):
    """Makes the read time-out hold for a whole answer, headers included, however the server drips it."""

    def __init__(self, connections: int) -> None:
        super().__init__(pool_maxsize=connections)
        self._pools: dict[str, Any] = {}  # by origin; finding one anew is a tenth of a request's cost

    def get_connection_with_tls_context(self, request: Any, *args: Any, **options: Any) -> Any:
        if (site := origin(request.url)) not in self._pools:
            pool: Any = super().get_connection_with_tls_context(request, *args, **options)
            pool.ConnectionCls = _with_deadline(type(pool).ConnectionCls)
            self._pools[site] = pool
        return self._pools[site]

    def close(self) -> None:
        while self._pools:
            self._pools.popitem()[1].close()


@cache
def _with_deadline(connection: type) -> type:
    return type(connection.__name__, (connection,), {"response_class": _TimedResponse})


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp = io.BufferedReader(_TimedStream(self.fp.detach(), sock))


class _TimedStream(io.RawIOBase):
    def __init__(self, stream: Any, sock: socket.socket) -> None:
        self._stream, self._socket = stream, sock
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        # A server that holds its body back until its headers are acknowledged would stall 40 ms on every page.
        with suppress(AttributeError):  # only Linux has the option, and TLS within TLS has no socket to set it on
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return int(self._stream.readinto(buffer))

    def close(self) -> None:
        self._stream.close()
        super().close()
