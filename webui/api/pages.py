"""`POST /api/pages`: a CMS says that a page was published, changed or withdrawn."""

import msgspec
from flask import Response, abort, request

from cala_core.search.query.request import BadRequest
from webui.api.openapi import MOST_ANNOUNCED, Announcement, Refreshed
from webui.web.access import OwnerPages
from webui.web.rendering import json_response
from webui.web.service import current

routes = OwnerPages("pages", __name__)


@routes.post("/api/pages")
def refresh() -> tuple[Response, int]:
    from indexer.pipeline.announcing import refresh_pages  # a server that only searches needs no crawler
    from indexer.pipeline.known_sites import OutOfScope

    try:
        report = refresh_pages(_urls(), current().data, current().config.latest())
    except OutOfScope as error:
        raise BadRequest(str(error)) from error
    if report is None:
        return json_response(Refreshed("waiting")), 202
    if report.error:
        abort(422, report.error)
    return json_response(Refreshed("changed" if report.published else "unchanged", report.changes, report.faults)), 200


def _urls() -> list[str]:
    urls = request.args.getlist("url") if request.args.keys() == {"url"} else _urls_in_body()
    if not 1 <= len(urls) <= MOST_ANNOUNCED:
        raise BadRequest(f"Send 1 to {MOST_ANNOUNCED} URLs.")
    return urls


def _urls_in_body() -> list[str]:
    try:
        given = msgspec.json.decode(request.get_data(), type=Announcement).url
    except (ValueError, RecursionError) as error:
        raise BadRequest(f'Send {{"url": "https://…"}} as JSON, or the parameter `url` alone ({error}).') from error
    return [given] if isinstance(given, str) else given
