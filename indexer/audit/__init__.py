"""Auditing the sites of a workspace. Nothing is fetched."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.audit import examine
from cala_core.audit.findings import Audit, Change, Visits, visits_to, weightiest_first
from cala_core.audit.wording import CHANGE_DAYS
from cala_core.model.tree import Hierarchy
from indexer.audit.routes import Routes
from indexer.logs.saved import page_views
from indexer.workspace import SiteRecord, Workspace
from indexer.workspace.runs import RunLog

_SITES_KEPT = 256


def audit(data: Path | str = "cala-data", site: str | None = None) -> Audit:
    """Audit every site, or the one with that key or URL."""
    workspace = Workspace(data)
    records = [workspace.one_site(site)] if site else workspace.sites()
    return Audit.of_all([audit_site(workspace, record) for record in records])


def audit_site(workspace: Workspace, site: SiteRecord) -> Audit:
    visits = page_views(workspace.folder, site.key)
    tree, graph, _ = workspace.structure(site.key)
    pages = sorted(workspace.pages(site.key, with_text=False), key=lambda page: page.url)
    routes = Routes(workspace, site, tree, pages)
    found = examine(tree, graph, pages, routes.follow, _inbound_links(workspace, site), visits)
    changes = weightiest_first(_recent_changes(RunLog(workspace.folder), site.key, tree, visits))
    return replace(found, sites=[site.key], notes=routes.notes, changes=changes)


def audit_basis(workspace: Workspace, site: SiteRecord) -> object:
    """Equal for as long as the site's audit would be, and much sooner told."""
    runs = RunLog(workspace.folder).changes(site.key, _first_moment())
    return workspace.sites(), [ended for ended, _ in runs], page_views(workspace.folder, site.key)


def _inbound_links(workspace: Workspace, site: SiteRecord) -> Iterator[str]:
    """A link on a private site leads no visitor to a public one."""
    for other in workspace.sites():
        if other.key != site.key and (site.private or not other.private):
            yield from _outbound_links(workspace.folder, other.key, msgpack.encode(other))


@lru_cache(maxsize=_SITES_KEPT)  # or each site's audit would read the pages of all
def _outbound_links(data: Path, site: str, version: bytes) -> set[str]:
    """Those to anything but its own pages. `version` is only for the cache."""
    pages = Workspace(data).pages(site, with_text=False)
    blocks = {block for page in pages for block in page.blocks}
    return {link.url for block in blocks for link in block.links if link.url} - {page.url for page in pages}


def _first_moment() -> float:
    return time.time() - CHANGE_DAYS * 86400


def _recent_changes(runs: RunLog, site: str, tree: Hierarchy, visits: Visits | None) -> Iterator[Change]:
    for ended, changes in runs.changes(site, _first_moment()):
        when = datetime.fromtimestamp(ended, UTC).isoformat(timespec="seconds")
        found = [
            *(Change(url=url, change="removed", time=when) for url in changes.removed),
            *(
                Change(url=move.url, change="moved", time=when, old_parent=move.old_parent, new_parent=move.new_parent)
                for move in changes.moved
            ),
            *(Change(url=url, change="added", time=when) for url in changes.added),
        ]
        for change in found:
            change.visits = visits_to([change.url], visits)
            if node := tree.find(change.url):
                change.title, change.redirects_to = node.title, node.key if node.key != change.url else None
            yield change
