"""Auditing the sites of a workspace. Nothing is fetched."""

import time
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from cala_core.audit import examine
from cala_core.audit.findings import Audit, Change, Visits, visits_to, weightiest_first
from cala_core.audit.wording import CHANGE_DAYS
from cala_core.model.tree import Hierarchy
from indexer.logs.saved import page_views
from indexer.sources.scope import Scope
from indexer.workspace import SiteRecord, Workspace
from indexer.workspace.runs import RunLog


def audit(data: Path | str = "cala-data", site: str | None = None) -> Audit:
    """Audit every site, or the one with that key or URL."""
    workspace = Workspace(data)
    records = [workspace.one_site(site)] if site else workspace.sites()
    return Audit.of_all([audit_site(workspace, record) for record in records])


def audit_site(workspace: Workspace, site: SiteRecord) -> Audit:
    visits = page_views(workspace.folder, site.key)
    tree, graph, _ = workspace.structure(site.key)
    pages = sorted(workspace.pages(site.key, with_text=False), key=lambda page: page.url)
    is_missing = _missing_test(site, tree, workspace.missing(site.key))
    found = examine(tree, graph, pages, workspace.redirects(site.key), is_missing, visits)
    changes = weightiest_first(_recent_changes(RunLog(workspace.folder), site.key, tree, visits))
    return replace(found, sites=[site.key], changes=changes)


def audit_basis(workspace: Workspace, site: SiteRecord) -> object:
    """Equal for as long as the site's audit would be, and much sooner told."""
    runs = RunLog(workspace.folder).changes(site.key, _first_moment())
    return site, [ended for ended, _ in runs], page_views(workspace.folder, site.key)


def _missing_test(site: SiteRecord, tree: Hierarchy, not_found: Collection[str]) -> Callable[[str], bool]:
    """A crawl has asked for each link of the site. For a folder, only the disk can tell."""
    scope, is_folder = Scope(site.root), Path(site.source).is_dir()

    def is_missing(url: str) -> bool:
        own = scope.own(url)
        if not (is_folder and own):
            return (own or url) in not_found
        path = Path(site.source, unquote(own[len(scope.root) :].partition("?")[0]).strip("/"))
        try:
            return not (tree.find(own) or path.exists() or Path(f"{path}.html").exists())
        except OSError:  # no file can have so long a name
            return True

    return is_missing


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
