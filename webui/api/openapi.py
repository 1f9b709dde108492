"""The API's OpenAPI description. Its schemas come from the types that are really sent and received."""

from importlib.metadata import version
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.json import schema_components

from cala_core.model.place import Place
from cala_core.search.query.request import MAX_LIMIT, MAX_OFFSET, SearchRequest
from cala_core.search.results import Results
from indexer.report import Changes
from indexer.workspace.runs import Run

SEARCH_PARAMETERS = {
    "q": "What to search for. Any text is valid. Without any, the pages that a filter leaves are listed.",
    "offset": "How many hits to skip.",
    "limit": "How many hits to return.",
    "site": "Only this site.",
    "section": "Only this page and what lies below it: a URL, or the `key` of an ancestor.",
    "subsite": "Only this sub-site or version.",
    "language": "Only pages in this language.",
    "class": "Only pages of this URL class.",
    "kind": "Only pages of this kind, such as News.",
    "after": "Only pages dated this day or later.",
    "before": "Only pages dated this day or earlier.",
    "sort": "`date` puts the newest first.",
    "links": "The links to give under each hit.",
    "correct": "`false` searches for the words as typed.",
    "tree": "Also arrange the hits as a tree.",
    "locale": "The reader's language, ahead of `Accept-Language`. Chooses among copies and filters nothing.",
}
AUGMENT_PARAMETERS = {
    "url_field": "The field that holds a hit's URL.",
    "map": "FROM=TO: read a URL that begins with FROM as beginning with TO.",
}
_RANGES = {"offset": {"minimum": 0, "maximum": MAX_OFFSET}, "limit": {"minimum": 1, "maximum": MAX_LIMIT}}


class Health(Struct, omit_defaults=True):
    status: Literal["ok", "stale"]
    failed_runs: list[Run] = []  # for the owner alone


MOST_ANNOUNCED = 100  # URLs in one call


class Announcement(Struct):
    url: str | list[str]


class Refreshed(Struct):
    status: Literal["changed", "unchanged", "waiting"]
    changes: Changes = field(default_factory=Changes)
    faults: list[str] = []  # as of a cluster that was left behind


def describe_api(root: str) -> dict[str, Any]:
    (results, place, _, state, announcement, refreshed), schemas = schema_components(
        [Results, Place, SearchRequest, Health, Announcement, Refreshed], ref_template="#/components/schemas/{name}"
    )
    fields = schemas.pop("SearchRequest")["properties"] | {"locale": {"type": "string"}}
    parameters = [
        {"name": name, "in": "query", "description": meaning, "schema": fields[name] | _RANGES.get(name, {})}
        for name, meaning in SEARCH_PARAMETERS.items()
    ]
    unavailable = _error("The index cannot be read.")
    responses = {
        "200": _answer("The hits, best first.", results),
        "400": _error("A parameter is unknown or has a bad value."),
        "401": _error("Every site is private, and the token is missing or wrong."),
        "503": unavailable,
    }
    search = {
        "operationId": "search",
        "summary": "Search the indexed sites.",
        "description": "A parameter `field.NAME` leaves only the pages with that value among their `fields`.",
        "parameters": parameters,
        "security": [{}, {"token": []}],
        "responses": responses,
    }
    suggestions = {"type": "object", "properties": {"suggestions": {"type": "array", "items": {"type": "string"}}}}
    suggest = search | {
        "operationId": "suggest",
        "summary": "Complete a query from the sites' titles, headings and terms.",
        "responses": responses | {"200": _answer("Up to five queries, best first.", suggestions)},
    }
    health = {
        "operationId": "health",
        "summary": "Check that the index can be read, and that its last refresh went well.",
        "responses": {"200": _answer("It can be read. It is `stale` if a run has failed.", state), "503": unavailable},
    }
    description = {
        "operationId": "describe",
        "summary": "This description.",
        "responses": {"200": _answer("An OpenAPI document.", {"type": "object"})},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "cala", "version": version("cala-search")},
        "servers": [{"url": root}],
        "paths": {
            "/api/search": {"get": search},
            "/api/suggest": {"get": suggest},
            "/api/augment": {"post": _augment(place, unavailable)},
            "/api/pages": {"post": _pages(announcement, refreshed, unavailable)},
            "/api/trails": {"get": _trails(place, unavailable)},
            "/api/health": {"get": health},
            "/api/openapi.json": {"get": description},
        },
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _augment(place: dict[str, Any], unavailable: dict[str, Any]) -> dict[str, Any]:
    kinds = {"url_field": {"type": "string", "default": "url"}, "map": {"type": "array", "items": {"type": "string"}}}
    with_hits = {"type": "object"}
    placed = {"type": "object", "properties": {"cala": {"anyOf": [place, {"type": "null"}]}}}
    given = {"anyOf": [{"type": "array", "items": {"type": ["string", "object"]}}, with_hits]}
    return {
        "operationId": "augment",
        "summary": "Add each page's place to another engine's hits.",
        "parameters": [
            {"name": name, "in": "query", "description": meaning, "schema": kinds[name]}
            for name, meaning in AUGMENT_PARAMETERS.items()
        ],
        "requestBody": {"required": True, **_answer("URLs, records or an engine's whole answer.", given)},
        "security": [{"token": []}],
        "responses": {
            "200": _answer(
                "The same, each hit with `cala`.", {"anyOf": [{"type": "array", "items": placed}, with_hits]}
            ),
            "400": _error("The body holds no hits, or a parameter is unknown or has a bad value."),
            "401": _error("The token is missing or wrong."),
            "503": unavailable,
        },
    }


def _pages(announcement: dict[str, Any], refreshed: dict[str, Any], unavailable: dict[str, Any]) -> dict[str, Any]:
    url = {"name": "url", "in": "query", "description": "In place of a body.", "schema": {"type": "string"}}
    return {
        "operationId": "refreshPage",
        "summary": "Fetch pages of an indexed site, and add, replace or remove them.",
        "parameters": [url],
        "requestBody": _answer("The page's public address, or those of several on one host.", announcement),
        "security": [{"token": []}],
        "responses": {
            "200": _answer("The index has the page as the site now shows it.", refreshed),
            "202": _answer("A run is writing, or the page takes long. It is refreshed later.", refreshed),
            "400": _error("No URL is given, or it is in no site that was crawled."),
            "401": _error("The token is missing or wrong."),
            "422": _error("The page is excluded, unknown and missing, or could not be fetched. Nothing has changed."),
            "503": unavailable,
        },
    }


def _trails(place: dict[str, Any], unavailable: dict[str, Any]) -> dict[str, Any]:
    urls = {"type": "array", "items": {"type": "string"}}
    places = {"type": "array", "items": {"anyOf": [place, {"type": "null"}]}}
    return {
        "operationId": "trails",
        "summary": "Look up the places of public pages.",
        "parameters": [{"name": "url", "in": "query", "description": "The URL of a page.", "schema": urls}],
        "responses": {
            "200": _answer("A place or null for each URL.", {"type": "object", "properties": {"places": places}}),
            "400": _error("There are too many URLs, or a parameter is unknown."),
            "503": unavailable,
        },
    }


def _answer(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _error(description: str) -> dict[str, Any]:
    return _answer(description, _object_with("error"))


def _object_with(name: str) -> dict[str, Any]:
    return {"type": "object", "properties": {name: {"type": "string"}}, "required": [name]}
