"""The way to each origin: `requests` works it out once, proxy and certificates included, and its pool connects.

Requests then go straight down those connections. A session and `urlopen` would each double the cost of a small one.
So this uses the pool's protected methods, and tests hold it to them.
"""

import errno
import http.client
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import requests
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict
from urllib3 import HTTPConnectionPool
from urllib3.exceptions import ConnectTimeoutError

from cala_core.errors import CalaError
from indexer.sources.hosts import NOT_PUBLIC, is_same_site, public_addresses
from indexer.sources.reply import Reply
from indexer.sources.settings import CrawlSettings

_CONNECT_SECONDS = 10
_BAD_ADDRESS = "a proxy's address is http://, https:// or socks5h:// and HOST:PORT, with any password percent-encoded"
_NO_WAY_THROUGH = "the proxy cannot be reached or refuses the request, or the site cannot be reached through it"


class ProxyFailed(Exception):
    """Its message is the reason, and never quotes the proxy's address, which may hold a password."""


def _bare_request(url: str) -> requests.PreparedRequest:
    """All that `requests` needs to choose a route."""
    request = requests.PreparedRequest()
    request.url, request.headers = url, CaseInsensitiveDict()
    return request


class Route:
    def __init__(self, adapter: HTTPAdapter, site: str, settings: CrawlSettings, *, is_foreign: bool) -> None:
        request, verify = _bare_request(f"{site}/"), settings.ca_bundle or True
        proxies = {"all": settings.proxy} if settings.proxy else requests.utils.get_environ_proxies(site)
        self._has_proxy = bool(requests.utils.select_proxy(site, proxies))
        try:
            self._pool = cast(HTTPConnectionPool, adapter.get_connection_with_tls_context(request, verify, proxies))
        except requests.exceptions.InvalidSchema as error:
            raise ProxyFailed("a SOCKS proxy needs `pip install pysocks`") from error
        except ValueError as error:
            if self._has_proxy:
                raise ProxyFailed(_BAD_ADDRESS) from error
            raise
        self._pool.ConnectionCls = _plain(type(self._pool).ConnectionCls)
        # Whatever the site's scheme: a proxy on the way to a plain one may have a certificate.
        adapter.cert_verify(self._pool, "https:", verify, None)  # type: ignore[no-untyped-call]
        self._site = site
        self._must_be_public = is_foreign and not self._has_proxy
        self._is_relayed = adapter.request_url(request, proxies) != "/"  # by a proxy that is told the whole URL
        self._seconds = settings.timeout

    @contextmanager
    def exchange(self, url: str, headers: dict[str, str], body: str | None) -> Iterator[Reply]:
        """GET, or POST `body`. The connection is kept if the reply is read to its end."""
        target = url.partition("#")[0]
        if self._is_relayed:
            headers = {**headers, **self._pool.proxy_headers}
        else:
            target = target[len(self._site) :]
        connection: Any = self._pool._get_conn()
        is_clean = False
        try:
            if connection.is_closed:
                self._connect(connection)
            connection.sock.settimeout(self._seconds)
            connection.request("GET" if body is None else "POST", target, body, headers)
            with closing(connection.getresponse()) as reply:
                yield reply
                is_clean = reply.isclosed()
        finally:
            if not is_clean:
                connection.close()
            self._pool._put_conn(connection)

    def close(self) -> None:
        self._pool.close()

    def _connect(self, connection: Any) -> None:
        connection.timeout = min(_CONNECT_SECONDS, self._seconds)
        if self._must_be_public:
            connection._new_conn = partial(_public_socket, self._site, connection.port, connection.timeout)
        try:
            if self._pool.proxy and not self._is_relayed:
                self._pool._prepare_proxy(connection)  # digs a tunnel
            else:
                connection.connect()
        except Exception as error:
            if self._failed_at_proxy(connection, error):
                raise ProxyFailed(_NO_WAY_THROUGH) from error
            raise

    def _failed_at_proxy(self, connection: Any, error: Exception) -> bool:
        if self._pool.proxy:
            return not (connection.has_connected_to_proxy or isinstance(error, ssl.SSLCertVerificationError))
        # A pool does not tell of its SOCKS proxy, and gives all its failures as this error or a subclass.
        return self._has_proxy and isinstance(error, ConnectTimeoutError)


def _public_socket(site: str, port: int, timeout: float) -> socket.socket:
    """Connect to the very address that was checked: a second look-up of the name might give a private one."""
    failure = OSError(errno.EHOSTUNREACH, NOT_PUBLIC)
    for address in public_addresses(site):
        try:
            return socket.create_connection((address, port), timeout)
        except OSError as error:
            failure = error
    raise failure


class Routes:
    def __init__(self, url: str, settings: CrawlSettings) -> None:
        """Hosts other than that of `url` are reached only at public addresses."""
        if settings.ca_bundle and not Path(settings.ca_bundle).exists():
            raise CalaError(f"The CA bundle {settings.ca_bundle} does not exist.")
        self._url = url
        self._settings = settings
        self._adapter = HTTPAdapter(pool_maxsize=settings.connections)
        self._routes: dict[str, Route] = {}

    def to(self, site: str) -> Route:
        if route := self._routes.get(site):
            return route
        route = Route(self._adapter, site, self._settings, is_foreign=not is_same_site(site, self._url))
        return self._routes.setdefault(site, route)

    def close(self) -> None:
        while self._routes:
            self._routes.popitem()[1].close()


@cache
def _plain(connection: type) -> type:
    """Connects as urllib3's class does, and talks as the standard one that it is built on."""
    talking = ("request", "putrequest", "putheader", "getresponse")
    methods = {name: getattr(http.client.HTTPConnection, name) for name in talking}
    return type(connection.__name__, (connection,), {**methods, "response_class": Reply})
