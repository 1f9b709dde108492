import copy

import pytest

from cala_core.search.query.request import BadRequest
from indexer.augmenting.documents import Addressing
from indexer.augmenting.joining import augment
from indexer.augmenting.updating import ForeignIndex
from tests.cluster.foreign import ORIGIN, fill, open_crawler, sources
from tests.webui.harbour import OWNER, client_for

OWL = f"{ORIGIN}/birds/owl.html"


def trail(record):
    return record["cala"] and [step["title"] for step in record["cala"]["ancestors"]]


def test_urls_become_records_in_the_same_order(zoo):
    urls = [OWL, "https://else.test/", "http://www.zoo.test/birds", "no URL\ud800", "", OWL]
    records = augment(urls, zoo)
    assert [record["url"] for record in records] == urls
    assert list(map(trail, records)) == [["Zoo", "Birds"], None, ["Zoo"], None, None, ["Zoo", "Birds"]]
    assert records[2]["cala"]["children"][0] == {"url": OWL, "title": "Owl"}


def test_any_engines_records_keep_their_fields_and_are_not_changed(zoo):
    answer = {"took": 1, "hits": [{"link": "/birds/owl.html", "rank": 1}, {"rank": 2}]}
    given = copy.deepcopy(answer)
    joined = augment(given, zoo, url_field="link", url_map={"/": ORIGIN})
    assert [trail(hit) for hit in joined["hits"]] == [["Zoo", "Birds"], None]
    for hit in joined["hits"]:
        del hit["cala"]
    assert joined == given == answer


def test_a_real_response_gets_what_augmenting_would_store(cluster_server, index_name, zoo):
    fill(cluster_server, index_name, open_crawler())
    joined = augment(cluster_server.search([index_name], {}), zoo)
    from_fields = augment(cluster_server.search([index_name], {"_source": False, "fields": ["url"]}), zoo)
    ForeignIndex(cluster_server, index_name).augment(zoo)
    stored = sources(cluster_server, index_name)
    for source in stored.values():
        del source["cala"]["format"], source["cala"]["private"]
    assert {hit["_id"]: hit["_source"] for hit in joined["hits"]["hits"]} == stored
    assert [hit["_source"] for hit in from_fields["hits"]["hits"]] == [
        {"cala": hit["_source"]["cala"]} for hit in joined["hits"]["hits"]
    ]


def test_the_official_clients_response_is_taken_as_it_is(zoo):
    from elastic_transport import ObjectApiResponse

    response = ObjectApiResponse(body={"hits": {"hits": [{"_id": OWL, "_index": "theirs"}]}}, meta=None)
    assert trail(augment(response, zoo, url_field="_id")["hits"]["hits"][0]["_source"]) == ["Zoo", "Birds"]


@pytest.mark.parametrize(
    ("hits", "words"),
    [(OWL, "list of URLs"), ({}, "list of URLs"), ([1], "list of URLs"), ([{"link": OWL}], "url_field"),
     ([OWL] * 10_001, "at most")],
)  # fmt: skip
def test_what_holds_no_hits_is_refused(zoo, hits, words):
    with pytest.raises(BadRequest, match=words):
        augment(hits, zoo)


@pytest.mark.parametrize(
    ("start", "target", "written", "meant"),
    [
        ("http://a", "https://b", "http://a/x?y=1", "https://b/x?y=1"),
        ("http://a/", "https://b", "http://a/x", "https://b/x"),
        ("http://a", "https://b/docs/", "http://a/x", "https://b/docs/x"),
        ("http://a", "https://b", "http://ab/x", "http://ab/x"),
        ("http://a", "https://b", "http://a:81/x", "http://a:81/x"),
        ("file:/srv/www", "https://b", "file:/srv/www/x y", "https://b/x%20y"),
    ],
)
def test_a_map_replaces_whole_steps_of_a_url(start, target, written, meant):
    assert Addressing(url_map={start: target}).meant(written) == meant


def test_the_api_joins_for_the_owner(zoo):
    def post(query="", **body):
        return client.post(f"/api/augment{query}", headers=OWNER, **body)

    client = client_for(zoo)
    assert post(json=[OWL]).json == augment([OWL], zoo)
    response = {"hits": {"hits": [{"_source": {"link": "http://staging/birds/"}}]}}
    joined = post(f"?url_field=link&map=http://staging={ORIGIN}", json=response).json
    assert trail(joined["hits"]["hits"][0]["_source"]) == ["Zoo"]
    assert (post(json=[]).json, client.post("/api/augment", json=[OWL]).status_code) == ([], 401)
    for refused in (post(data="{"), post(data="[" * 100_000), post(json=7), post("?map=x", json=[]), post("?x=1")):
        assert (refused.status_code, list(refused.json)) == (400, ["error"])
