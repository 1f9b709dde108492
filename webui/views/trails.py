"""The public lookup behind trails.js: the trail and the child links of each result on someone else's page."""

from flask import Blueprint, request

from cala_core.search.query.request import BadRequest
from webui.web.rendering import render
from webui.web.service import current

MOST_URLS = 50

pages = Blueprint("trails", __name__)  # open to all, and the same for all: to it a private site does not exist


@pages.get("/trails")
def index() -> str:
    urls = request.args.getlist("url")
    if len(urls) > MOST_URLS:
        raise BadRequest(f"Give at most {MOST_URLS} URLs at a time.")
    return render("trails.html", places=current().searcher.places(urls, include_private=False))
