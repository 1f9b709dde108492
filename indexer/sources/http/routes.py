"""The way to each origin. `requests` works it out once, proxy and certificates included, and gives a urllib3 pool."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote, unquote

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, HTTPConnectionPool, Timeout
from urllib3.connection import HTTPConnection
from urllib3.exceptions import ConnectTimeoutError, ProxyError

from cala_core.errors import CalaError
from cala_core.urls import split
from indexer.sources.http.hosts import NOT_PUBLIC, is_below_localhost, is_same_site, public_addresses
from indexer.sources.http.reply import Reply
from indexer.sources.settings import CrawlSettings

_CONNECT_SECONDS = 10
_BAD_ADDRESS = "a proxy's address is http://, https:// or socks5h:// and HOST:PORT, with any password percent-encoded"
_NO_WAY_THROUGH = "the proxy cannot be reached or refuses the request, or the site cannot be reached through it"


class NoRoute(Exception):
    """Its message is the reason, and never quotes the proxy's address, which may hold a password."""


class Route:
    def __init__(self, adapter: HTTPAdapter, site: str, settings: CrawlSettings, *, is_foreign: bool) -> None:
        request, verify = requests.Request("GET", f"{site}/").prepare(), settings.ca_bundle or True
        proxies = {"all": proxy} if (proxy := proxy_for(site, settings)) else {}
        self._has_proxy = bool(proxy)
        try:
            if is_foreign and not self._has_proxy:
                # The very address that was checked: a second look-up of the name might give a private one.
                if not (addresses := public_addresses(site)):
                    raise NoRoute(NOT_PUBLIC)
                pool = _pool_at(addresses[0], adapter, request, verify)
            elif is_below_localhost(site) and not self._has_proxy:
                pool = _pool_at("localhost", adapter, request, verify)
            else:
                pool = adapter.get_connection_with_tls_context(request, verify, proxies)
        except requests.exceptions.InvalidSchema as error:
            raise NoRoute("a SOCKS proxy needs `pip install pysocks`") from error
        except ValueError as error:
            if self._has_proxy:
                raise NoRoute(_BAD_ADDRESS) from error
            raise
        self._pool = cast(HTTPConnectionPool, pool)
        self._pool.ConnectionCls = _like_a_browser(type(self._pool).ConnectionCls)
        # Whatever the site's scheme: a proxy on the way to a plain one may have a certificate.
        adapter.cert_verify(self._pool, "https:", verify, None)  # type: ignore[no-untyped-call]
        self._site = site
        self._prefix = site if adapter.request_url(request, proxies) != "/" else ""  # a proxy is told the whole URL
        self._timeout = Timeout(connect=min(_CONNECT_SECONDS, settings.timeout), read=settings.timeout)

    @contextmanager
    def exchange(self, url: str, headers: dict[str, str], body: str | None) -> Iterator[BaseHTTPResponse]:
        """GET, or POST `body`. The connection is kept if the reply is read to its end."""
        try:
            reply = self._pool.urlopen(
                "GET" if body is None else "POST",
                self._prefix + quote(url.partition("#")[0][len(self._site) :]),
                body,
                {"Host": split(self._site)[0], **headers},
                retries=False,
                redirect=False,
                assert_same_host=False,
                timeout=self._timeout,
                preload_content=False,
                decode_content=False,
            )
        except (ProxyError, ConnectTimeoutError) as error:  # the second is how a SOCKS proxy fails
            if self._has_proxy and not isinstance(root_cause(error), ssl.SSLCertVerificationError):
                raise NoRoute(_NO_WAY_THROUGH) from error
            raise
        try:
            yield reply
        finally:
            reply.close()
            reply.release_conn()

    def close(self) -> None:
        self._pool.close()


class Routes:
    def __init__(self, url: str, settings: CrawlSettings, *, must_be_public: bool) -> None:
        """Hosts other than that of `url` are reached only at public addresses; with `must_be_public`, that one too."""
        if settings.ca_bundle and not Path(settings.ca_bundle).exists():
            raise CalaError(f"The CA bundle {settings.ca_bundle} does not exist.")
        self._url = url
        self._must_be_public = must_be_public
        self._settings = settings
        self._adapter = HTTPAdapter(pool_maxsize=settings.connections)
        self._routes: dict[str, Route] = {}

    def to(self, site: str) -> Route:
        if route := self._routes.get(site):
            return route
        is_foreign = self._must_be_public or not is_same_site(site, self._url)
        route = Route(self._adapter, site, self._settings, is_foreign=is_foreign)
        return self._routes.setdefault(site, route)

    def close(self) -> None:
        while self._routes:
            self._routes.popitem()[1].close()
        self._adapter.close()  # or it would hand out the closed pools again


def proxy_for(url: str, settings: CrawlSettings) -> str | None:
    return settings.proxy or requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))


def root_cause(error: BaseException) -> BaseException:
    """urllib3 wraps an error as a cause, or as an argument."""
    inner = (error.__cause__, error.__context__, *error.args)
    return next((root_cause(cause) for cause in inner if isinstance(cause, BaseException)), error)


def _pool_at(address: str, adapter: HTTPAdapter, request: requests.PreparedRequest, verify: str | bool) -> Any:
    host, options = adapter.build_connection_pool_key_attributes(request, verify)
    named = {**options, "server_hostname": host["host"]}
    return adapter.poolmanager.connection_from_host(address, host["port"], host["scheme"], named)


@cache
def _like_a_browser(base: type[HTTPConnection]) -> type[HTTPConnection]:
    class Connection(base):  # type: ignore[valid-type,misc]
        response_class = Reply

        def request(self, method: str, url: str, *others: Any, **options: Any) -> None:
            """urllib3 would respell `/50%/caf%C3%A9?a[]=1`, so targets pass through it escaped once more."""
            super().request(method, unquote(url), *others, **options)

    return Connection
