"""Edits of the tree that show without mining."""

from indexer.pipeline import index
from indexer.pipeline.amending import edit_tree
from indexer.searcher import Searcher
from indexer.workspace.export import export
from tests.indexer.live_site import flat_site, found, word


def test_an_edit_shows_in_the_index_and_the_workspace_until_the_next_run(serve, data):
    site = serve(flat_site(4))
    [report] = index(site.url, data=data)
    mined, (first, second, third) = list(export(data)), (f"{site.origin}/p{number}" for number in range(3))

    def edit(tree):
        tree.move(second, first)
        tree.update(first, title="Rhubarb")
        tree.update(third, indexed=False)

    assert edit_tree(data, report.site, edit) == []
    assert (found(data, "rhubarb"), found(data, word(2))) == (["/p0"], [])
    assert Searcher.open(data).locate([second])[0].ancestors[-1].title == "Rhubarb"
    assert {page.url: page.parent for page in export(data)}[second] == first
    index(site.url, data=data)
    assert (list(export(data)), found(data, word(2))) == (mined, ["/p2"])
