"""The history of edits, with undo, and the edits written out as `cala.toml`."""

from math import ceil

from flask import Response, redirect, request
from werkzeug import wrappers

from indexer.config import Config
from indexer.edits import edited_tables
from indexer.edits.history import Undo
from indexer.edits.stale import stale_edits
from webui.views.desk.forms import Proposal, Refused, catch_up, save
from webui.views.listing import Pager
from webui.views.sign_in import return_address
from webui.web.access import OwnerPages
from webui.web.notices import Notices
from webui.web.parameters import page_number
from webui.web.rendering import json_response, render
from webui.web.service import current

pages = OwnerPages("edits", __name__)

_ROWS = 50  # on one page


@pages.get("/edits")
def index() -> str:
    service = current()
    rows, in_force = service.history.rows()[::-1], service.history.in_force()
    stale = stale_edits(service.searcher, service.data, in_force) if Notices().state == "done" else {}
    pager = Pager.within(page_number(), ceil(len(rows) / _ROWS))
    values = {"rows": pager.of(rows, _ROWS), "stale": [(row, stale[row.id]) for row in rows if row.id in stale]}
    return render("desk/history.html", **values, in_force=in_force, pager=pager)


@pages.get("/edits/state")
def state() -> Response:
    return json_response({"state": current().applier.state, "faults": current().applier.faults})


@pages.post("/edits/retry")
def retry() -> wrappers.Response:
    catch_up(retry=True)
    return redirect(return_address(), 303)


@pages.post("/edits/undo")
def undo() -> wrappers.Response:
    return save(_undo)


@pages.get("/edits/cala.toml")
def download() -> Response:
    """Only the tables that edits change: the others may hold credentials."""
    config, edits = current().config, current().history.in_force().values()
    text = Config().with_tables(edited_tables(config, edits)).as_toml()
    return Response(text, mimetype="application/toml", headers={"Content-Disposition": "attachment"})


def _undo() -> Proposal:
    number, is_redo = request.form.get("target", type=int), "redo" in request.form
    for row in current().history.rows():
        if row.id == number and row.is_edit:
            return Proposal(Undo(row.id, is_redo), f"{'Restored' if is_redo else 'Undone'}: {row.summary}")
    raise Refused("There is no such edit.")
