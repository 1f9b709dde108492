"""The way to each origin. `requests` works it out once, proxy and certificates included, and its pool then sends.

A session would do that for every request, which doubles the cost of fetching a small page.
"""

import http.client
import io
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict

from cala_core.errors import CalaError
from indexer.sources.settings import CrawlSettings

_CONNECT_SECONDS = 10
_NO_RETRIES = urllib3.Retry(False)


def bare_request(url: str) -> requests.PreparedRequest:
    """All that `requests` needs to choose a route or cookies."""
    request = requests.PreparedRequest()
    request.url, request.headers = url, CaseInsensitiveDict()
    return request


class Route:
    def __init__(self, adapter: HTTPAdapter, site: str, settings: CrawlSettings) -> None:
        request, verify = bare_request(f"{site}/"), settings.ca_bundle or True
        proxies = {"all": settings.proxy} if settings.proxy else requests.utils.get_environ_proxies(site)
        self.pool = cast(urllib3.HTTPConnectionPool, adapter.get_connection_with_tls_context(request, verify, proxies))
        self.pool.ConnectionCls = _with_deadline(type(self.pool).ConnectionCls)
        adapter.cert_verify(self.pool, site, verify, None)  # type: ignore[no-untyped-call]
        self._cut = len(site) if adapter.request_url(request, proxies) == "/" else 0  # a proxy is told the whole URL
        self._timeout = urllib3.Timeout(connect=min(_CONNECT_SECONDS, settings.timeout), read=settings.timeout)

    @contextmanager
    def exchange(self, url: str, headers: Mapping[str, str], body: str | None) -> Iterator[urllib3.BaseHTTPResponse]:
        """GET, or POST `body`. The connection is kept if the reply is read to its end."""
        reply = self.pool.urlopen(
            "GET" if body is None else "POST",
            url.partition("#")[0][self._cut :] or "/",
            body,
            headers,
            retries=_NO_RETRIES,
            redirect=False,
            assert_same_host=False,
            timeout=self._timeout,
            preload_content=False,
            decode_content=False,
        )
        try:
            yield reply
        finally:
            if not reply.closed:
                reply.close()
            reply.release_conn()


class Routes:
    def __init__(self, settings: CrawlSettings) -> None:
        if settings.ca_bundle and not Path(settings.ca_bundle).exists():
            raise CalaError(f"The CA bundle {settings.ca_bundle} does not exist.")
        self._settings = settings
        self._adapter = HTTPAdapter(pool_maxsize=settings.connections)
        self._routes: dict[str, Route] = {}

    def to(self, site: str) -> Route:
        return self._routes.get(site) or self._routes.setdefault(site, Route(self._adapter, site, self._settings))

    def close(self) -> None:
        while self._routes:
            self._routes.popitem()[1].pool.close()


@cache
def _with_deadline(connection: type) -> type:
    """Makes the read time-out hold for a whole answer, headers included, however the server drips it."""
    return type(connection.__name__, (connection,), {"response_class": _TimedResponse})


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(cast(socket.socket, _TimedStream(sock)), *args, **options)

    def begin(self) -> None:
        super().begin()
        if self.length == 0:  # a 304 may well say that its page is chunked, and reading would then wait for chunks
            self.close()


class _TimedStream(io.RawIOBase):
    """Stands in for the socket, of which a response asks only `makefile`."""

    def __init__(self, sock: socket.socket) -> None:
        self._stream, self._socket = sock.makefile("rb", buffering=0), sock
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        # A server that holds its body back until its headers are acknowledged would stall 40 ms on every page.
        with suppress(AttributeError):  # only Linux has the option, and TLS within TLS has no socket to set it on
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return self._stream.readinto(buffer) or 0

    def close(self) -> None:
        self._stream.close()
        super().close()
