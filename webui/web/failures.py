"""Errors as answers: JSON under `/api/`, a page that says what to do elsewhere."""

from urllib.parse import unquote

from flask import Response, current_app, request
from werkzeug import exceptions

from cala_core.errors import CalaError
from cala_core.search.query.request import BadRequest
from cala_core.search.snapshot import Damaged
from webui.views.sign_in import return_address
from webui.web.access import is_owner
from webui.web.parameters import mount_point
from webui.web.rendering import json_response, render
from webui.web.service import current

_DAMAGED = "The index is damaged; the site's owner can rebuild it with `cala publish`."


def answer_http_error(error: exceptions.HTTPException) -> Response:
    status = error.code or 500
    if (request.script_root + request.path).startswith(f"{unquote(mount_point())}/api/"):
        response = json_response({"error": error.description})
    elif status == 401 and current().token:
        response = Response(render("sign_in.html", reason=error.description, next=return_address()))
    else:
        response = Response(render("error.html", status=status, reason=error.description))
    response.status_code = status
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def answer_cala_error(error: CalaError) -> Response:
    if isinstance(error, BadRequest):
        return answer_http_error(exceptions.BadRequest(str(error)))
    # The sentence may name a path or a cluster, which visitors have no need to know.
    current_app.logger.error("%s", error)
    public = _DAMAGED if isinstance(error, Damaged) else "The index cannot be read at the moment."
    reason = str(error) if is_owner() else public
    return answer_http_error(exceptions.ServiceUnavailable(reason))
