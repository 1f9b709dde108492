"""What the desk's forms share: reading their fields, and saving the edit that they make."""

from collections.abc import Callable
from urllib.parse import parse_qsl, urlencode

from flask import redirect, request
from msgspec import Struct
from werkzeug.wrappers import Response

from cala_core.errors import CalaError
from indexer.edits import Edit
from indexer.edits.history import Undo
from webui.views.sign_in import return_address
from webui.web.rendering import render
from webui.web.service import current

LONGEST_TEXT = 500  # characters
LONGEST_ADDRESS = 2000


class Refused(CalaError):
    """An edit cannot be made as it was asked for. The message is for an editor."""


class Proposal(Struct):
    change: Edit | Undo
    summary: str  # for the history
    query: str = ""  # that shows what it does


Form = Callable[[], Proposal]  # reads the request


def text(name: str, missing: str = "", longest: int = LONGEST_TEXT) -> str:
    """A field's value on one line. It is required if there is a sentence for its being `missing`."""
    value = " ".join(request.values.get(name, "").split())
    if len(value) > longest:
        raise Refused(f"That is too long: a field like this takes {longest:,} characters.")
    if missing and not value:
        raise Refused(missing)
    return value


def save(form: Form) -> Response:
    """Add the form's edit to the history, and go to the page that its field `next` names."""
    try:
        proposal = form()
    except Refused as refusal:
        return Response(
            render("desk/refused.html", reason=str(refusal), back=return_address()), 400, mimetype="text/html"
        )
    number = current().history.add(proposal.change, proposal.summary)
    path, _, query = return_address().partition("?")
    return redirect(f"{path}?{urlencode({**dict(parse_qsl(query)), 'saved': number})}", 303)
