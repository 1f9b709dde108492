import pytest

from cala_core.errors import CalaError
from indexer.augmenting.documents import Addressing
from indexer.augmenting.matching import start_of
from indexer.augmenting.updating import ForeignIndex, Outcome
from indexer.backends.elastic import ClusterBackend
from indexer.elastic import Cluster
from indexer.elastic.connection import Connection
from tests.cluster.foreign import (
    ENTERPRISE_SEARCH,
    FESS,
    ORIGIN,
    PAGES,
    STRICT,
    enterprise_search,
    exactly,
    fess,
    fill,
    open_crawler,
    sources,
    workspace,
)
from tests.indexer.backends.contract.sites import Published


@pytest.fixture
def server(cluster_server):
    return cluster_server


@pytest.fixture
def proxied(cluster_proxy, index_name):
    return lambda: ForeignIndex(Connection(Cluster(cluster_proxy.url)), index_name)


def titles(links):
    return [link["title"] for link in links]


@pytest.mark.parametrize(
    ("documents", "mappings"),
    [(open_crawler(), {}), (enterprise_search(), ENTERPRISE_SEARCH), (enterprise_search(), STRICT)],
    ids=["open crawler", "enterprise search", "strict"],
)
def test_documents_gain_one_object_and_are_identical_after_undo(
    server, index_name, proxied, zoo, monkeypatch, documents, mappings
):
    monkeypatch.setattr("indexer.elastic.connection._SCROLL_SIZE", 3)
    fill(server, index_name, documents, mappings=mappings)
    before = exactly(server, index_name)

    assert proxied().augment(zoo) == Outcome(documents=8, updated=8)
    after = sources(server, index_name)
    added = {source["title"]: source.pop("cala") for source in after.values()}
    assert after == documents
    assert (added["Owl"]["parent"], added["Owl"]["depth"]) == (f"{ORIGIN}/birds/", 2)
    assert (titles(added["Owl"]["ancestors"]), added["Owl"]["children"]) == (["Zoo", "Birds"], [])
    assert titles(added["Birds"]["children"]) == ["Owl", "Heron", "Kite"]

    assert proxied().undo() == Outcome(documents=8, cleared=8)
    assert exactly(server, index_name) == before
    assert proxied().undo() == Outcome()


def test_a_dry_run_writes_nothing_and_a_second_run_skips_the_unchanged(server, index_name, zoo):
    def state():
        hits = server.search([index_name], {"version": True, "sort": ["title.keyword"]})["hits"]["hits"]
        return hits, server.get(f"/{index_name}/_mapping")

    fill(server, index_name, open_crawler())
    before = state()
    assert ForeignIndex(server, index_name).augment(zoo, dry_run=True) == Outcome(documents=8, updated=8)
    assert state() == before

    ForeignIndex(server, index_name).augment(zoo)
    augmented = state()
    assert ForeignIndex(server, index_name).augment(zoo) == Outcome(documents=8, unchanged=8)
    assert ForeignIndex(server, index_name).undo(dry_run=True) == Outcome(documents=8, cleared=8)
    assert state() == augmented

    fill(server, index_name, {"id-Owl": open_crawler()["id-Owl"]})  # the crawler's next run
    assert ForeignIndex(server, index_name).augment(zoo) == Outcome(documents=8, updated=1, unchanged=7)


def test_a_role_that_may_only_read_can_make_a_dry_run(server, index_name, proxied, cluster_proxy, zoo):
    fill(server, index_name, open_crawler())
    writes = ("_refresh", "_bulk")
    cluster_proxy.interfere = lambda r: (403, {"error": "no"}) if r.method == "PUT" or r.path.endswith(writes) else None
    assert proxied().augment(zoo, dry_run=True).updated == 8
    with pytest.raises(CalaError, match="403"):
        proxied().augment(zoo)


def test_their_searches_over_all_fields_find_no_more_than_before(server, index_name, zoo):
    fill(server, index_name, open_crawler())
    ForeignIndex(server, index_name).augment(zoo)
    found = server.search([index_name], {"query": {"query_string": {"query": "owl OR 1 OR 2"}}})["hits"]["hits"]
    assert [hit["_id"] for hit in found] == ["id-Owl"]
    below = server.search([index_name], {"query": {"term": {"cala.ancestors.url": f"{ORIGIN}/birds/"}}})
    assert below["hits"]["total"]["value"] == 3


def test_documents_are_updated_where_they_lie_and_pass_no_pipeline(server, index_name, zoo):
    owl, alias = {"page": {"link": [f"{ORIGIN}/birds/owl.html"]}}, {index_name: {}}
    fill(server, f"{index_name}-a", {"1": owl}, "tenant", aliases=alias, settings={"number_of_shards": 3})
    fill(server, f"{index_name}-b", {"1": {"page.link": "http://www.zoo.test/birds/?utm_source=x#top"}}, aliases=alias)
    server.request("PUT", f"/{index_name}-b/_settings", {"default_pipeline": "one-that-does-not-exist"})
    before = exactly(server, index_name)
    index = ForeignIndex(server, index_name, Addressing("page.link"))
    assert index.augment(zoo) == Outcome(documents=2, updated=2)
    assert index.undo() == Outcome(documents=2, cleared=2)
    assert exactly(server, index_name) == before


