"""Sitemaps and their indexes: XML, RSS, Atom or plain text, gzipped or not."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime

from lxml import etree
from lxml.etree import _Element as Element
from msgspec import Struct

from cala_core.urls import moved, normalize, resolve
from indexer.sources.http.decompression import GZIP_MAGIC, Undecodable, decompress
from indexer.sources.http.fetcher import Fetcher, FetchError, Refused
from indexer.sources.limits import MAX_SITEMAPS
from indexer.sources.scope import Scope

_NOT_A_SITEMAP = "not a sitemap"
_EMPTY = "empty answer"
_ROOTS = ("urlset", "sitemapindex", "rss", "RDF", "feed")
_TIMES = ("lastmod", "updated", "pubDate", "date", "published")  # of sitemaps, Atom and RSS
_DAY_ANYWHERE = 36 * 3600  # seconds from its start in UTC until it is over in every time zone
_CHUNK = 2**16  # bytes of XML parsed at a time


class Sitemap(Struct):
    pages: list[str] = []
    sitemaps: list[str] = []
    fault: str = ""  # why these may not be all that it should list
    lastmods: dict[str, float] = {}  # when its pages last changed, where it says so


def read_sitemap(url: str, body: bytes) -> Sitemap:
    """Of a damaged file, what can be read."""
    if body.startswith(GZIP_MAGIC):
        try:
            body = decompress(body, "gzip")
        except Undecodable as error:
            sitemap = _read_xml(url, error.intact)
            return Sitemap(sitemap.pages, sitemap.sitemaps, str(error), sitemap.lastmods)
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith(b"http"):
        return Sitemap([page for line in body.decode("utf-8", "replace").split() if (page := normalize(line))])
    return _read_xml(url, body) if body else Sitemap(fault=_EMPTY)


def _read_xml(url: str, body: bytes) -> Sitemap:
    sitemap, root, is_whole = Sitemap(), None, False
    # The parser is never closed, since it would then make up the end tags that a cut file lacks.
    parser = etree.XMLPullParser(("start", "end"), recover=True, resolve_entities=False)
    with suppress(etree.XMLSyntaxError):
        for start in range(0, len(body), _CHUNK):
            parser.feed(body[start : start + _CHUNK])
            for event, element in parser.read_events():
                root = element if root is None else root
                if event == "end":
                    is_whole |= element is root
                    with suppress(UnicodeDecodeError):
                        _read_entry(url, element, sitemap)
    with suppress(UnicodeDecodeError):
        if root is not None and _name(root) in _ROOTS:
            sitemap.fault = "" if is_whole else "XML cut short or damaged"
            return sitemap
    sitemap.fault = _NOT_A_SITEMAP
    return sitemap


def _read_entry(url: str, element: "Element", sitemap: Sitemap) -> None:
    if (name := _name(element)) not in ("url", "sitemap", "item", "entry"):
        return
    hrefs = [element.findtext("{*}loc")]
    # RSS has the URL as a link's text. Atom has it as `href`, and so has a sitemap for a page's translations.
    links = (link for link in element.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    hrefs += [link.get("href") or link.text for link in links]
    urls = [found for href in hrefs if href and href.strip() and (found := resolve(url, href.strip()))]
    (sitemap.sitemaps if name == "sitemap" else sitemap.pages).extend(urls)
    if urls and (times := [_seconds(child.text or "") for child in element if _name(child) in _TIMES]):
        sitemap.lastmods[urls[0]] = max(times)
    element.clear()


def _seconds(text: str) -> float:
    """Since the epoch, from ISO 8601 or RFC 822; 0 if it is neither.

    A bare day counts as its start while it lasts, and then as its end, since the page may have been edited twice on it.
    """
    with suppress(ValueError):
        start = datetime.combine(date.fromisoformat(text.strip()), datetime.min.time(), UTC).timestamp()
        return end if (end := start + _DAY_ANYWHERE) <= time.time() else start
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text.strip())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return 0


def _name(element: "Element") -> str:
    return str(element.tag).rpartition("}")[2]


class Sitemaps:
    """The pages in the sitemaps that robots.txt names, and in those at the usual places."""

    def __init__(self, fetcher: Fetcher, scope: Scope, public: Scope) -> None:
        self.failed: dict[str, str] = {}  # sitemaps that should exist, and why they could not be read in full
        self.lastmods: dict[str, float] = {}  # of the pages so far
        self._fetcher = fetcher
        self._scope = scope
        self._public = public

    def pages(self, feeds: Sequence[str] = ()) -> Iterator[str]:
        scope = self._scope
        names = (resolve(scope.root, name) for name in self._fetcher.robots(scope.root).sitemaps)
        named = [self._spelled(url) for url in names if url]
        guesses = [f"{scope.root}sitemap.xml"] + ([] if named else [f"{scope.origin}/sitemap.xml"])
        seen: set[str] = set()
        waiting = deque(
            [(url, False) for url in named] + [(url, True) for url in (*guesses, *map(self._spelled, feeds))]
        )
        while waiting:
            url, is_guess = waiting.popleft()
            if url in seen:
                continue
            if len(seen) == MAX_SITEMAPS:
                self.failed[url] = f"the site has more than {MAX_SITEMAPS:,} sitemaps"
                return
            seen.add(url)
            sitemap = self._fetch(url, is_guess)
            if sitemap.fault:
                self.failed[url] = sitemap.fault
            self.lastmods |= {page: max(at, self.lastmods.get(page, 0)) for page, at in sitemap.lastmods.items()}
            waiting.extendleft((self._spelled(inner), False) for inner in reversed(sitemap.sitemaps))
            # One on another host may serve many sites.
            yield from (page for page in sitemap.pages if scope.on_host(url) or scope.own(self._spelled(page)))

    def _fetch(self, url: str, is_guess: bool) -> Sitemap:
        """At a guessed address, the ways in which sites answer for a file that they lack are no fault."""
        try:
            response = self._fetcher.get_resource(url)
        except FetchError as error:
            sitemap, may_be_absent = Sitemap(fault=error.reason), isinstance(error, Refused)
        else:
            if (status := response.status) == 200:
                sitemap = read_sitemap(response.url, response.body)
                may_be_absent = sitemap.fault in (_NOT_A_SITEMAP, _EMPTY)
            else:
                sitemap, may_be_absent = Sitemap(fault=f"status {status}"), status < 500 and status not in (408, 429)
        if is_guess and may_be_absent:
            sitemap.fault = ""
        return sitemap

    def _spelled(self, url: str) -> str:
        """`url` as it is fetched. A staging site's files name the public host."""
        url = moved(self._public.own(url) or url, (self._public.root, self._scope.root))
        return self._scope.on_host(url) or url
