"""`cala.toml`'s [crawl]: what to fetch, how fast, and with which credentials."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from indexer.sources.host_patterns import parse_patterns

# Headers that ask for a form of the page and say nothing of who is asking.
_PUBLIC_HEADERS = ("user-agent", "accept", "accept-language", "from")
_DAY = 24 * 3600


class CrawlSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    hosts: tuple[str, ...] | str | None = None  # None leaves a site those that it was last indexed with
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

    def __post_init__(self) -> None:
        self.host_patterns()

    def host_patterns(self, remembered: tuple[str, ...] = ()) -> tuple[str, ...]:
        if self.hosts is None:
            return remembered
        return parse_patterns([self.hosts] if isinstance(self.hosts, str) else self.hosts)

    def without_credentials(self) -> "CrawlSettings":
        headers = {name: value for name, value in self.headers.items() if name.lower() in _PUBLIC_HEADERS}
        return replace(self, headers=headers, cookies={}, auth=None)

    @property
    def has_credentials(self) -> bool:
        return bool(self.auth or self.cookies) or any(name.lower() not in _PUBLIC_HEADERS for name in self.headers)

    @property
    def has_cookies(self) -> bool:
        return bool(self.cookies) or "cookie" in map(str.lower, self.headers)

    def __repr__(self) -> str:
        return "CrawlSettings(…)"  # keeps credentials out of logs and tracebacks
