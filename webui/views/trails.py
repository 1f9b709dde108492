"""The public lookup of trails and child links, for someone else's results: as HTML for trails.js, or as JSON."""

from flask import Blueprint, Response, request

from cala_core.model.place import Place
from cala_core.search.query.request import BadRequest
from cala_core.search.results import Placement
from webui.web.rendering import json_response, render
from webui.web.service import current

MOST_URLS = 50

pages = Blueprint("trails", __name__)  # open to all, and the same for all: to it a private site does not exist


@pages.get("/trails")
def index() -> str:
    return render("trails.html", places=_places())


@pages.get("/api/trails")
def as_json() -> Response:
    if unknown := [name for name in request.args if name != "url" and not name.startswith("_")]:
        raise BadRequest(f"There is no parameter {unknown[0]!r}; the only one is url.")
    return json_response({"places": [place and Place.of(place) for place in _places()]})


def _places() -> list[Placement | None]:
    urls = request.args.getlist("url")
    if len(urls) > MOST_URLS:
        raise BadRequest(f"Give at most {MOST_URLS} URLs at a time.")
    return current().searcher.places(urls, include_private=False)
