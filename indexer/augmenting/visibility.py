"""Which of someone else's documents may be shown, given the workspace's private sites and what was removed from it.

Their crawler finds URLs that ours did not. So on a host that has or had a private site, a document is private unless
its URL is that of a page in a public site.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

from msgspec import Struct

from cala_core.model.tree import Hierarchy, Node
from cala_core.urls import host_key, page_key, path_key
from indexer.augmenting.documents import Addition
from indexer.workspace import read_sites
from indexer.workspace.database import FILE_NAME, connect, explained
from indexer.workspace.withheld import Withheld, fingerprint, folders_holding, host_fingerprint

_MOST_PARAMETERS = 8  # of a URL, whose every subset is tried

Match = tuple[str, Node]  # a site's key and its page


class Restriction(Struct, frozen=True):
    private: bool = False  # only for those who may see private sites
    removed: bool = False  # for nobody

    def __or__(self, other: "Restriction") -> "Restriction":
        return Restriction(self.private or other.private, self.removed or other.removed)


def privacy_of_sites(data: Path) -> dict[str, bool]:
    """Whether each site is private. Empty before the first run; raises `CalaError` if the workspace is unreadable."""
    with explained(data):
        if not (data / FILE_NAME).exists():
            return {}
    with connect(data) as database:
        return {site.key: site.private for site in read_sites(database)}


class Visibility:
    def __init__(self, is_private: Mapping[str, bool], trees: Mapping[str, Hierarchy], removed: Withheld) -> None:
        self._is_private = is_private
        self.trees = {site: trees[site] for site in sorted(trees, key=len, reverse=True)}
        self._removed = removed
        self._private = Withheld()
        for site in filter(is_private.get, is_private):
            self._private.add_site(site, trees[site], private=True)
        self._sites = set(map(fingerprint, is_private))
        self._public_hosts = {host_key(url) for site in trees if not is_private[site] for url in trees[site].origins()}
        self.has_removals = not removed.is_empty()
        self.hides_nothing = self._private.is_empty() and removed.is_empty()

    def find(self, url: str) -> Match | None:
        """The page that `url` names, in the innermost site that has it."""
        return next(((site, page) for site, tree in self.trees.items() if (page := tree.find(url))), None)

    def of_document(self, readings: Sequence[str], stored: Addition | None) -> tuple[Match | None, Restriction]:
        """The page that a document is: by its URL, or else by what an earlier run stored, as with another `--map`."""
        marked_private = bool(stored and stored.private)
        if readings and (match := self.find(readings[0])):
            return match, self._of_url(readings[0], match, marked_private)
        match = self.find(stored.url) if stored and stored.site else None
        restriction = self._of_url(stored.url, match, marked_private) if stored else Restriction()
        for url in readings:
            restriction |= self._of_url(url, None, marked_private)
        return match, restriction

    def _of_url(self, url: str, match: Match | None, marked_private: bool) -> Restriction:
        private, removed = self._private, self._removed
        site = self._innermost_site(url)
        in_private_site = site in private.private_sites or bool(match and self._is_private[match[0]])
        # An alias proves nothing: a members' page redirects to the public login form.
        if match and page_key(match[1].key) == page_key(url):
            return Restriction(in_private_site)
        in_removed_site = site is not None and site not in self._sites
        is_back = match and fingerprint(page_key(match[1].key)) in removed.pages
        is_removed = removed.pages and not is_back and not removed.pages.isdisjoint(_with_fewer_parameters(url))
        is_private = in_private_site or marked_private or self._may_be_private(url)
        return Restriction(is_private, in_removed_site or bool(is_removed))

    def _innermost_site(self, url: str) -> str | None:
        known = (self._sites, self._removed.sites, self._removed.private_sites)
        return next((folder for folder in folders_holding(url) if any(folder in sites for sites in known)), None)

    def _may_be_private(self, url: str) -> bool:
        host, records = host_key(url), (self._private, self._removed)
        if any(fingerprint(host) in record.private_hosts for record in records):
            return True
        # A private site under another name: on another port, or on a staging host that `--map` does not cover.
        return host not in self._public_hosts and any(
            host_fingerprint(url) in record.private_host_names or fingerprint(path) in record.private_paths
            for record in records
            for path in (path_key(url), path_key(url).partition("?")[0])
        )


def _with_fewer_parameters(url: str) -> Iterator[str]:
    """Fingerprints of the page itself and of those that it may be a view of, as `/a?id=1&print` is of `/a?id=1`."""
    key = page_key(url)
    yield fingerprint(key)
    address, _, query = key.partition("?")
    parameters = query.split("&")[:_MOST_PARAMETERS]
    for count in range(len(parameters) + 1 if query else 0):
        for kept in combinations(parameters, count):
            yield fingerprint(f"{address}?{'&'.join(kept)}" if kept else address)
