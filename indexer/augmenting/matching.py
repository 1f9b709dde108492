"""Which page a foreign document is, and why some are none."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from cala_core.model.place import Place
from cala_core.search.results.links import MOST_CHILDREN
from cala_core.urls import host_key, origin, path_key, split
from indexer.augmenting.documents import Addition, Addressing
from indexer.augmenting.visibility import Visibility, privacy_of_sites
from indexer.elastic.connection import Json
from indexer.workspace import Workspace
from indexer.workspace.withheld import read_withheld

_EXAMPLES = 3


class Mismatch(Struct):
    """Documents that match no page for the same likely reason."""

    cause: str
    documents: int
    examples: list[str]


class Matcher:
    """`hits` goes through all of the index's documents."""

    def __init__(self, data: Path, addressing: Addressing, hits: Callable[[], Iterable[Json]]) -> None:
        self._addressing = addressing
        self._hits = hits
        workspace, is_private, removed = Workspace(data), privacy_of_sites(data), read_withheld(data)
        if removed.is_empty():
            workspace.sites()  # raises if there are none
        self._trees = {site: workspace.hierarchy(site) for site in is_private}
        self._estates = workspace.estates() if len(is_private) > 1 else self._trees
        self._visibility = Visibility(is_private, self._trees, removed)
        self._find = self._visibility.find
        self._origins = list(dict.fromkeys(site for tree in self._trees.values() for site in tree.origins()))
        self._hosts = set(map(host_key, self._origins))
        self._mismatches: dict[str, Mismatch] = {}

    def is_page(self, hit: Json) -> bool:
        """If not, the document is counted as a mismatch."""
        written = self._addressing.written(hit)
        url = written and self._addressing.meant(written)
        if url and self._find(url):
            return True
        cause = self._cause(written, url)
        mismatch = self._mismatches.setdefault(cause, Mismatch(cause, 0, []))
        mismatch.documents += 1
        if len(mismatch.examples) < _EXAMPLES:
            mismatch.examples.append(url or written or hit["_id"])
        return False

    def addition(self, hit: Json, old: Addition | None) -> Addition | None:
        """What the document should hold in place of `old`."""
        readings = self._addressing.readings(hit)
        match, restriction = self._visibility.of_document(readings, old)
        if match and not restriction.removed:
            site, page = match
            place = Place.within(site, self._estates[site], self._estates[site].nodes[page.key])
            if restriction.private:
                # Their index may be public, and hold just those of the site's pages that need no login.
                place.children = [child for child in place.children if child.url in self._pages_in_index]
                place.child_count = len(place.children)
            place.children = place.children[:MOST_CHILDREN]
            return Addition(**structs.asdict(place), private=restriction.private)
        if old and old.site not in self._trees and not restriction.removed and old.private == restriction.private:
            return old  # another workspace's
        if restriction.private:
            return Addition.private_mark(old.url if old else readings[0])
        return None

    def mismatches(self) -> list[Mismatch]:
        return sorted(self._mismatches.values(), key=lambda mismatch: -mismatch.documents)

    @cached_property
    def _pages_in_index(self) -> set[str]:
        urls = (url for hit in self._hits() for url in self._addressing.readings(hit))
        return {match[1].key for match in map(self._find, urls) if match}

    def _cause(self, written: str | None, url: str | None) -> str:
        if not written:
            return f"no URL in the field {self._addressing.field!r}; name the right one with --url-field"
        if not url:
            if written.startswith("/") and (home := self._origin_with(written)):
                return f"a path without a host; try --map /={home}/"
            return "not the URL of a web page; --map FROM=TO can make it one"
        if host_key(url) not in self._hosts:
            if home := self._origin_with(url):
                return f"another host or port; try --map {origin(url)}={home}"
            return "a host that the workspace lacks; add it with `cala index URL`, or use --map FROM=TO"
        if "?" in url and self._find(url.partition("?")[0]):
            return "a known page, with parameters that no link of the site has"
        return "not found by the crawl: gone, unlinked, excluded, or newer than the last `cala index`"

    def _origin_with(self, url: str) -> str | None:
        """Where the same path is a page."""
        _, path, query = split(url)
        return next((home for home in self._origins if self._find(f"{home}{path}?{query}")), None)


def start_of(urls: Iterable[str]) -> str | None:
    """Where to begin a crawl that finds most of `urls`: on their commonest host, the last page above them all."""
    hosts: dict[str, list[str]] = {}
    for url in urls:
        hosts.setdefault(host_key(url), []).append(url)
    if not hosts:
        return None
    found = max(hosts.values(), key=len)
    [(home, _)] = Counter(map(origin, found)).most_common(1)
    pages, paths = set(map(path_key, found)), [f"{split(url)[1].rstrip('/')}/" for url in found]
    folder = min(paths, key=len) if len(pages) > 1 else "/"
    while folder != "/" and not (path_key(folder) in pages and all(path.startswith(folder) for path in paths)):
        folder = folder[: folder.rindex("/", 0, -1) + 1]
    return home + folder
