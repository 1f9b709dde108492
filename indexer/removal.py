"""Taking a page or a site out at once."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.urls import normalize, page_key
from indexer.backends import Backend
from indexer.config import Config
from indexer.publishing import EMBEDDED, Publisher, changing, publish_stored
from indexer.workspace import SiteRecord, Workspace, read_sites
from indexer.workspace.store import SiteStore


class Removal(Struct, frozen=True):
    site: str
    page: str | None  # None if the whole site went
    remains_in: tuple[str, ...]  # clusters that the site was published to, and that were not given


def remove(
    url: str, data: str | Path = "cala-data", config: Config | None = None, clusters: Mapping[str, Backend] = {}
) -> Removal:
    """Remove the page at `url`, with its aliases; or a whole site, if `url` is its key, its root or its home page."""
    publisher, workspace = Publisher(Path(data), config or Config(), clusters), Workspace(data)
    address = normalize(url) or normalize(f"http://{url}") or url
    with changing(Path(data)) as database:
        database.execute("PRAGMA secure_delete = ON")
        sites = sorted(read_sites(database), key=lambda site: -len(site.key))
        for site in sites:
            tree = workspace.hierarchy(site.key)
            node = tree.find(address)
            if page_key(address).rstrip("/") == site.key.rstrip("/") or (node and node.key == tree.home):
                publisher.withdraw(SiteStore(database, site.key))
                return _removal(site, None, clusters)
            if node:
                store = SiteStore(database, site.key)
                contents = store.contents()
                for name in (node.key, *node.aliases):
                    contents.copies.pop(name, None)
                    contents.redirects.pop(name, None)
                publish_stored(publisher, store, contents)
                return _removal(site, node.key, clusters)
    raise CalaError(f"{url} is no page or site in {data}; the sites are {', '.join(site.key for site in sites)}.")


def _removal(site: SiteRecord, page: str | None, clusters: Mapping[str, Backend]) -> Removal:
    return Removal(site.key, page, tuple(sorted(site.published.keys() - {EMBEDDED, *clusters})))
