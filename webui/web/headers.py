"""The headers of every response: content security, CORS and caching."""

import re
from contextlib import suppress

from flask import Response, request

from cala_core.errors import CalaError
from webui.web.access import is_owner, visible_sites
from webui.web.service import current

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HOST_SOURCE = re.compile(r"https?://[a-z\d.-]+(?::\d+)?")  # a policy has no syntax for any other
_MOST_ORIGINS = 50  # proxies refuse long headers


def add_headers(response: Response) -> Response:
    headers = response.headers
    headers["Content-Security-Policy"] = _content_security_policy(response)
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


def _content_security_policy(response: Response) -> str:
    """A page may also load pictures from the sites that its reader can search."""
    origins: set[str] = set()
    if response.mimetype == "text/html" and current().settings.pictures:
        with suppress(CalaError):
            origins = {origin for site in visible_sites().values() for origin in site.origins}
    sources = sorted(filter(_HOST_SOURCE.fullmatch, origins)) if len(origins) <= _MOST_ORIGINS else ["https:", "http:"]
    return CONTENT_SECURITY_POLICY.replace("img-src 'self'", " ".join(["img-src 'self'", *sources]))


def _is_welcome(origin: str) -> bool:
    service = current()
    if origin in service.settings.origins or "*" in service.settings.origins:
        return True
    with suppress(CalaError):  # without an index there are no sites, and the response already says so
        return any(origin in site.origins for site in service.searcher.sites().values())
    return False
