"""The headers of every response: content security, CORS and caching."""

from contextlib import suppress

from flask import Response, request

from cala_core.errors import CalaError
from webui.web.access import is_owner
from webui.web.service import current

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def add_headers(response: Response) -> Response:
    headers = response.headers
    headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    headers["X-Content-Type-Options"] = "nosniff"
    headers["X-Robots-Tag"] = "noindex, nofollow"  # queries and filters make endless pages
    if request.endpoint == "cala.static":
        headers["Access-Control-Allow-Origin"] = "*"
        if "v" in request.args and response.status_code == 200:
            headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response
    headers["Cache-Control"] = "no-store" if is_owner() else "no-cache"
    headers["Vary"] = "Origin, Accept-Language, Cookie, Authorization"
    if request.origin and _is_welcome(request.origin):
        headers["Access-Control-Allow-Origin"] = request.origin
    return response


def _is_welcome(origin: str) -> bool:
    service = current()
    if origin in service.settings.origins or "*" in service.settings.origins:
        return True
    with suppress(CalaError):  # without an index there are no sites, and the response already says so
        return any(origin in site.origins for site in service.searcher.sites().values())
    return False
