"""Sites come, change and go while searches run."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.patterns.classes import UrlClasses
from cala_core.search.query.clauses import Words
from cala_core.search.query.request import BadRequest, SearchRequest
from indexer.searcher import Searcher
from tests.indexer.backends.contract.placing import TOWN
from tests.indexer.backends.contract.sites import HOST, P, Published, site, titles

OTHER = "https://other.test"


class Publishing:
    def test_searching_nothing_says_so(self, backend):
        with pytest.raises(CalaError, match="no index"):
            Searcher(backend).search(SearchRequest(query="x"))

    def test_the_back_end_holds_the_whole_site(self, backend):
        searcher = Published(backend, *TOWN).searcher
        [info] = searcher.sites().values()
        assert (info.key, info.home, info.origins, info.pages) == ("example.test", f"{HOST}/", (HOST,), 10)
        nodes = searcher.hierarchy(info.key).nodes
        assert {key: replace(node, language="") for key, node in nodes.items()} == site(TOWN).tree.nodes
        assert searcher.hierarchy(info.key) is searcher.hierarchy(info.key)
        assert searcher.url_classes(info.key) == UrlClasses()

    def test_each_site_is_replaced_and_removed_alone(self, backend):
        first = Published(backend, P("/a", "Old otter"))
        Published(backend, P("/a", "Other otter"), host=OTHER)
        Published(backend, P("/b", "New otter"))
        results = first.results("otter")
        assert sorted(titles(results.hits)) == ["New otter", "Other otter"]
        assert [(count.value, count.count) for count in results.facets.sites] == [
            ("example.test", 1),
            ("other.test", 1),
        ]
        assert first.paths("otter", site="example.test") == ["/b"]
        assert (backend.remove("example.test"), backend.remove("example.test")) == (True, False)
        assert titles(first.results("otter").hits) == ["Other otter"]

    def test_a_small_site_competes_with_a_large_one(self, backend):
        large = [P(f"/{n}", f"Page {n}", "some words") for n in range(60)]
        both = Published(backend, *large, P("/mention", "Rivers", "some otter"))
        Published(backend, P("/a", "Wildlife", "otter otter otter"), host=OTHER)
        assert titles(both.results("otter").hits) == ["Wildlife", "Rivers"]

    def test_a_private_site_gives_nothing_away(self, backend):
        Published(backend, P("/a", "Public plans"))
        searcher = Published(backend, P("/a", "Takeover plans"), host=OTHER, private=True).searcher

        def public(query, **parameters):
            return searcher.search(SearchRequest(query=query, **parameters), include_private=False)

        assert searcher.search(SearchRequest(query="plans")).total == 2
        assert (public("plans").total, public("plans").facets.sites) == (1, [])
        assert (public("takeovre").corrected, public("takeo").total) == (None, 0)
        assert searcher.locate([f"{OTHER}/a"], include_private=False) == [None]
        for parameters in ({"site": "other.test"}, {"section": f"{OTHER}/a"}):
            with pytest.raises(BadRequest):
                public("plans", **parameters)
        backend.remove("example.test")
        assert public("plans").hits == []

    def test_a_failed_publish_leaves_the_earlier_index(self, backend):
        published = Published(backend, P("/a", "Old otter"))
        new = site([P("/b", "New otter")])

        def failing():
            yield from new.documents
            raise RuntimeError("midway")

        with pytest.raises(RuntimeError, match="midway"):
            backend.publish(replace(new, documents=failing()))
        assert published.paths("otter") == ["/a"]

    def test_no_search_fails_or_mixes_two_indexes_while_sites_are_published(self, backend):
        def publish(generation):
            filler = [P(f"/{n}", "Filler") for n in range(generation)]
            return Published(backend, *filler, P("/p", f"G{generation}"), P("/a", "Otter", f"G{generation}", "/p"))

        published = publish(0)
        with ThreadPoolExecutor(1) as pool:
            writer = pool.submit(lambda: [publish(generation) for generation in range(1, 6)])
            while not writer.done():
                [hit] = published.results("otter").hits
                assert hit.snippet == hit.ancestors[-1].title
            writer.result()
        assert published.first("otter").snippet == "G5"

    def test_a_page_keeps_its_id_when_it_moves_and_others_come_and_go(self, backend):
        def otters_id(*pages):
            Published(backend, *pages)
            [match] = backend.snapshot().top(Words("text", ("otter",)), 5)
            return match.id

        first = otters_id(P("/gone", "Gone"), P("/a", "Otter"))
        assert otters_id(P("/new", "New"), P("/b", "B"), P("/a", "Otter", parent="/b")) == first
        assert otters_id(P("/gone", "Gone"), P("/c", "Otter")) != first
