"""The JSON API."""

from contextlib import suppress

from flask import Blueprint, Response, request

from cala_core.errors import CalaError
from cala_core.search.query.request import BadRequest, SearchRequest
from indexer.workspace.runs import Run, RunLog
from webui.api.openapi import SEARCH_PARAMETERS, Health, describe_api
from webui.web.access import VisitorPages, is_owner, sees_private_sites
from webui.web.parameters import FIELD, mount_point, search_request
from webui.web.rendering import json_response
from webui.web.service import current

routes = VisitorPages("api", __name__)
open_routes = Blueprint("about", __name__)  # they tell nothing of the sites, so a private index has them too


@routes.get("/api/search")
def search() -> Response:
    return json_response(current().searcher.search(_search_request(), sees_private_sites()))


@routes.get("/api/suggest")
def suggest() -> Response:
    return json_response({"suggestions": current().searcher.suggest(_search_request(), sees_private_sites())})


@open_routes.get("/api/health")
def health() -> Response:
    """A stale index still answers, so its status is 200: a load balancer must not drop the server for it."""
    sites = current().searcher.sites()  # raises unless the index can be read
    failed: list[Run] = []
    with suppress(CalaError):  # the next run says what is wrong with the record
        failed = RunLog(current().data).failures(sites)
    return json_response(Health("stale", failed if is_owner() else []) if failed else Health("ok"))


@open_routes.get("/api/openapi.json")
def openapi() -> Response:
    return json_response(describe_api(mount_point() or "/"))


def _search_request() -> SearchRequest:
    for name in request.args:
        if name not in SEARCH_PARAMETERS and not name.startswith(("_", FIELD)):
            raise BadRequest(f"There is no parameter {name!r}; the parameters are {', '.join(SEARCH_PARAMETERS)}.")
    return search_request(request.args)
