"""The history of edits, with undo, and the edits written out as `cala.toml`."""

from math import ceil

from flask import Response, request
from werkzeug import wrappers

from indexer.edits import Edit
from indexer.edits.history import Undo
from webui.views.desk.forms import Proposal, Refused, save
from webui.views.listing import Pager
from webui.web.access import OwnerPages
from webui.web.parameters import page_number
from webui.web.rendering import render
from webui.web.service import current

pages = OwnerPages("edits", __name__)

_ROWS = 50  # on one page


@pages.get("/edits")
def index() -> str:
    history = current().history
    rows = history.rows()[::-1]
    pager = Pager.within(page_number(), ceil(len(rows) / _ROWS))
    shown = rows[(pager.current - 1) * _ROWS :][:_ROWS]
    return render("desk/history.html", rows=shown, in_force=history.in_force(), pager=pager)


@pages.post("/edits/undo")
def undo() -> wrappers.Response:
    return save(_undo)


@pages.get("/edits/cala.toml")
def download() -> Response:
    """Only the tables that edits change: the others may hold credentials."""
    text = current().config.as_toml(alone=True, search=current().searcher.settings)
    return Response(text, mimetype="application/toml", headers={"Content-Disposition": "attachment"})


def _undo() -> Proposal:
    number, is_redo = request.form.get("target", type=int), "redo" in request.form
    for row in current().history.rows():
        if row.id == number and isinstance(row.change, Edit):
            return Proposal(Undo(row.id, is_redo), f"{'Restored' if is_redo else 'Undone'}: {row.summary}")
    raise Refused("There is no such edit.")
