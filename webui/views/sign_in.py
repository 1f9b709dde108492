"""Trades the token for a cookie, from the printed link or from the form."""

import re
from urllib.parse import urlencode

from flask import Blueprint, redirect, request, url_for
from werkzeug.wrappers import Response

from webui.web.access import is_token, token_needed
from webui.web.parameters import mount_point
from webui.web.service import current
from webui.web.session_store import LIFETIME

pages = Blueprint("session", __name__)

# A path on this host. Browsers read `//host` and `/\host` as another host, and skip tabs and line breaks.
_LOCAL = re.compile(r"/(?![/\\])[!-~]*")


def sign_in_by_link() -> Response | None:
    """Take `?token=` out of the address bar, so that it is not bookmarked or passed on."""
    if "token" not in request.args or request.method != "GET":
        return None
    return _sign_in(request.args["token"], return_address())


@pages.post("/sign-in")
def sign_in() -> Response:
    return _sign_in(request.form.get("token", "").strip(), return_address())


@pages.post("/sign-out")
def sign_out() -> Response:
    response = redirect(url_for("cala.search.index"), 303)
    if sessions := current().sessions:
        sessions.end(request.cookies.get(sessions.cookie_name, ""))
        response.delete_cookie(sessions.cookie_name, path=mount_point() or "/")
    return response


def return_address() -> str:
    """Where to go once the token is given."""
    if request.method == "POST":
        address = request.form.get("next", "")
        return address if _LOCAL.fullmatch(address) else url_for("cala.search.index")
    assert request.endpoint  # the blueprint's hooks run only for its routes
    path = url_for(request.endpoint, **request.view_args or {})
    query = urlencode([(name, value) for name, value in request.args.items(multi=True) if name != "token"])
    return f"{path}?{query}" if query else path


def _sign_in(token: str, address: str) -> Response:
    sessions = current().sessions
    if not sessions or not is_token(token):
        raise token_needed("That is not the token. It may have changed when the server was restarted.")
    response = redirect(address, 303)
    # The header needs no trust: whoever sets it only makes their own cookie stricter.
    secure = request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"
    sessions.end(request.cookies.get(sessions.cookie_name, ""))  # or a copy of it would outlast the next sign-out
    path = mount_point() or "/"
    response.set_cookie(
        sessions.cookie_name, sessions.begin(), LIFETIME, path=path, httponly=True, samesite="Lax", secure=secure
    )
    return response