def test_unmatched_documents_are_counted_by_cause_and_can_be_mapped(server, index_name, zoo):
    urls = [
        *(f"{ORIGIN}/birds/index.html", f"{ORIGIN}/birds"),
        *("http://staging:8080/birds/owl.html", "http://staging:8080/birds/kite.html", "/mammals/"),
        *("https://else.test/x", f"{ORIGIN}/gone", f"{ORIGIN}/birds/?sort=1", "file:///etc/motd", None),
    ]
    fill(server, index_name, {str(number): {"url": url} for number, url in enumerate(urls)})
    outcome = ForeignIndex(server, index_name).augment(zoo)
    causes = {mismatch.examples[0]: mismatch.cause for mismatch in outcome.unmatched}
    assert (outcome.updated, [mismatch.documents for mismatch in outcome.unmatched]) == (2, [2, 1, 1, 1, 1, 1, 1])
    for example, words in {
        urls[2]: f"--map http://staging:8080={ORIGIN}",
        urls[4]: f"--map /={ORIGIN}/",
        urls[5]: "cala index URL",
        urls[6]: "not found by the crawl",
        urls[7]: "parameters",
        urls[8]: "not the URL of a web page",
        "9": "--url-field",
    }.items():
        assert words in causes[example]

    mapped = Addressing(url_map={"http://staging:8080": ORIGIN, "/": f"{ORIGIN}/"})
    outcome = ForeignIndex(server, index_name, mapped).augment(zoo)
    assert (outcome.updated, outcome.unchanged) == (3, 2)
    assert ForeignIndex(server, index_name).augment(zoo).cleared == 0  # a forgotten --map loses nothing


def test_a_page_that_moved_or_left_keeps_nothing_stale(server, index_name, zoo, tmp_path):
    fill(server, index_name, open_crawler())
    ForeignIndex(server, index_name).augment(zoo)
    outcome = ForeignIndex(server, index_name).augment(workspace(tmp_path, PAGES[:-1]))
    after = sources(server, index_name)
    assert (outcome.cleared, after["id-Mole"]) == (1, open_crawler()["id-Mole"])
    assert titles(after["id-Mammals"]["cala"]["children"]) == ["Otter"]


def test_a_document_that_is_deleted_meanwhile_is_not_made_again(server, index_name, proxied, cluster_proxy, zoo):
    def delete_the_owl(request):
        if request.path == "/_bulk":
            server.request("DELETE", f"/{index_name}/_doc/id-Owl")

    fill(server, index_name, open_crawler())
    cluster_proxy.interfere = delete_the_owl
    assert proxied().augment(zoo) == Outcome(documents=8, updated=7, vanished=1)
    assert "id-Owl" not in sources(server, index_name)


def test_a_lost_batch_of_the_scroll_is_an_error(server, index_name, proxied, cluster_proxy, zoo, monkeypatch):
    def lose_one(request):
        if (request.method, request.path) == ("POST", "/_search/scroll"):
            cluster_proxy.interfere = lambda request: None
            cluster_proxy.forward(request)
            return cluster_proxy.HANG_UP
        return None

    monkeypatch.setattr("indexer.elastic.connection._SCROLL_SIZE", 3)
    fill(server, index_name, open_crawler())
    cluster_proxy.interfere = lose_one
    with pytest.raises(CalaError, match=r"3 documents .* were lost"):
        proxied().augment(zoo)


def test_an_unmapped_field_of_the_same_name_is_left_alone(server, index_name, zoo):
    fill(server, index_name, {"1": {"url": ORIGIN, "cala": "lily"}, "2": {"url": ORIGIN}}, mappings={"dynamic": False})
    outcome = ForeignIndex(server, index_name).augment(zoo)
    assert (outcome.updated, outcome.failures) == (1, ["1: it has a field 'cala' that cala did not write"])
    ForeignIndex(server, index_name).undo()
    assert sources(server, index_name) == {"1": {"url": ORIGIN, "cala": "lily"}, "2": {"url": ORIGIN}}


def test_undo_goes_by_what_a_document_holds_and_not_by_what_is_indexed(server, index_name, zoo):
    theirs = {"url": ORIGIN, "cala": {"format": 1, "url": "theirs"}}
    fill(server, index_name, {"1": {"url": ORIGIN}})
    ForeignIndex(server, index_name).augment(zoo)
    fill(server, f"{index_name}-copy", sources(server, index_name), mappings={"dynamic": False})
    assert ForeignIndex(server, f"{index_name}-copy").undo().cleared == 1

    index = ForeignIndex(server, index_name)
    fill(server, index_name, {"2": theirs})
    assert index.undo() == Outcome(documents=1, cleared=1)
    assert sources(server, index_name) == {"1": {"url": ORIGIN}, "2": theirs}


