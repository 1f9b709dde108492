"""The workspace: what was fetched and mined. Every search index is derived from it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.estate.sites import join_sites
from cala_core.model.link_graph import LinkGraph
from cala_core.model.page import Page
from cala_core.model.tree import Hierarchy, Node
from cala_core.overrides.unmet import Unmet
from cala_core.patterns.classes import UrlClasses
from cala_core.urls import page_key
from indexer.config.decisions import Decisions
from indexer.extraction.packing import Unpacker
from indexer.workspace.amendments import amended
from indexer.workspace.database import FILE_NAME, connect
from indexer.workspace.records import SiteRecord

__all__ = ["SiteRecord", "Workspace"]


class Workspace:
    """Reads the sites as they were last published. It holds nothing open, so threads may share it."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)

    def sites(self) -> list[SiteRecord]:
        """In the order they were first indexed. Raises `CalaError` if there is none."""
        with self._reading() as database:
            if sites := read_sites(database):
                return sites
        raise _nothing_in(self.folder)

    def holds(self, site: str) -> bool:
        with suppress(CalaError):
            return any(record.key == site for record in self.sites())
        return False

    def site_of(self, url: str) -> SiteRecord | None:
        """The site whose host and folder hold `url`; the innermost, if several do."""
        return next(iter(sites_holding(self.sites(), f"{page_key(url).partition('?')[0]}/")), None)

    def one_site(self, name: str | None) -> SiteRecord:
        """`name` is a site's key or one of its URLs, and is needed only where there are several."""
        sites = self.sites()
        named = [site for site in sites if name in (None, site.key)]
        if len(named) == 1:
            return named[0]
        if name and (site := self.site_of(name if "://" in name else f"https://{name}")):
            return site
        keys = ", ".join(site.key for site in sites)
        fault = f"There is no site {name}." if name else "Say with --site which site is meant."
        raise CalaError(f"{fault} The sites in {self.folder} are {keys}.")

    def structure(self, site: str) -> tuple[Hierarchy, LinkGraph, UrlClasses]:
        """All three from the same run, even while another is being published."""
        tree, graph, classes = self._mined(site, "hierarchy", "link_graph", "url_classes")
        return decode_hierarchy(tree), msgpack.decode(graph, type=LinkGraph), UrlClasses.from_json(classes)

    def hierarchy(self, site: str) -> Hierarchy:
        return decode_hierarchy(*self._mined(site, "hierarchy"))

    def estates(self, *, private_children: bool = False) -> dict[str, Hierarchy]:
        """The joined tree that each site is in. A public site's has no private one, unless with `private_children`."""
        trees = {site.key: self.hierarchy(site.key) for site in self.sites()}
        private = {site.key for site in self.sites() if site.private}
        public = {} if private_children else {key: tree for key, tree in trees.items() if key not in private}
        return join_sites(trees, private) | (join_sites(public, ()) if private else {})

    def url_classes(self, site: str) -> UrlClasses:
        return UrlClasses.from_json(self._mined(site, "url_classes")[0])

    def all_url_classes(self) -> dict[str, UrlClasses]:
        """By site. One that lies in another's folder comes first, so that its own classes are tried first."""
        keys = sorted((site.key for site in self.sites()), key=lambda key: -key.count("/"))
        return {key: self.url_classes(key) for key in keys}

    def decisions(self, site: str) -> Decisions | None:
        with self._reading() as database:
            is_kept = database.execute("SELECT 1 FROM sqlite_master WHERE name='decisions'").fetchone()
            return read_decisions(database, site) if is_kept else None

    def redirects(self, site: str) -> dict[str, str]:
        return msgpack.decode(self._mined(site, "redirects")[0], type=dict[str, str])

    def dead_ends(self, site: str) -> dict[str, str] | None:
        """The URLs that gave no page when they were last asked for, and why. None where format 1 kept no record."""
        with self._reading() as database:
            stored = read_mined(database, site, "dead_ends")
            return msgpack.decode(stored, type=dict[str, str]) if stored else None

    def pages(self, site: str, *, with_text: bool = True) -> list[Page]:
        """As extracted, duplicates and all. `assemble` takes them with `redirects` and the record's `start`."""
        with self._reading() as database:
            run = next((record.run for record in read_sites(database) if record.key == site), 0)
            unpack = Unpacker(read_blocks(database, site))
            rows = database.execute(
                "SELECT page FROM copies JOIN pages USING (id) WHERE site=? AND run<=?", (site, run)
            )
            return [unpack(page) if with_text else replace(unpack(page), text="") for (page,) in rows]

    def _mined(self, site: str, *names: str) -> list[bytes]:
        with self._reading() as database:
            if values := [value for name in names if (value := read_mined(database, site, name))]:
                return values
        keys = ", ".join(record.key for record in self.sites())
        raise CalaError(f"{self.folder} holds no site {site}; it holds {keys}.")

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        require_workspace(self.folder)
        with connect(self.folder) as database:
            database.execute("BEGIN")
            yield database


def require_workspace(folder: Path) -> None:
    if not (folder / FILE_NAME).is_file():
        raise _nothing_in(folder)


def _nothing_in(folder: Path) -> CalaError:
    return CalaError(f"Nothing has been indexed in {folder}: run `cala index` first, or give --data.")


def encode_hierarchy(hierarchy: Hierarchy) -> bytes:
    return msgpack.encode((hierarchy.home, list(hierarchy.nodes.values())))


def decode_hierarchy(data: bytes) -> Hierarchy:
    return Hierarchy.of(*msgpack.decode(data, type=tuple[str, list[Node]]))


def read_sites(database: sqlite3.Connection) -> list[SiteRecord]:
    rows = database.execute("SELECT record FROM sites ORDER BY rowid")
    return [msgpack.decode(record, type=SiteRecord) for (record,) in rows]


def read_mined(database: sqlite3.Connection, site: str, name: str) -> bytes | None:
    row = database.execute("SELECT value FROM mined WHERE site=? AND name=?", (site, name)).fetchone()
    return amended(database, site, name, row[0]) if row else None


def read_decisions(database: sqlite3.Connection, site: str) -> Decisions | None:
    """Those that a site was last published with. Format 1 kept none."""
    row = database.execute("SELECT value FROM decisions WHERE site=?", (site,)).fetchone()
    return msgpack.decode(row[0], type=Decisions) if row else None


def read_blocks(database: sqlite3.Connection, site: str) -> dict[bytes, bytes]:
    return dict(database.execute("SELECT digest, packed FROM blocks WHERE site=?", (site,)))


def found_nowhere(sites: list[SiteRecord]) -> list[Unmet]:
    """What the owner has named, and every site that could have it lacks."""
    lacking = {site.key: set(site.outline.not_found) for site in sites}
    faults = dict.fromkeys(fault for site in sites for fault in site.outline.not_found)
    holders = {fault: sites_holding(sites, f"{page_key(fault.name)}/") or sites for fault in faults}
    return [fault for fault in faults if all(fault in lacking[site.key] for site in holders[fault])]


def sites_holding(sites: list[SiteRecord], key: str) -> list[SiteRecord]:
    """The innermost first, and last those that have its host as a further one."""
    around = sorted((site for site in sites if key.startswith(site.key)), key=lambda site: -len(site.key))
    return around + [site for site in sites if key.partition("/")[0] in site.outline.further_hosts]
