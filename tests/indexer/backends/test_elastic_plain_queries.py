"""A published site as Kibana or someone's own front end sees it, and on a service that manages its own shards."""

import json

import pytest

from cala_core.errors import CalaError
from cala_core.search.query.clauses import Words
from indexer.backends.elastic import ClusterBackend
from indexer.elastic import Cluster
from tests.indexer.backends.contract.sites import HOST, P, Published, site
from tests.recipes import recipe

TOWN = [
    P("/roads/", "Roads", "Closures and repairs."),
    P("/parking", "Parking", "Where to park.", parent="/roads/"),
    P("/resident", "Residents", "Buy a   permit\nonline.", "/parking", description="For locals"),
    P("/skips", "Skips", "Large bins.", "/roads/", sections=[("Rules", "rules", "A skip needs a permit.")]),
    P("/fishing", "Fishing", "Anglers need a permit."),
    P("/draft", "Draft", "A new permit.", "/roads/", node={"indexed": False}),
    P("/lorries", "Over 7 t > 3 m", "Wide loads.", "/draft"),
    P("/cranes", "Cranes", "Tall loads.", "/lorries"),
]
# Of the index settings that Elastic lists for its serverless projects, those near to what cala could want.
SERVERLESS_SETTINGS = {"refresh_interval", "query.default_field", "analysis", "similarity", "codec"}


@pytest.fixture
def backend(cluster_url, index_name):
    return ClusterBackend(Cluster(cluster_url), index_name)


def test_the_manuals_plain_query_finds_the_pages_below_an_ancestor(backend, cluster_server, index_name):
    Published(backend, *TOWN, host="https://example.org")
    answer = cluster_server.search([index_name], json.loads(recipe("elasticsearch.md", '"match"')))
    quoted = {hit["_source"]["title"]: hit["highlight"]["text"][0] for hit in answer["hits"]["hits"]}
    assert quoted.keys() == {"Residents", "Skips"}
    assert "A skip needs a <em>permit</em>." in quoted["Skips"]
    assert answer["aggregations"]["sections"]["buckets"] == [{"key": "Roads > Parking", "doc_count": 1}]


def test_a_document_has_readable_text_and_a_facet_for_each_level(backend, cluster_server, index_name):
    Published(backend, *TOWN)
    hits = cluster_server.search([index_name], {"size": 20})["hits"]["hits"]
    pages = {hit["_source"]["url"].removeprefix(HOST): hit["_source"] for hit in hits}
    assert pages["/resident"]["text"] == "Residents\nBuy a permit\nonline."
    assert pages["/skips"]["text"] == "Skips\nLarge bins.\n\nRules\nA skip needs a permit."
    assert pages["/resident"]["sections"] == pages["/parking"]["sections"]
    assert pages["/parking"]["sections"] == {"lvl0": "Roads", "lvl1": "Roads > Parking"}
    assert pages["/cranes"]["sections"] == {"lvl0": "Roads", "lvl1": "Roads > Over 7 t › 3 m"}
    assert (pages["/fishing"]["sections"], "/draft" in pages) == ({}, False)
    anywhere = cluster_server.request("POST", f"/{index_name}/_search", q="locals")["hits"]["hits"]
    assert [hit["_source"]["description"] for hit in anywhere] == ["For locals"]


def test_a_page_that_asks_not_to_be_quoted_is_found_and_has_no_text(backend, cluster_server, index_name):
    published = site([P("/fees", "Fees", "Permits cost dearly.", description="Ask us")])
    published.documents[1].nosnippet = True
    backend.publish(published)
    [hit] = cluster_server.request("POST", f"/{index_name}/_search", q="dearly")["hits"]["hits"]
    shown = [hit["_source"][name] for name in ("text", "description", "unquoted")]
    assert shown == ["", "", "ask cost dearly fees permits us"]


def test_the_alias_follows_a_site_that_turns_private_and_public(backend, cluster_server, index_name):
    for private in (False, True, False):
        backend.update(site([P(f"/{number}", f"Page {number}") for number in range(120)], private=private))
        assert cluster_server.search([index_name], {})["hits"]["total"]["value"] == (0 if private else 121)


def test_the_alias_shows_no_private_site_though_cala_finds_it(backend, cluster_server, index_name):
    Published(backend, P("/fishing", "Fishing", "A permit."))
    both = Published(backend, P("/pay", "Pay", "A permit."), host="https://staff.test", private=True)
    hits = cluster_server.search([index_name], {})["hits"]["hits"]
    assert {hit["_source"]["site"] for hit in hits} == {"example.test"}
    assert sorted(both.paths("permit")) == ["/fishing", "https://staff.test/pay"]


def test_a_service_that_manages_its_own_shards_is_published_to(backend, cluster_proxy, index_name):
    def serverless(request):
        if request.method == "PUT":
            body = json.loads(request.body)
            if refused := ",".join(f"index.{name}" for name in body["settings"].keys() - SERVERLESS_SETTINGS):
                reason = f"Settings [{refused}] are not available when running in serverless mode"
                return 400, {"error": {"type": "illegal_argument_exception", "reason": reason}}
            body["settings"]["number_of_shards"] = 3
            request.body = json.dumps(body).encode()
        return None

    def scores(each):
        Published(each, *TOWN)
        return {match.id: match.score for match in each.snapshot().top(Words("text", ("permit",)), 10)}

    cluster_proxy.interfere = serverless
    managed = scores(ClusterBackend(Cluster(cluster_proxy.url), f"{index_name}-managed"))
    assert (len(managed), managed) == (3, pytest.approx(scores(backend)))


def test_a_server_that_refuses_every_definition_says_why(start_proxy, index_name):
    proxy = start_proxy()
    proxy.interfere = lambda request: (400, {"error": "too many shards"}) if request.method == "PUT" else None
    with pytest.raises(CalaError, match="too many shards"):
        Published(ClusterBackend(Cluster(proxy.url), index_name))


def test_more_matches_than_one_request_may_hold_come_in_order(backend, monkeypatch):
    Published(backend, *(P(f"/{n}", "Otter", "otter " * (n % 3)) for n in range(8)))
    snapshot, query = backend.snapshot(), Words("text", ("otter",))
    at_once = snapshot.top(query, 20), snapshot.latest(query, 7)
    monkeypatch.setattr("indexer.backends.elastic.snapshot._HITS_A_REQUEST", 3)
    assert (snapshot.top(query, 20), snapshot.latest(query, 7)) == at_once
    assert list(map(len, at_once)) == [8, 7]
