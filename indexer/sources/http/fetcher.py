"""A good guest: requests that obey robots.txt, keep a host's pace and try again when it is busy."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Self

from requests.cookies import RequestsCookieJar

from cala_core.errors import CalaError
from cala_core.urls import normalize, origin, split, without_www
from indexer.sources.http.hosts import NOT_PUBLIC, is_loopback, is_public, is_same_site
from indexer.sources.http.pace import Pace
from indexer.sources.http.robots import Robots
from indexer.sources.http.routes import proxy_for
from indexer.sources.http.transport import Dropped, FetchError, Form, Refused, Response, Transport
from indexer.sources.limits import MAX_REDIRECTS, MAX_WAIT
from indexer.sources.settings import CrawlSettings

__all__ = ["FORBIDDEN", "FetchError", "Fetcher", "Refused", "Response"]

FORBIDDEN = "forbidden by robots.txt"
_DELAY = 0.1  # seconds between requests to a host that is not this machine
_PAUSES = (0.25, 1.0)  # seconds before the second and the third try
_BUSY = (429, 502, 503, 504)
_COOKIE_CHECK_STEPS = 3


class Fetcher:
    """Fetches from the site at `url`, whose origin alone gets the credentials in `settings`. Threads may share it.

    Fetchers that follow each other on one host keep its pace if they are given the same `paces`.
    """

    def __init__(
        self,
        url: str,
        settings: CrawlSettings | None = None,
        paces: dict[str, Pace] | None = None,
        *,
        must_be_public: bool = False,
    ) -> None:
        if not (address := normalize(url)):
            raise CalaError(f"{url.rpartition('@')[2]} is not an http or https address.")
        self.url = address
        self.requests = 0  # sent so far: robots.txt, redirects and second tries too
        self._settings = settings or CrawlSettings()
        self._transport = Transport(address, self._settings, must_be_public=must_be_public)
        self._paces = {} if paces is None else paces
        self._robots: dict[str, Robots] = {}
        self._robots_lock = threading.Lock()
        self._stopped = ""  # why nothing more is sent
        self._resting: dict[str, str] = {}  # the same for single origins

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped = "the run has ended"
        self.hang_up()

    def hang_up(self) -> None:
        """Close the connections that were kept alive."""
        self._transport.close()

    def for_host(self, site: str, *, is_named: bool) -> "Fetcher":
        """One without credentials, for a further host of the site.

        A wildcard must not lead from a public site into the intranet behind it: such a host has to be named.
        """
        must_be_public = not is_named and self._is_on_the_internet
        return Fetcher(site, self._settings.without_credentials(), self._paces, must_be_public=must_be_public)

    @cached_property
    def _is_on_the_internet(self) -> bool:
        return not proxy_for(self.url, self._settings) and is_public(self.url)

    def get(self, url: str) -> Response:
        """Follow redirects within the site. Any status is an answer; where there is none, raise `FetchError`."""
        return self._follow(url, self.request, self._is_ours)

    def get_resource(self, url: str) -> Response:
        """As `get`, for a sitemap, or a script or data that a page needs. It may be on a public host, such as a CDN."""
        if not self._is_safe(url):
            raise Refused(url, NOT_PUBLIC)
        return self._follow(url, self.request, self._is_safe)

    def request(
        self,
        url: str,
        form: Form | None = None,
        headers: Mapping[str, str] = {},
        wanted: Callable[[str], bool] = lambda content_type: True,
    ) -> Response:
        """One GET or POST, following no redirect. The body is left unread unless its content type is `wanted`."""
        if not self.allows(url):
            raise Refused(url, FORBIDDEN)
        response = self._send(url, form, headers, wanted)
        return response if form is not None else self._past_cookie_check(response, headers, wanted)

    def allows(self, url: str) -> bool:
        return self.robots(url).allows(url)

    def robots(self, url: str) -> Robots:
        """The rules of `url`'s origin. Raises `FetchError` if they cannot be had, since then nothing is allowed."""
        site = origin(url)
        if site not in self._robots:
            with self._robots_lock:
                self._robots[site] = self._robots.get(site) or self._fetch_robots(site)
        return self._robots[site]

    def freeze_cookies(self) -> None:
        """Take no more cookies, so that a page does not depend on which were fetched before it."""
        self._transport.accepts_cookies = False

    def _past_cookie_check(
        self, first: Response, headers: Mapping[str, str], wanted: Callable[[str], bool]
    ) -> Response:
        """Some pages set a cookie and redirect to themselves, perhaps by way of `?check=1`, before they show anything.

        Such a cookie goes back to that page even when the others are frozen.
        """
        response, jar, address = first, None, first.url.partition("?")[0]
        for _ in range(_COOKIE_CHECK_STEPS if "Set-Cookie" in first.headers else 0):
            target = response.location
            if not (target and target.partition("?")[0] == address and self.allows(target)):
                break
            jar = self._transport.cookies_after(response, jar)
            response = self._send(target, None, headers if target == first.url else {}, wanted, jar)
        return response if response.url == first.url else first

    def _fetch_robots(self, site: str) -> Robots:
        url = f"{site}/robots.txt"
        try:
            response = self._follow(url, self._send, self._is_safe)
        except Refused:
            return Robots()  # RFC 9309 counts redirects that lead nowhere as no file
        except FetchError as error:
            raise FetchError(site, error.reason) from None
        if response.status >= 500 or response.status == 429:
            raise FetchError(site, f"its robots.txt answers {response.status}, and until it can be read nothing may be")
        robots = Robots(response.body if response.status < 300 else b"")
        if robots.crawl_delay > MAX_WAIT:
            raise FetchError(site, f"its robots.txt asks for more than {MAX_WAIT} seconds between requests")
        if robots.crawl_delay > 0:
            self._pace(site).obey(robots.crawl_delay)
        return robots

    def _is_ours(self, url: str) -> bool:
        return is_same_site(url, self.url)

    def _is_safe(self, url: str) -> bool:
        """On a host that we are crawling, or on the open internet."""
        host = without_www(split(url)[0])
        return any(host == without_www(split(site)[0]) for site in (self.url, *self._robots)) or is_public(url)

    def _follow(self, url: str, send: Callable[[str], Response], may_go: Callable[[str], bool]) -> Response:
        response = send(normalize(url) or url)
        for _ in range(MAX_REDIRECTS):
            if not (target := response.location):
                break
            if not may_go(target):
                raise Refused(url, f"it redirects to another site, {origin(target)}")
            response = send(target)
        if response.location:
            raise Refused(url, f"more than {MAX_REDIRECTS} redirects")
        return response

    def _send(
        self,
        url: str,
        form: Form | None = None,
        headers: Mapping[str, str] = {},
        wanted: Callable[[str], bool] = lambda content_type: True,
        jar: RequestsCookieJar | None = None,
    ) -> Response:
        site = origin(url)
        pace, pauses = self._pace(site), iter(_PAUSES)
        while True:
            pause = next(pauses, None)
            with pace.turn():
                if reason := self._stopped or self._resting.get(site):
                    raise FetchError(url, reason)
                self.requests += 1
                try:
                    response = self._transport.send(url, form, headers, wanted, jar)
                except Dropped:
                    if pause is None:
                        raise
                    continue
                if response.status not in _BUSY:
                    pace.answered(response.seconds)
                    return response
                asked = _retry_after(response)
                if asked > MAX_WAIT:
                    self._resting[site] = f"the server asks to be left alone for {asked:.0f} seconds"
                    raise FetchError(url, self._resting[site])
                pace.back_off(max(asked, pause or 0))
            if pause is None:
                return response

    def _pace(self, site: str) -> Pace:
        if site not in self._paces:
            delay = self._settings.delay
            if delay is None:
                delay = 0 if is_loopback(site) else _DELAY
            self._paces.setdefault(site, Pace(self._settings.connections, delay))
        return self._paces[site]


def _retry_after(response: Response) -> float:
    value = response.headers.get("Retry-After", "").strip()
    with suppress(ValueError, OverflowError):
        return float(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    return 0
