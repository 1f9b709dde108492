import pytest

from cala_core.model.link_graph import LinkGraph
from cala_core.search.indexing.pagerank import pagerank


def test_a_shared_menu_ranks_like_the_same_links_on_each_page():
    urls = ["home", "a", "b", "lonely"]
    shared = pagerank(LinkGraph(urls, [(0, 1), (2,)], [(0,), (0, 1), (0,), (0,)]))
    assert shared == pytest.approx(pagerank(LinkGraph(urls, [(0, 1), (0, 1, 2)], [(0,), (1,), (0,), (0,)])))
    assert shared[0] == shared[1] > shared[2] > shared[3]
    assert sum(shared) == pytest.approx(len(urls))
