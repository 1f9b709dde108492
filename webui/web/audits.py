"""Each site's audit, made in the background and kept until the site, its runs or its visits change."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from cala_core.audit.findings import Audit
from indexer.audit import audit_basis, audit_site
from indexer.workspace import Workspace

_worker = ThreadPoolExecutor(1, "cala-audit")
_audits: dict[tuple[Path, str], tuple[object, Future[Audit]]] = {}


def latest_audit(data: Path, site: str, patience: float | None) -> Audit | None:
    """None if it takes more seconds than that. Raises `CalaError` if the workspace lacks the site."""
    workspace = Workspace(data)
    record = workspace.one_site(site)
    basis = audit_basis(workspace, record)
    known, audit = _audits.get((data, site), (None, None))
    if not audit or known != basis or (audit.done() and audit.exception()):
        audit = _worker.submit(audit_site, workspace, record)
        _audits[data, site] = basis, audit
    return audit.result() if wait([audit], patience).done else None
