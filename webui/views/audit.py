"""The owner's audit of a site's structure."""

from concurrent.futures import Future, wait
from math import ceil

from flask import Response, abort, request

from cala_core.audit.findings import Audit
from cala_core.audit.links import MOST_SOURCES
from cala_core.audit.wording import CHECKS, as_csv, describe
from cala_core.urls import origin
from indexer.workspace import Workspace
from webui.views.listing import Pager
from webui.web.access import OwnerPages, chosen_site, visible_sites
from webui.web.background import audit_of
from webui.web.parameters import page_number
from webui.web.rendering import render
from webui.web.service import current

pages = OwnerPages("audit", __name__)

_ROWS = 50  # on one page
_PATIENCE = 5  # seconds


@pages.get("/audit")
def index() -> str:
    site = chosen_site()
    values = {"sites": visible_sites(), "site": site, "checks": CHECKS, "listed": MOST_SOURCES}
    values["origin"] = origin(visible_sites()[site].home) + "/"  # is left out of addresses
    if not wait([work := _audit()], _PATIENCE).done:
        return render("audit/audit.html", **values, audit=None)
    audit = work.result()
    check = request.args.get("check") or next((name for name in CHECKS if getattr(audit, name)), next(iter(CHECKS)))
    findings = getattr(audit, check) if check in CHECKS else abort(404)
    pager = Pager.within(page_number(), ceil(len(findings) / _ROWS))
    rows = [(finding, describe(finding)) for finding in pager.of(findings, _ROWS)]
    return render("audit/audit.html", **values, audit=audit, check=check, rows=rows, pager=pager)


@pages.get("/audit.csv")
def download() -> Response:
    return Response(as_csv(_audit().result()), mimetype="text/csv", headers={"Content-Disposition": "attachment"})


def _audit() -> Future[Audit]:
    return audit_of(Workspace(current().data).one_site(chosen_site()))
