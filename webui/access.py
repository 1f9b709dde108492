"""Who may see what. The owner is whoever holds the token; the client's address never counts."""

import hmac
from functools import cache

from flask import Blueprint, abort, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from cala_core.search.snapshot import SiteInfo
from webui.service import current

MIN_TOKEN_LENGTH = 16


class VisitorPages(Blueprint):
    """Routes that are open to all, unless every site is private."""

    def __init__(self, name: str, import_name: str) -> None:
        super().__init__(name, import_name)
        self.before_request(_require_a_visible_site)


class OwnerPages(Blueprint):
    """Routes that need the token."""

    def __init__(self, name: str, import_name: str) -> None:
        super().__init__(name, import_name)
        self.before_request(_require_owner)


def is_token(text: str) -> bool:
    token = current().token
    return token is not None and _equal(text, token)


def is_owner() -> bool:
    token = current().token
    if token is None:
        return False
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and _equal(credentials, token):
        return True
    # Another origin can make a browser send its cookie, but not a header: we grant no preflight for one.
    is_meant = request.method in ("GET", "HEAD") or "X-Cala-Owner" in request.headers
    name, value = cookie_for(token)
    return is_meant and _equal(request.cookies.get(name, ""), value)


def sees_private_sites() -> bool:
    return current().public or is_owner()


def visible_sites() -> dict[str, SiteInfo]:
    return {key: site for key, site in current().searcher.sites().items() if not site.private or sees_private_sites()}


@cache
def cookie_for(token: str) -> tuple[str, str]:
    """Name and value. Browsers share cookies among a host's ports, so each token has its own, and is not in it."""
    digest = hmac.new(token.encode(), b"cala owner", "sha256").hexdigest()
    return f"cala-{digest[:8]}", digest[8:]


def token_needed(reason: str) -> Unauthorized:
    return Unauthorized(reason, www_authenticate=WWWAuthenticate("bearer"))


def _equal(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _require_owner() -> None:
    if current().token is None:
        abort(404, "The owner's pages are off. Set CALA_TOKEN to turn them on.")
    if not is_owner():
        raise token_needed("This is for the site’s owner, and needs the token.")


def _require_a_visible_site() -> None:
    if current().searcher.sites() and not visible_sites():
        raise token_needed("This site is private, and needs the token.")
