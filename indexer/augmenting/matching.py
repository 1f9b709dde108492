"""Which page a foreign document is, and why some are none."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct, structs

from cala_core.hierarchy import Node
from cala_core.place import Place
from cala_core.search.links import MOST_CHILDREN
from cala_core.urls import host_key, origin, path_key, split
from indexer.augmenting.documents import Addition, Addressing
from indexer.workspace import SiteRecord, Workspace

_EXAMPLES = 3


class Mismatch(Struct):
    """Documents that match no page for the same likely reason."""

    cause: str
    documents: int
    examples: list[str]


class Matcher:
    def __init__(self, workspace: Workspace, addressing: Addressing) -> None:
        self._addressing = addressing
        self._sites = sorted(workspace.sites(), key=lambda site: -len(site.key))  # the innermost first
        self._trees = {site.key: workspace.hierarchy(site.key) for site in self._sites}
        self._origins = list(dict.fromkeys(origin(tree.home) for tree in self._trees.values()))
        self._hosts = set(map(host_key, self._origins))
        self._mismatches: dict[str, Mismatch] = {}

    def addition(self, written: str | None, name: str) -> Addition | None:
        """What to add to the document with this URL. If nothing, it is counted under its URL or else its `name`."""
        url = written and self._addressing.meant(written)
        if url and (found := self._find(url)):
            site, page = found
            place = Place.within(site.key, self._trees[site.key], page, MOST_CHILDREN)
            return Addition(**structs.asdict(place), private=site.private)
        cause = self._cause(written, url)
        mismatch = self._mismatches.setdefault(cause, Mismatch(cause, 0, []))
        mismatch.documents += 1
        if len(mismatch.examples) < _EXAMPLES:
            mismatch.examples.append(url or written or name)
        return None

    def has_left(self, addition: Addition) -> bool:
        """Whether it describes a page that one of our sites had, and has no longer."""
        return addition.site in self._trees and not self._find(addition.url)

    def mismatches(self) -> list[Mismatch]:
        return sorted(self._mismatches.values(), key=lambda mismatch: -mismatch.documents)

    def _find(self, url: str) -> tuple[SiteRecord, Node] | None:
        return next(((site, page) for site in self._sites if (page := self._trees[site.key].find(url))), None)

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
