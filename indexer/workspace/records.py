"""The values that the workspace stores."""

from collections.abc import Collection
from typing import Any

from msgspec import Struct

from cala_core.extract.directives import Directives
from cala_core.overrides.unmet import Unmet
from cala_core.urls import origin, split


class SiteSummary(Struct, frozen=True):
    """What mining found, in brief."""

    pages: int = 0
    depth: int = 0  # levels below the home page
    main_menu: tuple[str, ...] = ()
    subsites: tuple[str, ...] = ()
    unplaced: int = 0
    classes: tuple[str, ...] = ()
    hidden: int = 0  # pages that are kept out of results
    unmet_pins: tuple[str, ...] = ()  # each with its reason
    not_found: tuple[Unmet, ...] = ()  # what the owner has named, and only another site can have
    unused: tuple[Unmet, ...] = ()  # those of both that only mining can tell: readings and class patterns
    unmatched_selectors: tuple[str, ...] = ()
    further_hosts: dict[str, int] = {}  # the `host_key` of each beside the home page's, and its pages


class Given(Struct, frozen=True, omit_defaults=True):
    """What a command gave beside a site's source and `cala.toml`. No secret is among it."""

    more: tuple[str, ...] = ()
    base_url: str | None = None
    start: str | None = None
    crawl: dict[str, Any] = {}


class SiteRecord(Struct, frozen=True, kw_only=True):
    key: str  # host and folder, such as "example.org/docs/"
    source: str  # the address or path that it was last indexed from
    start: str  # the home page, or a URL that leads to it
    private: bool = False  # some page was fetched with credentials
    outline: SiteSummary = SiteSummary()
    run: int = 0  # the last run that was published
    fingerprint: bytes = b""  # of all that went into what the embedded index holds; empty if that is not known
    focused: bool = False  # only some URL classes were fetched, so the classes are not learnt anew
    listed: bool = False  # it has an entry of its own in `cala.toml`, so it never becomes a part of another site
    ignore_noindex: bool = False
    hosts: tuple[str, ...] = ()  # the patterns of `--hosts`
    given: Given | None = None  # to its last whole run

    @property
    def root(self) -> str:
        """The URL of its folder."""
        return origin(self.start) + "/".join(split(self.start)[1].split("/")[: self.key.count("/")]) + "/"


class StoredCopy(Struct, frozen=True, array_like=True, gc=False):
    """What is known of a stored page without loading it."""

    url: str
    etag: str = ""  # of a file: its size and times
    modified: str = ""
    checksum: bytes = b""  # of what was fetched
    extractor: bytes = b""  # see `extractor_version`
    digest: bytes = b""  # of what was extracted
    private: bool = False
    fetched: float = 0.0
    needs_script: bool = False
    directives: Directives = Directives()  # of the headers that it came with
    content_type: str = ""
    move: tuple[str, str] | None = None  # the root that it was fetched under, and the public one
    mode: bytes = b""  # a digest of its `FetchMode`

    @property
    def has_body(self) -> bool:
        """Format 1 kept neither the bytes nor how they were fetched."""
        return bool(self.mode)


class Contents(Struct):
    """What a site consists of."""

    copies: dict[str, StoredCopy] = {}
    redirects: dict[str, str] = {}
    hidden: set[str] = set()  # pages that were only passed through: they are mined, but kept out of results
    leads: dict[str, list[str]] = {}  # what the sitemaps, or a page that now refuses, led to when they last answered
    dead_ends: dict[str, str] = {}  # URLs at which a visitor got no page when they were last asked for, and why

    def drop(self, urls: Collection[str]) -> None:
        for url in urls:
            self.copies.pop(url, None)
            self.redirects.pop(url, None)
            self.hidden.discard(url)
            self.dead_ends.pop(url, None)
        self.leads = {source: [url for url in led if url not in urls] for source, led in self.leads.items()}
