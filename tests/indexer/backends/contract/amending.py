"""A site that is changed in place answers as one that was published whole."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.model.document import Document, Section
from cala_core.model.tree import Hierarchy, Node
from cala_core.model.tree_edit import TreeEdit
from cala_core.search.indexing.amendment import Amendment
from cala_core.search.indexing.stored_site import StoredSite
from cala_core.search.query.request import SearchRequest
from cala_core.search.semantic import Embedding
from indexer.backends.embedded import EmbeddedBackend
from indexer.searcher import Searcher
from tests.indexer.backends.contract.meaning import AIRLINE, Embedded
from tests.indexer.backends.contract.sites import HOST, P, Published, site, titles
from tests.indexer.live_site import word

SITE = "example.test"


def amend(backend, edit, *documents, embedding=None):
    edit(tree := TreeEdit(StoredSite(backend.snapshot(), SITE).tree))
    backend.amend(Amendment(SITE, tree.changed, tree.removed, {each.url: each for each in documents}, embedding))
    return tree


def document(path, title, text):
    return Document(HOST + path, title, "", "", (Section(title, "", text),), (), ())


def adding(path, title, parent="/", position=None):
    def edit(tree):
        tree.add(Node(HOST + path, title, HOST + path, subsite=f"{HOST}/"))
        tree.move(HOST + path, HOST + parent, position)

    return edit


def zoo(count=120):
    sections = [P(f"/s{n}", f"House {word(n)}", "animal house") for n in range(4)]
    return [*sections, *(P(f"/p{n}", word(100 + n), f"animal {word(500 + n)}", f"/s{n % 4}") for n in range(count))]


def all_that_shows(backend):
    """But for scores."""
    searcher = Searcher(backend)
    listed = searcher.search(SearchRequest(query="", site=SITE, limit=100, sort="date"))
    found = searcher.search(SearchRequest(query="animal", limit=100))
    sections = [
        searcher.search(SearchRequest(query="animal", section=one.value)).total for one in found.facets.sections
    ]
    words = backend.snapshot().words(SITE, "z")
    return listed.hits, found.total, found.facets, sections, words, searcher.hierarchy(SITE).nodes


class Amending:
    def test_a_page_is_added_replaced_and_removed(self, backend):
        town = Published(backend, P("/a", "Rivers"), P("/a/b", "Beavers", "gnawing", "/a"))
        amend(backend, adding("/a/o", "Otters", "/a", 0), document("/a/o", "Otters", "splashing"))
        assert titles(town.first("splashing").ancestors) == ["Home", "Rivers"]
        assert titles(town.first("rivers").children) == ["Otters", "Beavers"]
        amend(backend, lambda tree: None, document("/a/b", "Beavers", "building"))
        amend(backend, lambda tree: tree.remove(f"{HOST}/a/o"))
        assert [town.paths(query) for query in ("building", "gnawing", "gnawin", "splashing")] == [["/a/b"], [], [], []]
        assert (titles(town.first("rivers").children), town.searcher.sites()[SITE].pages) == (["Beavers"], 3)
        assert town.searcher.locate([f"{HOST}/a/o"]) == [None]

    def test_a_hidden_page_gives_no_word_away_and_needs_its_text_to_come_back(self, backend):
        town = Published(
            backend, P("/a", "Plans", "takeover"), P("/v1/x", "Guide", "same"), P("/v2/x", "Guide", "same")
        )
        amend(backend, lambda tree: [tree.update(HOST + path, indexed=False) for path in ("/a", "/v2/x")])
        assert (town.results("takeovre").corrected, town.results("takeo").total) == (None, 0)
        assert (town.paths("guide"), town.first("guide").copies) == (["/v1/x"], [])
        assert titles(town.first("home").children) == ["Guide"]
        with pytest.raises(CalaError, match="no text"):
            amend(backend, lambda tree: tree.update(f"{HOST}/a", indexed=True))

    def test_any_edits_show_as_if_the_site_were_published_whole(self, backend, tmp_path, monkeypatch):
        monkeypatch.setattr("cala_core.search.layered._SMALL_LAYER", 0)
        rng, mined, depth = (
            random.Random(3),
            site([*zoo(24), P("x", "More", parent="/s0"), P("/q", "Q", parent="x")]),
            0,
        )
        backend.publish(mined)
        nodes, documents = dict(mined.tree.nodes), {each.url: each for each in mined.documents}
        for step in range(14):
            key, other = rng.sample([key for key in nodes if nodes[key].url and key != mined.tree.home], 2)
            new = [document(f"/n{step}", word(step), f"animal {word(900 + step)}")] if step % 5 == 1 else []
            title, is_below = (
                f"Now {word(700 + step)}",
                key in [n.key for n in Hierarchy("", nodes).ancestors(nodes[other])],
            )
            edits = [
                lambda tree: tree.move(key, nodes[key].parent if is_below else other, 0),  # noqa: B023
                adding(f"/n{step}", word(step), other.removeprefix(HOST), 1),
                lambda tree: tree.update(key, title=title),  # noqa: B023
                lambda tree: tree.remove(key),  # noqa: B023
                lambda tree: tree.move(tree.nodes[tree.home].children[-1], tree.home, 0),
            ]
            tree = amend(backend, edits[step % 5], *new)
            nodes = {key: node for key, node in (nodes | tree.changed).items() if key not in tree.removed}
            documents |= {each.url: each for each in new}
            documents = {url: replace(each, title=nodes[url].title) for url, each in documents.items() if url in nodes}
            depth = max(depth, len(backend.snapshot().layers(SITE)))
        links = replace(mined.links, urls=list(documents), groups=[], shown=[()] * len(documents))
        whole = EmbeddedBackend(tmp_path / "whole")
        whole.publish(replace(mined, tree=Hierarchy(mined.tree.home, nodes), links=links, documents=documents.values()))
        assert all_that_shows(backend) == all_that_shows(whole)
        assert 1 < depth < 5

    def test_an_update_writes_only_the_pages_that_differ(self, backend, tmp_path):
        pages = zoo()
        backend.publish(site(pages))
        [base] = backend.snapshot().stacks[SITE]
        pages[10].text, pages[11].parent = "animal rewritten", "/s0"
        pages[12:13] = [P("/new", "New", "animal", "/s1")]
        backend.update(site(pages))
        [layer] = backend.snapshot().layers(SITE)
        assert (backend.snapshot().stacks[SITE][0], len(layer.records["text"])) == (base, 3)
        assert len(layer.pages) <= 4 + 3  # a cluster's documents list their children
        (whole := EmbeddedBackend(tmp_path / "whole")).publish(site(pages))
        assert all_that_shows(backend) == all_that_shows(whole)

        backend.update(site([replace_text(page) for page in pages]))
        assert len(backend.snapshot().stacks[SITE]) == 1

    def test_a_changed_page_is_found_by_its_new_meaning_only(self, backend, semantic):
        airline = Embedded(backend, semantic, *AIRLINE)
        assert airline.paths("wifi")[0] == "/board/internet"
        moved = document("/net", "Staying in touch", "Connect your laptop to our wireless network.")
        amend(backend, adding("/net", moved.title), moved, embedding=Embedding(semantic))
        amend(backend, lambda tree: tree.remove(f"{HOST}/board/internet"))
        assert (airline.paths("wifi"), airline.paths("job vacancies")[0]) == (["/net"], "/jobs")

    def test_no_search_fails_or_mixes_two_states_while_a_site_is_amended(self, backend):
        published = Published(backend, P("/p", "G0"), P("/a", "Otter", "G0", "/p"))

        def write():
            for name in ("G1", "G2", "G3", "G4"):
                amend(backend, lambda tree: tree.update(f"{HOST}/p", title=name), document("/a", "Otter", name))  # noqa: B023

        with ThreadPoolExecutor(1) as pool:
            writer = pool.submit(write)
            while not writer.done():
                [hit] = published.results("otter").hits
                assert hit.snippet == hit.ancestors[-1].title
            writer.result()
        assert published.first("otter").snippet == "G4"


def replace_text(page):
    return P(page.path, page.title, "redesigned", page.parent)
