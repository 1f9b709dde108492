"""Who may see what. The owner is whoever holds the token; the client's address never counts."""

import hmac

from flask import Blueprint, abort, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from cala_core.search.snapshot import SiteInfo
from webui.web.service import current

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
    return token is not None and hmac.compare_digest(text.encode(), token.encode())


def is_owner() -> bool:
    sessions = current().sessions
    if sessions is None:
        return False
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and is_token(credentials):
        return True
    cookie = request.cookies.get(sessions.cookie_name)
    if cookie is None or not sessions.is_open(cookie):
        return False
    # Another origin can make a browser send its cookie, but not a header: we grant no preflight for one.
    if request.method in ("GET", "HEAD") or "X-Cala-Owner" in request.headers:
        return True
    is_form = request.mimetype == "application/x-www-form-urlencoded"
    return is_form and hmac.compare_digest(request.form.get("form_key", "").encode(), form_key().encode())


def form_key() -> str:
    """For the hidden field of that name, without which a form's POST is not the owner's."""
    sessions = current().sessions
    return sessions.form_key(request.cookies.get(sessions.cookie_name, "")) if sessions else ""


def sees_private_sites() -> bool:
    return current().public or is_owner()


def visible_sites() -> dict[str, SiteInfo]:
    """Where every page is `noindex`, even the site's title and address are for the owner alone."""
    sites = current().searcher.sites()
    if is_owner():
        return dict(sites)
    return {key: site for key, site in sites.items() if site.pages and (current().public or not site.private)}


def chosen_site() -> str:
    """The one that the address names, or else the first."""
    sites = visible_sites()
    site = request.args.get("site") or next(iter(sites), "")
    return site if site in sites else abort(404, "The index has no such site.")


def token_needed(reason: str) -> Unauthorized:
    return Unauthorized(reason, www_authenticate=WWWAuthenticate("bearer"))


def _require_owner() -> None:
    if current().token is None:
        abort(404, "The owner's pages are off. Set CALA_TOKEN to turn them on.")
    if not is_owner():
        raise token_needed("This is for the site’s owner, and needs the token.")


def _require_a_visible_site() -> None:
    sites = current().searcher.sites().values()
    if sites and all(site.private for site in sites) and not sees_private_sites():
        raise token_needed("This site is private, and needs the token.")
