"""Sitemaps and their indexes: XML or plain text, gzipped or not."""

import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from cala_core.urls import normalize, resolve
from indexer.sources.fetcher import Fetcher, FetchError
from indexer.sources.limits import MAX_BYTES, MAX_REDIRECTS, MAX_SITEMAPS
from indexer.sources.scope import Scope


def read_sitemap(url: str, body: bytes) -> tuple[list[str], list[str]]:
    """Return the pages and the further sitemaps that `body` lists. Of a damaged file, what can be read."""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES)
        except zlib.error:
            return [], []
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith(b"http"):
        return [page for line in body.decode("utf-8", "replace").split() if (page := normalize(line))], []

    from lxml import etree

    found: dict[str, list[str]] = {"url": [], "sitemap": []}
    entries = etree.iterparse(BytesIO(body), tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False)
    with suppress(etree.XMLSyntaxError):
        for _, entry in entries:
            with suppress(UnicodeDecodeError):
                if (text := (entry.findtext("{*}loc") or "").strip()) and (target := resolve(url, text)):
                    found[str(entry.tag).rpartition("}")[2]].append(target)
            entry.clear()
    return found["url"], found["sitemap"]


class Sitemaps:
    """The pages in the sitemaps that robots.txt names, or else in those at the usual places."""

    def __init__(self, fetcher: Fetcher, scope: Scope, public: Scope) -> None:
        self.failed: dict[str, str] = {}  # sitemaps that may well exist, and why they could not be had
        self._fetcher = fetcher
        self._scope = scope
        self._public = public

    def pages(self) -> Iterator[str]:
        scope = self._scope
        named = [url for name in self._fetcher.robots(scope.root).sitemaps if (url := resolve(scope.root, name))]
        usual = [f"{scope.root}sitemap.xml"] + ([] if named else [f"{scope.origin}/sitemap.xml"])
        waiting = deque((url, 0) for url in named + usual)
        seen: set[str] = set()
        while waiting and len(seen) < MAX_SITEMAPS:
            listed, hops = waiting.popleft()
            # A staging site's files name the public host.
            url = scope.on_host(listed.replace(self._public.root, scope.root, 1))
            if not url or url in seen or hops > MAX_REDIRECTS or not self._fetcher.allows(url):
                continue
            seen.add(url)
            try:
                response = self._fetcher.request(url)
            except FetchError as error:
                self.failed[url] = error.reason
                continue
            if response.location:
                waiting.append((response.location, hops + 1))
            elif response.status == 200:
                pages, sitemaps = read_sitemap(url, response.body)
                waiting.extend((sitemap, 0) for sitemap in sitemaps)
                yield from pages
            elif response.status >= 500 or response.status == 429:
                self.failed[url] = f"status {response.status}"
