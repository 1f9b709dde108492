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


@pytest.mark.parametrize("beside", [{"items": ["a note"]}, {"data": [1, 2]}, {"results": [{"hits": [3]}]}])
def test_a_list_beside_hits_is_left_alone(zoo, beside):
    joined = augment({**beside, "hits": [OWL]}, zoo)
    assert (trail(joined.pop("hits")[0]), joined) == (["Zoo", "Birds"], beside)


def solr(hit):
    return {"numFound": 1, "start": 0, "docs": [hit]}


# Each engine's documented answer around one hit, and what that hit looks like.
ANSWERS = {
    "solr": (lambda hit: {"responseHeader": {"status": 0}, "response": solr(hit)}, {"id": "1", "url": [OWL]}),
    "solr expanded": (lambda hit: {"response": solr(hit), "expanded": {"birds": solr(hit)}}, {"url": OWL}),
    "solr group.query": (lambda hit: {"grouped": {"size:1": {"matches": 1, "doclist": solr(hit)}}}, {"url": OWL}),
    "solr group.field": (
        lambda hit: {"grouped": {"kind": {"matches": 1, "groups": [{"groupValue": "bird", "doclist": solr(hit)}]}}},
        {"url": OWL},
    ),
    "algolia": (lambda hit: {"hits": [hit], "nbHits": 1}, {"objectID": "1", "url": f"{OWL}#diet"}),
    "algolia several": (
        lambda hit: {"results": [{"hits": []}, {"facetHits": [{"value": "Birds", "count": 1}]}, {"hits": [hit]}]},
        {"url": OWL, "_highlightResult": {"url": {"value": "<em>owl</em>"}}},
    ),
    "typesense": (lambda hit: {"found": 1, "hits": [hit]}, {"document": {"url": OWL}, "text_match": 9}),
    "typesense several grouped": (
        lambda hit: {"results": [{"code": 404, "error": "No"}, {"grouped_hits": [{"group_key": [1], "hits": [hit]}]}]},
        {"document": {"url": OWL}},
    ),
    "google": (
        lambda hit: {"kind": "customsearch#search", "url": {"template": "…"}, "items": [hit], "promotions": [hit]},
        {"kind": "customsearch#result", "link": OWL, "displayLink": "zoo.test"},
    ),
    "google, nothing found": (lambda _: {"kind": "customsearch#search", "searchInformation": {}}, {}),
    "fess": (lambda hit: {"q": "owl", "record_count": 1, "data": [hit]}, {"url": OWL}),
}


@pytest.mark.parametrize(("around", "hit"), ANSWERS.values(), ids=ANSWERS)
def test_an_engines_answer_is_taken_as_it_comes(zoo, around, hit):
    [owl], given = augment([OWL], zoo), copy.deepcopy(around(hit))
    assert augment(given, zoo) == around({**hit, "cala": owl["cala"]})
    assert given == around(hit)


def test_each_of_several_searches_keeps_its_own_hits(zoo):
    answers = [{"hits": {"hits": [{"_source": {"url": url}} for url in urls]}} for urls in ([OWL, ORIGIN], [], [OWL])]
    joined = augment({"responses": answers}, zoo)["responses"]
    titles = [[hit["_source"]["cala"]["title"] for hit in answer["hits"]["hits"]] for answer in joined]
    assert titles == [["Owl", "Zoo"], [], ["Owl"]]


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
     ({"results": [{"url": OWL}]}, "Typesense"), ({"results": [{"hits": [OWL] * 5001}] * 2}, "at most")],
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
