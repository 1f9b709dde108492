"""What the contract cannot ask: the documents that others read, and the faults of a cluster."""

import json
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.search.indexing.records import stable_id
from cala_core.search.query.clauses import Best, Bool, Fixed, Is, Within, Words
from cala_core.search.snapshot import Superseded
from indexer.backends.elastic import ClusterBackend
from indexer.backends.embedded import EmbeddedBackend
from indexer.elastic import Cluster
from tests.indexer.backends.contract.amending import amend
from tests.indexer.backends.contract.sites import HOST, P, Published, site

WRITER = """
import sys
from indexer.backends.elastic import ClusterBackend
from indexer.elastic import Cluster, bulk
from tests.indexer.backends.contract.sites import P, site

bulk._BATCH_ITEMS = 5
pages = [P("/new", "Otter"), *(P(f"/{n}", "Filler") for n in range(40))]
ClusterBackend(Cluster(sys.argv[1]), sys.argv[2]).publish(site(pages))
"""


@pytest.fixture
def backend(cluster_url, index_name):
    return ClusterBackend(Cluster(cluster_url), index_name)


@pytest.fixture
def proxied(cluster_proxy, index_name):
    return ClusterBackend(Cluster(cluster_proxy.url), index_name)


@pytest.fixture
def indices(cluster_server, index_name):
    return lambda: sorted(cluster_server.get(f"/{index_name}*/_alias"))


def is_bulk(request):
    return request.path.endswith("/_bulk")


def fail_items(proxy, status, chosen):
    """Keep the items that `chosen(id)` picks from the server, and answer `status` for them."""

    def interfere(request):
        if not is_bulk(request):
            return None
        lines = request.body.splitlines(keepends=True)
        items = {json.loads(a)["index"]["_id"]: a + b for a, b in zip(lines[::2], lines[1::2], strict=True)}
        failed = set(filter(chosen, items))
        if body := b"".join(item for key, item in items.items() if key not in failed):
            request.body = body
            proxy.forward(request)
        error = {"status": status, "error": {"type": "some_exception", "reason": "not\nnow"}}
        outcomes = [{"index": {"_id": key, **(error if key in failed else {"status": 201})}} for key in items]
        return 200, {"errors": bool(failed), "items": outcomes}

    proxy.interfere = interfere


def test_the_alias_shows_only_pages_each_with_its_place(backend, cluster_server, index_name):
    pages = [P("/g", "Guide"), P("ex", "Examples", parent="/g"), P("/g/z", "Zebras", parent="ex")]
    Published(backend, *pages, P("/g/a", "Ants", parent="/g", node={"url_class": "animal"}))
    backend.set_learnt_links("example.test", {f"{HOST}/g": [f"{HOST}/g/a"]})
    hits = cluster_server.search([index_name], {"sort": ["number"]})["hits"]["hits"]
    _, guide, zebras, ants = (hit["_source"] for hit in hits)
    assert [child["title"] for child in guide["children"]] == ["Zebras", "Ants"]
    assert [(step["title"], step["url"]) for step in zebras["ancestors"]] == [
        ("Home", f"{HOST}/"),
        ("Guide", f"{HOST}/g"),
        ("Examples", None),
    ]
    assert (zebras["parent"], zebras["depth"], zebras["subsite"]) == (f"{HOST}/g", 3, f"{HOST}/")
    assert (zebras["class"], ants["class"]) == (None, "animal")
    below = cluster_server.search([index_name], {"query": {"term": {"ancestors.url": f"{HOST}/g"}}})
    assert below["hits"]["total"]["value"] == 2