def test_an_index_with_semantic_text_gets_no_script(server, index_name, proxied, cluster_proxy, zoo, tmp_path):
    def as_if_semantic(request):
        if b'"script"' in request.body:
            return 400, {"error": "no scripts on such an index"}
        if request.method == "GET" and request.path.endswith("/_mapping"):
            status, answer = cluster_proxy.forward(request)
            answer[index_name]["mappings"]["properties"]["body"]["fields"]["meaning"] = {"type": "semantic_text"}
            return status, answer
        return None

    fill(server, index_name, open_crawler())
    cluster_proxy.interfere = as_if_semantic
    proxied().augment(zoo)
    assert proxied().augment(workspace(tmp_path, PAGES[:-1])).cleared == 1
    assert proxied().undo() == Outcome(documents=7, cleared=7)
    assert sources(server, index_name) == {key: {**source, "cala": None} for key, source in open_crawler().items()}
    assert proxied().augment(zoo) == Outcome(documents=8, updated=8)


@pytest.mark.parametrize("is_older", [True, False])
def test_copies_into_semantic_text_are_refused_only_in_the_older_format(
    server, index_name, proxied, cluster_proxy, zoo, is_older
):
    def as_if_semantic(request):
        if request.method == "GET" and request.path.endswith("/_mapping"):
            fields = {"body": {"type": "text", "copy_to": ["meaning"]}, "meaning": {"type": "semantic_text"}}
            return 200, {index_name: {"mappings": {"properties": fields}}}
        return None

    embedded = {"meaning": {"inference": {"inference_id": "elser", "chunks": []}}} if is_older else {}
    fill(server, index_name, {"1": {"url": ORIGIN, "body": "Welcome", **embedded}})
    cluster_proxy.interfere = as_if_semantic
    if is_older:
        with pytest.raises(CalaError, match=r"copies text into 'meaning'.*/api/augment"):
            proxied()
    else:
        assert proxied().augment(zoo).updated == 1


def test_an_index_of_fess_is_refused_with_the_ways_that_fit_it(server, index_name):
    fill(server, index_name, fess(), mappings=FESS)
    with pytest.raises(CalaError, match=r"would lose fields.*/api/augment.*cala serve --to"):
        ForeignIndex(server, index_name)


@pytest.mark.parametrize(
    ("mappings", "fields", "words"),
    [
        ({"_source": {"excludes": ["body"]}}, {}, "would lose fields"),
        ({"_source": {"enabled": False}}, {}, "would lose fields"),
        ({}, {"cala": "lily"}, "of its own"),
        ({}, {"cala": {"format": "pdf"}}, "of its own"),
        ({}, {"cala": {"format": 1}}, "of its own"),
        ({}, {"cala": {"format": 99}}, "newer cala"),
    ],
)
def test_an_index_that_an_update_would_harm_is_refused(server, index_name, mappings, fields, words):
    fill(server, index_name, {"1": {"url": ORIGIN, **fields}}, mappings=mappings)
    with pytest.raises(CalaError, match=words):
        ForeignIndex(server, index_name)


def test_a_missing_index_and_one_of_ours_are_refused(server, cluster_url, index_name):
    with pytest.raises(CalaError, match="no index"):
        ForeignIndex(server, index_name)
    Published(ClusterBackend(Cluster(cluster_url), index_name))
    with pytest.raises(CalaError, match="published by cala"):
        ForeignIndex(server, index_name)


@pytest.mark.parametrize(
    ("paths", "start"),
    [
        (["/docs/a/1", "/docs/index.html", "/docs/b"], "/docs/"),
        (["/docs/", "/docs/a", "/news/b"], "/"),
        (["/docs/a", "/docs/b"], "/"),
        (["/docs", "/docs-old/a"], "/"),
        (["/only.html"], "/"),
    ],
)
def test_a_crawl_starts_at_the_last_page_above_all_documents(paths, start):
    assert start_of([*(ORIGIN + path for path in paths), "https://else.test/"]) == ORIGIN + start


@pytest.mark.parametrize("before", ["/_search", "/_aliases", "/_bulk"])
@pytest.mark.parametrize("undo", [False, True])
def test_an_index_that_is_deleted_meanwhile_is_not_made_again(
    server, index_name, proxied, cluster_proxy, zoo, before, undo
):
    def delete_the_index(request):
        if request.path.endswith(before):
            server.request("DELETE", f"/{index_name}", ignore_unavailable="true")

    fill(server, index_name, open_crawler())
    if undo:
        proxied().augment(zoo)
    cluster_proxy.interfere = delete_the_index
    with pytest.raises(CalaError, match="deleted or replaced meanwhile"):
        proxied().undo() if undo else proxied().augment(zoo)
    assert not server.get(f"/{index_name}*/_alias")


@pytest.mark.parametrize("refused", ["nothing", "/_aliases"])
def test_no_alias_is_left_and_a_role_needs_none(server, index_name, proxied, cluster_proxy, zoo, refused):
    fill(server, index_name, open_crawler())
    cluster_proxy.interfere = lambda request: (403, {"error": "no"}) if request.path == refused else None
    assert proxied().augment(zoo) == Outcome(documents=8, updated=8)
    assert server.get(f"/{index_name}*/_alias") == {index_name: {"aliases": {}}}
