"""Reads query strings, and writes the ones that differ from the present one."""

import sys
from collections.abc import Mapping
from urllib.parse import urlencode

import msgspec
from flask import request, url_for

from cala_core.search.query.request import BadRequest, SearchRequest

FILTERS = ("site", "section", "subsite", "language", "class", "kind", "after", "before")
FIELD = "field."  # begins the parameter for one of a page's `fields`, as in `field.level=Master`


def search_request(parameters: Mapping[str, object]) -> SearchRequest:
    """An empty parameter counts as absent, since that is what a form sends for an empty field."""
    given = {name: value for name, value in parameters.items() if value != ""}
    fields = {name.removeprefix(FIELD): value for name, value in given.items() if name.startswith(FIELD)}
    try:
        return msgspec.convert(
            {**given, "fields": fields, "reader_languages": reader_languages()}, SearchRequest, strict=False
        )
    except msgspec.ValidationError as error:
        problem, _, name = str(error).replace("`", "").rpartition(" - at $.")
        raise BadRequest(f"Bad value for {name}: {problem.removesuffix(', got str')}.") from error


def chosen_filters() -> dict[str, str]:
    return {
        name: value for name, value in request.args.items() if value and (name in FILTERS or name.startswith(FIELD))
    }


def reader_languages() -> list[str]:
    """Best first: the `locale` parameter, then the browser's languages."""
    accepted = [language for language, quality in request.accept_languages if quality and language != "*"]
    return [locale, *accepted] if (locale := request.args.get("locale")) else accepted


def page_number(last: int = sys.maxsize) -> int:
    number = request.args.get("page", 0, type=int) if request.args.get("page") else 1
    if not 1 <= number <= last:
        raise BadRequest(f"There is no page {request.args['page']!r} of this list.")
    return number


def mount_point() -> str:
    """The path that everything lies below, without a final slash."""
    return url_for("cala.search.index").rstrip("/")


def link_here(endpoint: str, /, **changes: object) -> str:
    """The URL of `endpoint` with the present parameters, on its first page. A change to None drops a parameter."""
    parameters = {**request.args.to_dict(), "page": None, "saved": None, **changes}
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"{url_for(endpoint)}?{query}" if query else url_for(endpoint)
