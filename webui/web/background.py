"""What takes long on a large site is worked out in the background, and kept for as long as it holds."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from cala_core.audit.findings import Audit
from indexer.audit import audit_basis, audit_site
from indexer.workspace import SiteRecord, Workspace
from webui.web.service import current

T = TypeVar("T")

_worker = ThreadPoolExecutor(1, "cala-background")
_kept: dict[Hashable, tuple[object, Future[Any]]] = {}


def kept(name: Hashable, basis: object, work: Callable[[], T]) -> Future[T]:
    """`work` is done again once `basis` differs, or if it failed."""
    key = current().data, name
    known, result = _kept.get(key, (None, None))
    if not result or known != basis or (result.done() and result.exception()):
        result = _worker.submit(work)
        _kept[key] = basis, result
    return result


def audit_of(site: SiteRecord) -> Future[Audit]:
    workspace = Workspace(current().data)
    return kept(("audit", site.key), audit_basis(workspace, site), partial(audit_site, workspace, site))
