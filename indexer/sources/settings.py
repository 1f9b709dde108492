"""`cala.toml`'s [crawl]: what to fetch, how fast, and with which credentials."""

from typing import Annotated

from msgspec import Meta, Struct

# Headers that ask for a form of the page and say nothing of who is asking.
_PUBLIC_HEADERS = ("user-agent", "accept", "accept-language", "from")
_DAY = 24 * 3600


class CrawlSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    only_class: tuple[str, ...] = ()
    skip_class: tuple[str, ...] = ()
    patterns: str | None = None  # a file of URL classes for the two above
    max_pages: Annotated[int, Meta(ge=1)] = 500_000
    connections: Annotated[int, Meta(ge=1, le=32)] = 4
    delay: Annotated[float, Meta(ge=0, le=_DAY)] | None = None  # None leaves it to the fetcher
    timeout: Annotated[float, Meta(gt=0, le=_DAY)] = 30
    ignore_nofollow: bool = False
    ignore_noindex: bool = False
    render: bool = False
    headers: dict[str, str] = {}
    cookies: dict[str, str] = {}
    auth: str | None = None  # user:password
    proxy: str | None = None
    ca_bundle: str | None = None

    @property
    def has_credentials(self) -> bool:
        return bool(self.auth or self.cookies) or any(name.lower() not in _PUBLIC_HEADERS for name in self.headers)

    @property
    def has_cookies(self) -> bool:
        return bool(self.cookies) or "cookie" in map(str.lower, self.headers)

    def __repr__(self) -> str:
        return "CrawlSettings(…)"  # keeps credentials out of logs and tracebacks
