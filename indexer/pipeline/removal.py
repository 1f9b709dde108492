"""Taking a page, one of its addresses, a host or a site out at once."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy, Node
from cala_core.urls import host_key, normalize, page_key, split
from indexer.backends import Backend
from indexer.config import Config
from indexer.logs.saved import delete_study
from indexer.logs.search_counts import forget_counts
from indexer.pipeline.publishing import NO_CLUSTERS, NamedClusters, Publisher
from indexer.pipeline.republishing import changing, follow_crossing_pins, reduce_to
from indexer.searcher import Searcher
from indexer.sources.scope import Scope
from indexer.workspace import SiteRecord, Workspace, read_sites
from indexer.workspace.records import Contents
from indexer.workspace.store import SiteStore
from indexer.workspace.withheld import note_removed


class Removal(Struct, frozen=True):
    site: str
    page: str | None  # None if the whole site went
    alias_of: str | None = None  # if `page` was only another address of this page, which stays
    notes: tuple[str, ...] = ()  # on what else has changed for visitors
    host_pages: int = 0  # if `page` stood for one of the site's further hosts, how many pages went with it


def remove(
    url: str, data: str | Path = "cala-data", config: Config | None = None, clusters: NamedClusters = NO_CLUSTERS
) -> Removal:
    """Remove the page at `url` with its aliases, or only an alias, or a site or further host by its key or home."""
    with changing(Path(data), clusters) as publisher:
        publisher.database.execute("PRAGMA secure_delete = ON")
        remover = _Remover(Path(data), publisher, config or Config(), url)
        removal = remover.remove_site() or remover.remove_host() or remover.remove_page() or remover.remove_leftover()
        follow_crossing_pins(publisher)
        if faults := publisher.finish():
            raise CalaError("\n".join([f"{url} is out of {data}, but not yet of every cluster.", *faults]))
        if not removal:
            keys = ", ".join(site.key for site in Workspace(data).sites())
            raise CalaError(f"{url} is no page or site in {data}; the sites are {keys}.")
        return replace(removal, notes=tuple(remover.notes))


class _Remover:
    def __init__(self, data: Path, publisher: Publisher, config: Config, url: str) -> None:
        self.notes: list[str] = []
        self._config = config
        self._data = data
        self._publisher = publisher
        self._given = url if "://" in url else f"http://{url}"
        self._address = normalize(self._given) or url
        self._key = Scope(self._given.rstrip("/") + "/").key if "?" not in url else ""
        self._sites = sorted(read_sites(publisher.database), key=lambda site: -len(site.key))
        self._trees = {site.key: Workspace(data).hierarchy(site.key) for site in self._sites}

    def remove_site(self) -> Removal | None:
        for site in self._sites if "#" not in self._given else ():  # a link to a part of the home page names no site
            if site.key == self._key or _is_same_address(self._given, self._trees[site.key].home):
                return self._withdraw(site.key, private=site.private)
        return None

    def remove_host(self) -> Removal | None:
        host = host_key(self._address)
        for site in self._sites if "#" not in self._given else ():
            if host not in site.outline.further_hosts:
                continue
            pages = [node for node in self._trees[site.key].nodes.values() if node.url and host_key(node.url) == host]
            home = next((page for page in pages if f"{host}/" in map(page_key, (page.key, *page.aliases))), None)
            if self._key == f"{host}/" or (home and _is_same_address(self._given, home.key)):
                self._drop(site, {url for page in pages for url in (page.key, *page.aliases)})
                return Removal(site.key, self._address, host_pages=site.outline.further_hosts[host])
        return None

    def remove_page(self) -> Removal | None:
        """A public site and a private one within it may both have the page."""
        removals = []
        for site in self._sites:
            if page := (tree := self._trees[site.key]).find(self._address):
                if page.key != tree.home and _is_spelling(self._address, page.key):
                    self._drop(site, {page.key, *page.aliases})
                    removals.append(Removal(site.key, page.key))
                else:
                    self._drop_alias(site, tree, page)
                    removals.append(Removal(site.key, self._address, page.key))
        return next(iter(removals), None)

    def remove_leftover(self) -> Removal | None:
        """What an index has and the workspace has not, because an earlier command broke off or missed a cluster."""
        publisher = self._publisher
        if self._key in publisher.clusters.sites() | publisher.embedded.sites():
            return self._withdraw(self._key, private=False)
        found = None
        backends: list[Backend] = [publisher.embedded, *publisher.clusters.named()]
        for backend in backends:
            with suppress(CalaError):  # it has no index
                if self._key in backend.snapshot().sites:
                    found = Removal(self._key, None)
                elif placement := Searcher(backend).locate([self._address])[0]:
                    found = Removal(placement.site, self._address)
        if found and not found.page:
            return self._withdraw(found.site, private=False)
        if found and found.site not in self._trees:
            raise CalaError(f"{found.page} is a page of {found.site}, which {self._data} lacks: index or remove that.")
        for site in self._sites:
            if publisher.clusters.are_behind(site) or not site.fingerprint or (found and found.site == site.key):
                store = SiteStore(publisher.database, site.key)
                self._reduce(store, store.contents(), force=True)
        return found

    def _withdraw(self, site: str, *, private: bool) -> Removal:
        note_removed(self._data, site, None, private=private)
        delete_study(self._data, site)
        forget_counts(self._data, site)
        self._publisher.clusters.claim(site)
        self._publisher.withdraw(site)
        return Removal(site, None)

    def _drop_alias(self, site: SiteRecord, tree: Hierarchy, page: Node) -> None:
        names = {alias for alias in page.aliases if page_key(alias) == page_key(self._address)}
        store = SiteStore(self._publisher.database, site.key)
        contents = store.contents()
        if names.isdisjoint({*contents.copies, *contents.redirects}):
            raise CalaError(f"{self._address} is the home page. To remove the whole site, give its key: {site.key}")
        contents.drop(names)
        contents.redirects |= {url: page.key for url, target in contents.redirects.items() if target in names}
        if site.start in names:
            store.record = replace(site, start=tree.home)
        self._reduce(store, contents)

    def _drop(self, site: SiteRecord, urls: set[str]) -> None:
        note_removed(self._data, site.key, urls, private=site.private)
        self._publisher.runs.forget_pages(site.key, urls)
        forget_counts(self._data, site.key, urls)
        store = SiteStore(self._publisher.database, site.key)
        contents = store.contents()
        contents.drop(urls)
        self._reduce(store, contents)

    def _reduce(self, store: SiteStore, contents: Contents, force: bool = False) -> None:
        self._publisher.clusters.claim(store.key)
        self.notes += reduce_to(contents, store, self._publisher, self._config, force)


def _is_spelling(url: str, page: str) -> bool:
    """Many hosts serve `a.html` as `a`."""
    return page_key(url) in (page_key(page), page_key(page).removesuffix(".html"))


def _is_same_address(url: str, other: str) -> bool:
    """Stricter than `page_key`: only the scheme, `www.` and a last slash may differ."""
    (_, path, query), (_, other_path, other_query) = split(url), split(other)
    is_same_path = path.rstrip("/").rpartition("/")[2] == other_path.rstrip("/").rpartition("/")[2]
    return page_key(url) == page_key(other) and is_same_path and query == other_query
