"""A workspace keeps every cluster that it has published to up to date, or says which it could not."""

import sqlite3
from contextlib import closing

import pytest
from msgspec import msgpack

from cala_core.errors import CalaError
from cala_core.search.query.request import SearchRequest
from indexer.backends.elastic import ClusterBackend
from indexer.backends.embedded import EmbeddedBackend
from indexer.elastic import Cluster
from indexer.pipeline import IndexingFailed, index
from indexer.pipeline.removal import remove
from indexer.pipeline.republishing import republish
from indexer.searcher import Searcher
from tests.formats.format_1 import load_cluster, unpack
from tests.indexer.live_site import flat_site, found, page, word


@pytest.fixture
def to(cluster_url, index_name):
    return {"to": ClusterBackend(Cluster(cluster_url), index_name)}


@pytest.fixture
def guarded(start_proxy, index_name):
    """The same cluster, behind credentials that are not in the environment."""
    return {"to": ClusterBackend(Cluster(start_proxy(authorization="ApiKey sesame").url, api_key="sesame"), index_name)}


@pytest.fixture
def site(serve):
    return serve(flat_site(3))


def titles(to, number=1, include_private=False):
    backend = ClusterBackend(to["to"].cluster, to["to"].index)  # one that has not just asked
    if not backend.connection.get(f"/{backend.index}/_alias"):
        return []
    results = Searcher(backend).search(SearchRequest(query=f'"about {word(number)}"'), include_private)
    return [] if results.corrected else [hit.title for hit in results.hits]


def test_later_commands_reach_the_cluster_without_being_told(site, data, to):
    index(site.url, data=data, clusters=to)
    del site.routes["/p0"]
    index(site.url, data=data)
    remove(site.origin + "/p1", data)
    assert [titles(to, number) for number in range(3)] == [[], [], [word(2)]]
    remove(site.url, data)
    assert titles(to, 2) == []


def test_only_sites_that_were_sent_there_follow(site, serve, data, to):
    index(site.url, data=data, clusters=to)
    other = serve({"/": page("Other", "/a"), "/a": page("A")})
    index(other.url, data=data)
    remove(other.origin + "/a", data, clusters=to)
    assert [info.home for info in to["to"].snapshot().sites.values()] == [site.url]


def test_a_site_that_turns_private_leaves_a_cluster_until_that_is_named(site, data, to):
    index(site.url, data=data, clusters=to)
    with pytest.raises(IndexingFailed, match=f"is private now, so it is no longer in {to['to'].address}"):
        index(site.url, data=data, auth="me:pw")
    assert titles(to, include_private=True) == []
    index(site.url, data=data, auth="me:pw", clusters=to)
    site.routes["/p2"] = page(word(7))
    index(site.url, data=data, auth="me:pw")
    assert (titles(to, 7), titles(to, 7, include_private=True)) == ([], [word(7)])


COMMANDS = {
    "private": lambda site, data, **more: index(site.url, data=data, auth="me:pw", **more),
    "page": lambda site, data, **more: remove(site.origin + "/p1", data, **more),
    "site": lambda site, data, **more: remove(site.url, data, **more),
}


@pytest.mark.parametrize("cure", ["again", "publish"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_cluster_that_cannot_be_reached_is_named_and_cleared_later(site, data, guarded, command, cure):
    index(site.url, data=data, clusters=guarded)
    with pytest.raises(CalaError, match=f"{guarded['to'].address} may still show.*401.*cala publish --to"):
        COMMANDS[command](site, data)
    assert titles(guarded) == [word(1)]
    assert (
        not Searcher.open(data).search(SearchRequest(query=word(1)), include_private=False).complete
        or command == "page"
    )
    COMMANDS[command](site, data, clusters=guarded) if cure == "again" else republish(data, clusters=guarded)
    assert titles(guarded) == []
    republish(data)


def test_credentials_come_from_the_environment_and_a_cluster_can_be_forgotten(site, data, guarded, monkeypatch):
    index(site.url, data=data, clusters=guarded)
    with monkeypatch.context() as patched:
        patched.setenv("CALA_TO_API_KEY", "sesame")
        remove(site.origin + "/p0", data)
    assert titles(guarded, 0) == []
    with pytest.raises(CalaError, match=r"has not published to http://other\.invalid"):
        republish(data, forget=["http://other.invalid"])
    republish(data, forget=[guarded["to"].address])
    remove(site.origin + "/p1", data)
    assert titles(guarded) == [word(1)]


def test_publish_brings_learnt_links_and_leaves_other_workspaces_sites(site, serve, data, tmp_path, to):
    other, gone = serve({"/": page(word(8))}), serve({"/": page(word(9))})
    index(other.url, data=tmp_path / "other", clusters=to)
    [report, _] = index(site.url, gone.url, data=data, clusters=to)
    remove(gone.url, data)
    for links in ({site.url: [site.origin + "/p2"]}, {}):
        EmbeddedBackend(data).set_learnt_links(report.site, links)
        republish(data, clusters=to)
        assert to["to"].snapshot().learnt_links(report.site, [site.url]) == links
    assert [titles(to, number) for number in (1, 8, 9)] == [[word(1)], [word(8)], []]


def test_a_site_that_another_workspace_has_taken_over_stays(site, data, tmp_path, guarded):
    index(site.url, data=data, clusters=guarded)
    with pytest.raises(CalaError, match="may still show"):
        remove(site.url, data)
    index(site.url, data=tmp_path / "other", clusters=guarded)
    republish(data, clusters=guarded)
    assert titles(guarded) == [word(1)]


def test_a_site_that_the_workspace_no_longer_knows_can_be_removed_by_name(site, serve, data, tmp_path, to):
    index(site.url, data=tmp_path / "lost", clusters=to)
    index(serve({"/": page("Other")}).url, data=data)
    assert remove(site.url, data, clusters=to).page is None
    assert titles(to) == []


def test_a_site_that_takes_the_place_of_another_does_so_in_its_clusters(serve, data, to):
    site = serve({"/": page("Home", "/news/"), **flat_site(3, "/news/")})
    index(site.origin + "/news/", data=data, clusters=to)
    for base_url in (None, "https://one.test/", "https://two.test/"):
        index(site.url, data=data, base_url=base_url)
        assert (titles(to), len(found(data, f"about {word(1)}"))) == ([word(1)], 1)
        assert list(ClusterBackend(to["to"].cluster, to["to"].index).snapshot().sites) == list(
            Searcher.open(data).sites()
        )


def test_clusters_that_a_workspace_of_format_1_has_published_to_are_known(to, tmp_path):
    data = unpack(tmp_path) / "data"
    load_cluster(tmp_path, to["to"])
    with closing(sqlite3.connect(data / "workspace.sqlite")) as database, database:
        record = msgpack.decode(database.execute("SELECT record FROM sites").fetchone()[0])
        record["published"][to["to"].address] = record["published"][""]
        database.execute("UPDATE sites SET record=?", (msgpack.encode(record),))
    assert to["to"].index_of("zoo.test/")
    remove("zoo.test/", data)
    assert not to["to"].index_of("zoo.test/")
