import re
import shutil
from pathlib import Path

import pytest
from msgspec import structs

from cala_core.search.query.request import SearchRequest
from tests.indexer.backends.contract.sites import HOST
from tests.webui.harbour import BOATS, OWNER, client_for, publish
from webui.api.openapi import SEARCH_PARAMETERS

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"


def test_a_hit_has_its_place_and_its_children(client):
    hit = client.get("/api/search?q=boats").json["hits"][0]
    assert (hit["url"], hit["title"], hit["class"]) == (f"{HOST}/boats", "Boats", None)
    assert hit["snippet"] == "Every kind in the harbour."
    assert [(step["url"], step["title"]) for step in hit["ancestors"]] == [(f"{HOST}/", "Home")]
    assert [child["title"] for child in hit["children"]] == BOATS


def test_paging_and_filters(client):
    def urls(**parameters):
        return [
            hit["url"] for hit in client.get("/api/search", query_string={"q": "vessel", **parameters}).json["hits"]
        ]

    assert len(urls()) == 10
    assert urls(offset=3, limit=4) == urls()[3:7]
    assert sorted(urls(section=f"{HOST}/fees")) == [f"{HOST}/fees", f"{HOST}/fees/changes"]
    assert urls(section="", limit="", _="1700000000") == urls()


@pytest.mark.parametrize(
    "parameter", ["limit=0", "limit=x", "limit=1.5", "offset=-1", "links=all", "tree=maybe", "section=x", "lang=de"]
)
def test_a_bad_parameter_is_named_in_a_json_error(client, parameter):
    response = client.get(f"/api/search?q=boats&{parameter}")
    assert response.status_code == 400
    assert parameter.partition("=")[0] in response.json["error"]


def test_wrong_paths_and_methods_get_json_errors(client):
    assert client.get("/api/nothing").json.keys() == {"error"}
    response = client.post("/api/search")
    assert (response.status_code, response.json.keys()) == (405, {"error"})
    assert "GET" in response.allow


def test_bytes_that_are_not_text_are_still_a_query(client):
    assert client.get("/api/search?q=%ff%00%ed%a0%80+boats").json["hits"][0]["title"] == "Boats"


def test_a_missing_index_is_a_503_whose_cause_only_the_owner_reads(tmp_path):
    client = client_for(tmp_path)
    for path in ("/api/health", "/api/search?q=a", "/?q=a"):
        response = client.get(path, headers={"Origin": HOST})
        assert response.status_code == 503
        assert str(tmp_path) not in response.text
        assert str(tmp_path) in client.get(path, headers=OWNER).text
    publish(tmp_path)
    assert client.get("/api/health").json == {"status": "ok"}
    shutil.rmtree(tmp_path)
    assert client.get("/api/health").status_code == 503


def test_cors_is_open_to_the_indexed_site_and_the_listed_origins(harbour_data):
    client = client_for(harbour_data, ui={"origins": ["https://Staging.test/"]})

    def allowed(origin, path="/api/search?q=a"):
        response = client.get(path, headers={"Origin": origin})
        assert "Origin" in response.vary
        assert "Access-Control-Allow-Credentials" not in response.headers
        return response.headers.get("Access-Control-Allow-Origin")

    assert allowed(HOST) == allowed(HOST, "/api/search?limit=0") == HOST
    assert allowed("https://staging.test") == "https://staging.test"
    assert allowed(f"{HOST}.other.test") is allowed("null") is None


def test_the_description_has_every_route_and_parameter(client):
    description = client.get("/api/openapi.json").json
    rules = [rule for rule in client.application.url_map.iter_rules() if rule.rule.startswith("/api/")]
    assert {path: set(methods) for path, methods in description["paths"].items()} == {
        rule.rule: {method.lower() for method in rule.methods - {"HEAD", "OPTIONS"}} for rule in rules
    }
    fields = {field.encode_name for field in structs.fields(SearchRequest)}
    assert SEARCH_PARAMETERS.keys() == fields - {"reader_languages", "fields"} | {"locale"}
    hit = client.get("/api/search?q=boats").json["hits"][0]
    assert hit.keys() == description["components"]["schemas"]["Hit"]["properties"].keys()


def test_the_manual_has_every_route_parameter_and_field(client):
    description = client.get("/api/openapi.json").json
    sections = dict(re.findall(r"^#+ (.+)\n((?:(?!#).*\n)*)", MANUAL.read_text(encoding="utf-8"), re.MULTILINE))

    def names(heading):
        return {
            name for cell in re.findall(r"^\| (`.*?) \|", sections[heading], re.M) for name in cell.split("`")[1::2]
        }

    routes = {f"`{method.upper()} {path}`" for path, methods in description["paths"].items() for method in methods}
    assert {heading for heading in sections if "/api/" in heading} == routes
    assert names("`GET /api/search`") == SEARCH_PARAMETERS.keys()
    for schema in ("Results", "Hit", "Facets"):
        assert names(schema) == description["components"]["schemas"][schema]["properties"].keys()


def test_queries_are_suggested(client):
    assert client.get("/api/suggest?q=lost").json == {"suggestions": ["Lost property"]}
    assert client.get("/api/suggest?query=lost").status_code == 400