def test_the_alias_shows_an_amended_site_as_it_is_now_and_a_refused_layer_changes_nothing(
    proxied, cluster_proxy, cluster_server, index_name, indices
):
    def shown():
        hits = cluster_server.search([index_name], {"sort": ["number"]})["hits"]["hits"]
        return [[step["title"] for step in (*hit["_source"]["ancestors"], hit["_source"])] for hit in hits]

    Published(proxied, P("/g", "Guide"), P("/g/z", "Zebras", parent="/g"), P("/d", "Draft"), P("/o", "Other"))
    amend(proxied, lambda tree: (tree.update(f"{HOST}/g", title="Manual"), tree.update(f"{HOST}/d", indexed=False)))
    assert shown() == (now := [["Home"], ["Home", "Manual"], ["Home", "Manual", "Zebras"], ["Home", "Other"]])
    fail_items(cluster_proxy, 400, lambda key: key == "layer")
    with pytest.raises(CalaError, match="rejected"):
        amend(proxied, lambda tree: tree.remove(f"{HOST}/o"))
    assert (shown(), len(indices())) == (now, 2)


def test_a_page_that_leaves_the_results_is_in_no_index_and_a_reader_of_it_starts_again(
    backend, cluster_server, index_name
):
    Published(backend, P("/a", "Otter"), P("/b", "Otter"), P("/c", "Otter"))
    earlier = pickle.loads(pickle.dumps(backend)).snapshot()
    amend(backend, lambda tree: (tree.remove(f"{HOST}/a"), tree.update(f"{HOST}/b", indexed=False)))
    hits = cluster_server.search([f"{index_name}-*"], {"query": {"match": {"title": "otter"}}})["hits"]["hits"]
    assert [hit["_source"]["url"] for hit in hits] == [f"{HOST}/c"]
    with pytest.raises(Superseded):
        earlier.records("example.test", "text", [str(page_id("/a"))])


def page_id(path):
    return stable_id("example.test", HOST + path)


def test_random_queries_match_and_score_as_in_the_embedded_index(backend, tmp_path):
    rng, words = random.Random(5), ["ant", "bee", "cat", "dog", "eel", "fox"]
    pages = [P(f"/{n}", rng.choice(words), " ".join(rng.choices(words, k=rng.randint(1, 6)))) for n in range(30)]
    embedded = EmbeddedBackend(tmp_path)
    for each in (backend, embedded):
        Published(each, *pages)

    def query(depth):
        def some():
            return tuple(query(depth - 1) for _ in range(rng.randrange(3)))

        start = page_id(f"/{rng.randrange(30)}")
        leaves = [
            Words(rng.choice(["text", "title"]), tuple(rng.sample(words, rng.choice([1, 1, 2]))), rng.uniform(0.5, 2)),
            Within(rng.choice(["id", "section_ids"]), start, start + rng.choice([1, 2**50])),
            Is("site", "example.test"),
        ]
        if not depth:
            return rng.choices(leaves, [5, 1, 1])[0]
        return rng.choice([Best(some(), 0.2), Bool(some(), some(), some()[:1]), Fixed(query(depth - 1), 2.5)])

    scored = 0
    for tree in (query(rng.randrange(4)) for _ in range(60)):
        ours, theirs = ({m.id: m.score for m in each.snapshot().top(tree, 50)} for each in (backend, embedded))
        assert ours == pytest.approx(theirs, rel=0.01), tree
        scored += any(ours.values())
    assert scored > 20


def test_a_query_with_more_clauses_than_a_server_allows_is_answered(backend):
    synonyms = [[f"w{word}x{other}" for other in range(40)] for word in range(32)]
    text = " ".join(group[0] for group in synonyms)
    site = Published(backend, P("/a", "Long", text), P("/b", "Short", synonyms[0][1]), synonyms=synonyms)
    assert site.paths(text) == ["/a", "/b"]


def test_every_text_can_be_scanned(backend):
    Published(backend, P("/a", "Otter"))
    assert len(list(backend.snapshot().scan("example.test", "text"))) == 2


