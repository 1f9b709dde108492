"""`POST /api/augment`: another engine's hits, given back with their places."""

import msgspec
from flask import Response, abort, request

from cala_core.search.query.request import BadRequest
from indexer.augmenting.documents import parse_url_map
from indexer.augmenting.joining import augment
from webui.api.openapi import AUGMENT_PARAMETERS
from webui.web.access import OwnerPages
from webui.web.rendering import json_response
from webui.web.service import current

routes = OwnerPages("augment", __name__)


@routes.post("/api/augment")
def join() -> Response:
    if unknown := request.args.keys() - AUGMENT_PARAMETERS:
        raise BadRequest(f"There is no parameter {min(unknown)!r}; the parameters are {', '.join(AUGMENT_PARAMETERS)}.")
    try:
        hits = msgspec.json.decode(request.get_data())
    except (ValueError, RecursionError) as error:
        abort(400, f"The body is not JSON: {error}.")
    url_field, url_map = request.args.get("url_field") or "url", parse_url_map(request.args.getlist("map"))
    return json_response(augment(hits, url_field=url_field, url_map=url_map, searcher=current().searcher))
