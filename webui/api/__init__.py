"""The JSON API."""

from flask import Blueprint, Response, request

from cala_core.search.query.request import BadRequest, SearchRequest
from webui.api.openapi import SEARCH_PARAMETERS, describe_api
from webui.web.access import VisitorPages, sees_private_sites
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
    current().searcher.sites()  # raises unless the index can be read
    return json_response({"status": "ok"})


@open_routes.get("/api/openapi.json")
def openapi() -> Response:
    return json_response(describe_api(mount_point() or "/"))


def _search_request() -> SearchRequest:
    for name in request.args:
        if name not in SEARCH_PARAMETERS and not name.startswith(("_", FIELD)):
            raise BadRequest(f"There is no parameter {name!r}; the parameters are {', '.join(SEARCH_PARAMETERS)}.")
    return search_request(request.args)