@pytest.mark.parametrize(
    ("method", "ending", "count", "survivor"),
    [("POST", "/_bulk", 3, "/old"), ("POST", "/_aliases", 1, "/old"), ("DELETE", "", 1, "/new")],
)
def test_a_killed_publish_loses_nothing_and_leaves_no_lasting_litter(
    backend, start_proxy, index_name, indices, method, ending, count, survivor
):
    Published(backend, P("/a", "Other otter"), host="https://other.test")
    published, proxy = Published(backend, P("/old", "Otter")), start_proxy()

    def interfere(request):
        if sum(seen.method == method and seen.path.endswith(ending) for seen in proxy.requests) >= count:
            writer.kill()
            writer.wait()
            return proxy.HANG_UP
        return None

    proxy.interfere = interfere
    writer = subprocess.Popen([sys.executable, "-c", WRITER, proxy.url, index_name], cwd=Path(__file__).parents[3])
    assert writer.wait() == -9
    assert len(indices()) == 3
    published.searcher.backend = pickle.loads(pickle.dumps(backend))  # which has seen nothing yet
    assert published.paths("otter") == [survivor, "https://other.test/a"]
    assert Published(backend, P("/next", "Otter")).paths("otter", site="example.test") == ["/next"]
    assert len(indices()) == 2


def test_a_reader_follows_another_process_publication(backend):
    reader = Published(backend, P("/old", "Otter"))
    assert reader.paths("otter") == ["/old"]
    Published(pickle.loads(pickle.dumps(backend)), P("/new", "Otter"))
    assert reader.paths("otter") == ["/new"]


