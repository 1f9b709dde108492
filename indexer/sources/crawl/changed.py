"""Which pages a site's sitemaps and feeds call new or changed."""

from collections.abc import Callable, Iterable
from itertools import islice

from lxml import etree

from cala_core.urls import moved, resolve
from indexer.sources.crawl.sitemaps import Sitemaps
from indexer.sources.fetch_log import end_of, sitemap_source
from indexer.sources.http.fetcher import Fetcher
from indexer.sources.scope import Scope
from indexer.workspace.partial_store import PartialStore
from indexer.workspace.store import SiteStore

_FEEDS = "//link[contains(@rel, 'alternate')][@type='application/rss+xml' or @type='application/atom+xml']/@href"
_MOST_FEEDS = 5


class ChangedPages:
    """Of one host. `lastmods` has each page that is due, with the time that is given for it, or 0."""

    def __init__(
        self,
        fetcher: Fetcher,
        fetched: Scope,
        public: Scope,
        store: SiteStore,
        admits: Callable[[str], bool],
        most: int,
    ) -> None:
        assert store.record
        redirects, seen = store.contents().redirects, store.lastmods()
        feeds = _feeds(store, end_of(redirects, store.record.start if public.own(store.record.start) else public.root))
        sitemaps = Sitemaps(fetcher, fetched, public)
        listed = list(
            islice(sitemaps.pages([feed for feed in feeds if public.on_host(feed) or fetched.on_host(feed)]), most)
        )
        self.failed, self.is_unlisted = sitemaps.failed, not listed

        def is_due(url: str, lastmod: float) -> bool:
            if url in seen:
                return lastmod not in (0, seen[url])
            return lastmod > store.live[url].fetched if url in store.live else url not in redirects

        latest: dict[str, float] = {}
        for given in listed:
            if url := public.own(moved(fetched.on_host(given) or given, (fetched.root, public.root))):
                latest[url] = max(latest.get(url, 0), sitemaps.lastmods.get(given, 0))
        self.lastmods = {url: lastmod for url, lastmod in latest.items() if is_due(url, lastmod) and admits(url)}


def with_sitemap_or_feed(roots: Iterable[str], store: PartialStore) -> list[str]:
    """Those of a site's further hosts that had one when they were last crawled."""
    contents = store.contents()
    homes = {root: end_of(contents.redirects, root) for root in roots}
    store.include(homes.values())
    return [
        root
        for root, home in homes.items()
        if contents.leads.get(sitemap_source(store.key, Scope(root))) or _feeds(store, home)
    ]


def _feeds(store: SiteStore, url: str) -> list[str]:
    """<link rel="alternate" type="application/rss+xml" href="/feed/">"""
    copy = store.live.get(url)
    page = etree.fromstring(store.body(copy), etree.HTMLParser()) if copy and copy.has_body else None
    hrefs = page.xpath(_FEEDS)[:_MOST_FEEDS] if page is not None else ()
    return [feed for href in hrefs if (feed := resolve(url, href.strip()))]
