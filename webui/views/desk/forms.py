"""What the desk's forms share: reading their fields, and saving the edit that they make."""

from collections.abc import Callable
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import redirect, request
from msgspec import Struct
from werkzeug.wrappers import Response

from cala_core.errors import CalaError
from cala_core.search.results import Results
from indexer.edits import Edit
from indexer.edits.history import Undo
from webui.views.sign_in import return_address
from webui.web.live_settings import follow_the_edits
from webui.web.rendering import render
from webui.web.service import current

LONGEST_TEXT = 500  # characters
LONGEST_ADDRESS = 2000

_PATIENCE = 3  # seconds


class Refused(CalaError):
    """An edit cannot be made as it was asked for. The message is for an editor."""


class Proposal(Struct):
    change: Edit | Undo
    summary: str  # for the history
    search: dict[str, str] = {}  # the parameters of one that shows what it does
    foreseen: Callable[[Results], Results] = lambda results: results  # what it will do there by changing the index


Form = Callable[[], Proposal]  # reads the request


def text(name: str, missing: str = "", longest: int = LONGEST_TEXT) -> str:
    """A field's value on one line. It is required if there is a sentence for its being `missing`."""
    value = " ".join(request.values.get(name, "").split())
    if len(value) > longest:
        raise Refused(f"That is too long: a field like this takes {longest:,} characters.")
    if missing and not value:
        raise Refused(missing)
    return value


def catch_up(*, retry: bool = False) -> None:
    """Have the edits applied. What takes long goes on in the background."""
    follow_the_edits(retry=retry)
    current().applier.wait(_PATIENCE)


def save(form: Form) -> Response:
    """Add the form's edit to the history, and go to the page that its field `next` names."""
    try:
        proposal = form()
    except Refused as refusal:
        return Response(
            render("desk/refused.html", reason=str(refusal), back=return_address()), 400, mimetype="text/html"
        )
    number = current().history.add(proposal.change, proposal.summary)
    catch_up()
    address = urlsplit(return_address())
    return redirect(
        address._replace(query=urlencode({**dict(parse_qsl(address.query)), "saved": number})).geturl(), 303
    )