def test_several_sites_are_published_at_once(backend):
    hosts = [f"https://site{number}.test" for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        *_, last = pool.map(lambda h: Published(pickle.loads(pickle.dumps(backend)), P("/a", "Otter"), host=h), hosts)
    assert last.paths("otter") == [f"{host}/a" for host in hosts]


def test_of_two_runs_for_one_site_the_first_to_finish_stands(backend, indices):
    slow = site([P("/slow", "Otter")])
    rivals = []

    def overtaken():
        rivals.append(Published(backend, P("/quick", "Otter")))
        yield from slow.documents

    with pytest.raises(CalaError, match="Another run"):
        backend.publish(replace(slow, documents=overtaken()))
    assert (rivals[0].paths("otter"), len(indices())) == (["/quick"], 1)


def test_a_busy_cluster_is_asked_again(proxied, cluster_proxy):
    def interfere(request):
        is_first = sum((seen.path, seen.body) == (request.path, request.body) for seen in cluster_proxy.requests) == 1
        return (429, {"error": "busy"}) if is_first else None

    cluster_proxy.interfere = interfere
    assert Published(proxied, P("/a", "Otter")).paths("otter") == ["/a"]


def test_lost_answers_do_no_harm(proxied, cluster_proxy, indices):
    Published(proxied, P("/old", "Otter"))
    lost = set()

    def interfere(request):
        if request.method == "GET" or (request.method, request.path) in lost:
            return None
        lost.add((request.method, request.path))
        cluster_proxy.forward(request)
        return cluster_proxy.HANG_UP

    cluster_proxy.interfere = interfere
    assert (Published(proxied, P("/new", "Otter")).paths("otter"), len(indices())) == (["/new"], 1)
    assert {("POST", "/_aliases"), ("PUT", f"/{indices()[0]}")} <= lost


def test_only_the_items_that_were_put_off_are_sent_again(proxied, cluster_proxy):
    put_off = [str(page_id(path)) for path in ("/a", "/a", "/b")]
    fail_items(cluster_proxy, 429, lambda key: key in put_off and not put_off.remove(key))
    assert Published(proxied, P("/a", "Otter"), P("/b", "Otter")).paths("otter") == ["/a", "/b"]
    assert not put_off
    assert list(filter(is_bulk, cluster_proxy.requests))[-1].body.count(b"\n") == 2


def test_a_batch_that_is_too_large_is_halved(proxied, cluster_proxy):
    cluster_proxy.interfere = lambda request: (413, {}) if request.body.count(b"\n") > 4 else None
    assert Published(proxied, P("/a", "Otter"), P("/b", "Otter")).paths("otter") == ["/a", "/b"]


@pytest.mark.parametrize(("status", "words"), [(400, "rejected a document of example.test"), (429, "answering 429")])
def test_a_rejected_item_fails_the_run_and_the_earlier_index_serves(proxied, cluster_proxy, indices, status, words):
    published = Published(proxied, P("/old", "Otter"))
    fail_items(cluster_proxy, status, lambda key: key == str(page_id("/new")))
    with pytest.raises(CalaError, match=rf"{words} \(some_exception: not now\)"):
        Published(proxied, P("/new", "Otter"))
    assert (published.paths("otter"), len(indices())) == (["/old"], 1)


def test_an_index_that_lacks_an_accepted_document_never_goes_live(proxied, cluster_proxy, indices):
    def drop_the_first(request):
        if is_bulk(request):
            request.body = request.body.split(b"\n", 2)[2]

    published = Published(proxied, P("/old", "Otter"))
    cluster_proxy.interfere = drop_the_first
    with pytest.raises(CalaError, match="did not keep 1 "):
        Published(proxied, P("/new", "Otter"))
    assert (published.paths("otter"), len(indices())) == (["/old"], 1)


def test_a_cluster_that_goes_down_midway_keeps_the_earlier_index(backend, proxied, cluster_proxy):
    published = Published(backend, P("/old", "Otter"))
    cluster_proxy.interfere = lambda _: cluster_proxy.HANG_UP if any(map(is_bulk, cluster_proxy.requests)) else None
    with pytest.raises(CalaError, match=f"Cannot reach the cluster at {cluster_proxy.url}"):
        Published(proxied, P("/new", "Otter"))
    assert published.paths("otter") == ["/old"]


def test_an_earlier_index_that_cannot_be_deleted_yet_fails_only_a_removal(proxied, cluster_proxy, indices):
    def being_snapshotted(request):
        return (400, {"error": "snapshot_in_progress_exception"}) if request.method == "DELETE" else None

    Published(proxied, P("/old", "Otter"))
    cluster_proxy.interfere = being_snapshotted
    assert (Published(proxied, P("/new", "Otter")).paths("otter"), len(indices())) == (["/new"], 2)
    with pytest.raises(CalaError, match="snapshot_in_progress"):
        proxied.remove("example.test")
    cluster_proxy.interfere = lambda request: None
    assert (Published(proxied, P("/next", "Otter")).paths("otter"), len(indices())) == (["/next"], 1)


def test_a_search_of_only_some_shards_is_an_error(proxied, cluster_proxy):
    published = Published(proxied, P("/a", "Otter"))
    published.paths("otter")

    def interfere(request):
        status, answer = cluster_proxy.forward(request)
        for response in answer.get("responses", ()):
            response["_shards"]["total"] += 1
        return status, answer

    cluster_proxy.interfere = interfere
    with pytest.raises(CalaError, match="only a part"):
        published.paths("otter")


def test_someone_elses_index_is_never_replaced(backend, cluster_server, index_name, indices):
    cluster_server.request("PUT", f"/{index_name}-v1", {"aliases": {index_name: {}}})
    for action in (lambda: Published(backend), lambda: backend.remove("example.test")):
        with pytest.raises(CalaError, match="not published by cala"):
            action()
    assert indices() == [f"{index_name}-v1"]


def test_a_newer_format_is_refused_untouched(backend, indices, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("indexer.backends.elastic.documents.FORMAT", 99)
        published = Published(backend, P("/a", "Otter"))
    before = indices()
    for action in (
        lambda: published.paths("otter"),
        lambda: Published(backend),
        lambda: backend.remove("example.test"),
    ):
        with pytest.raises(CalaError, match="newer cala"):
            action()
    assert indices() == before


def test_a_damaged_index_is_named(backend, cluster_server, indices):
    published = Published(backend, P("/a", "Otter"))
    cluster_server.request("DELETE", f"/{indices()[0]}/_doc/about", refresh="true")
    with pytest.raises(CalaError, match=f"{indices()[0]} .* is damaged"):
        published.paths("otter")


@pytest.mark.parametrize("name", ["*", "a,b", "_all", "a/b", "", "..", "Upper"])
def test_an_index_name_is_one_index(name):
    with pytest.raises(CalaError, match="cannot name an index"):
        ClusterBackend(Cluster("http://cluster.invalid"), name)
