"""The hierarchy in results."""

import pytest

from cala_core.search.query.request import BadRequest
from tests.indexer.backends.contract.sites import HOST, P, Published, titles

TOWN = (
    P("/guide", "Guide", "The town in brief.", links=("/fees",)),
    P("/g1", "Changelog", "Parking moved.", parent="/guide", links=("/fees", "/guide")),
    P("#examples", "Examples", parent="/guide"),
    P("/e1", "Bays", "Parking bays.", parent="#examples", node={"url_class": "example", "aliases": (f"{HOST}/old",)}),
    P("/e2", "Meters", "Parking meters.", parent="#examples", node={"url_class": "example"}),
    P("/e3", "Fines", "Parking fines.", parent="#examples", node={"url_class": "fine"}),
    P("/secret", "Hidden", "Parking.", parent="/guide", node={"indexed": False}),
    P("/insiders", "Insiders", links=("/fees",), node={"subsite": f"{HOST}/insiders"}),
    P("/i1", "Changelog", "Parking.", parent="/insiders", language="de", node={"subsite": f"{HOST}/insiders"}),
    P("/fees", "Fees", language="en", links=("/guide",)),
    P("/guide?page=2", "Guide, continued", "Zebras.", parent=None, node={"continues": f"{HOST}/guide"}),
)


def counts(facet):
    return [(count.title, count.count) for count in facet]


class Placing:
    def test_a_hit_s_trail_stops_at_a_doubtful_parent(self, backend):
        site = Published(
            backend,
            P("/shop", "Shop", node={"confidence": 0.3}),
            P("/sale", "Sale", parent="/shop", node={"confidence": 0.36}),
            P("/knife", "Knife", parent="/sale", node={"confidence": 0.9}),
            P("/fork", "Fork", parent="/sale", node={"confidence": 0.36}),
            P("/spoon", "Spoon", parent="/shop", node={"confidence": 0.9}),
        )
        trails = [titles(site.first(query).ancestors) for query in ("knife", "fork", "spoon")]
        assert trails == [["Home", "Sale"], ["Home"], ["Home", "Shop"]]

    def test_each_hit_has_its_own_ancestors_and_headings_are_not_links(self, backend):
        site = Published(backend, *TOWN)
        trails = sorted(titles(hit.ancestors) for hit in site.results("changelog").hits)
        assert trails == [["Home", "Guide"], ["Home", "Insiders"]]
        steps = [(step.title, step.url) for step in site.first("bays").ancestors]
        assert steps == [("Home", f"{HOST}/"), ("Guide", f"{HOST}/guide"), ("Examples", None)]
        assert titles(site.first("guide").children) == ["Changelog", "Bays", "Meters", "Fines"]

    def test_matching_children_are_marked_and_come_first(self, backend):
        children = [P(f"/{n}", f"Item {n}", "tools" if n in (3, 70) else "", parent="/tools") for n in range(80)]
        crowd = [P(f"/crowd{n}", "Tools for all", "tools tools") for n in range(40)]
        hit = Published(backend, P("/tools", "Tools"), *children, *crowd, links_shown=4).first("tools")
        assert [(child.title, child.matches) for child in hit.children if child.shown] == [
            ("Item 3", True),
            ("Item 70", True),
            ("Item 0", False),
            ("Item 1", False),
        ]
        assert (len(hit.children), hit.child_count) == (50, 80)

    def test_child_links_are_few_and_unlike_and_the_best_is_first(self, backend):
        children = [P(f"/{n}", f"Item {n // 2}", "For tools and more.", parent="/tools") for n in range(40)]
        site = Published(backend, P("/tools", "Tools"), *children, P("/kit", "Kit of tools", "Tools", parent="/tools"))
        shown = [child.title for child in site.first("tools").children if child.shown]
        assert (shown[0], len(shown), len(set(shown))) == ("Kit of tools", 6, 6)

    def test_siblings_gather_under_their_parent_and_hits_form_a_tree(self, backend):
        results = Published(backend, *TOWN).results("parking", tree=True)
        [group] = results.groups
        assert group.parent.title == "Examples"
        assert sorted(results.hits[position].title for position in group.hits) == ["Bays", "Fines", "Meters"]

        def outline(branch):
            assert branch.hit is None or results.hits[branch.hit].url == branch.crumb.url
            return {branch.crumb.title: list(map(outline, branch.children))} if branch.children else branch.crumb.title

        guide = {"Guide": ["Changelog", {"Examples": ["Bays", "Meters", "Fines"]}]}
        assert list(map(outline, results.tree)) == [{"Home": [guide, {"Insiders": ["Changelog"]}]}]

    def test_narrowing_to_any_section_with_counts(self, backend):
        site = Published(backend, *TOWN)
        sections = site.results("parking").facets.sections
        assert counts(sections) == [("Guide", 4), ("Insiders", 1)]
        guide = site.results("parking", section=sections[0].value)
        assert (guide.total, counts(guide.facets.sections)) == (4, [("Examples", 3)])
        examples = site.results("parking", section=guide.facets.sections[0].value)
        assert (examples.total, titles(examples.section)) == (3, ["Home", "Guide", "Examples"])
        assert site.paths("zebras", section=f"{HOST}/guide/") == ["/guide?page=2"]
        with pytest.raises(BadRequest, match="no section"):
            site.results("parking", section=f"{HOST}/nowhere")

    def test_filters_and_their_counts(self, backend):
        site = Published(backend, *TOWN)
        facets = site.results("parking").facets
        assert counts(facets.subsites) == [("Home", 4), ("Insiders", 1)]
        assert counts(facets.classes) == [("example", 2), ("fine", 1)]
        assert counts(facets.languages) == [("de", 1)]
        assert site.paths("parking", subsite=f"{HOST}/insiders") == site.paths("parking", language="de-DE") == ["/i1"]
        assert site.first("parking", url_class="fine").url_class == "fine"
        assert site.paths("parking", url_class="fine") == ["/e3"]

    def test_an_ancestor_of_many_hits_rises(self, backend):
        below = [P(f"/{n}", f"Child {n}", "otter and more words than its parent", parent="/b") for n in range(5)]
        site = Published(backend, P("/a", "First", "otter"), P("/b", "Second", "otter"), *below)
        assert site.paths("otter")[:2] == ["/b", "/a"]

    def test_links_under_a_hit_are_children_top_pages_both_or_none(self, backend):
        site = Published(backend, *TOWN, links_shown=1)
        for mode, children, top in (
            (None, 4, []),
            ("children", 4, []),
            ("top", 0, ["Fees"]),
            ("both", 4, ["Fees"]),
            ("none", 0, []),
        ):
            hit = site.first("guide", links=mode)
            assert (len(hit.children), titles(hit.top_links)) == (children, top), mode

    def test_learnt_links_are_used_and_outlive_publishing(self, backend):
        site = Published(backend, *TOWN)
        backend.set_learnt_links("example.test", {f"{HOST}/guide": [f"{HOST}/e2", f"{HOST}/e3", f"{HOST}/old"]})
        assert titles(site.first("guide").top_links) == ["Meters", "Fines", "Bays"]
        assert site.first("guide", links="children").top_links == []
        Published(backend, *(page for page in TOWN if page.path != "/e3"))
        assert titles(site.first("guide").top_links) == ["Meters", "Bays"]
        backend.set_learnt_links("example.test", {})
        assert site.first("guide").top_links == []

    def test_pages_are_located_by_any_of_their_urls(self, backend):
        searcher = Published(backend, *TOWN).searcher
        urls = ["http://www.example.test/old/?utm_source=x#top", f"{HOST}/unknown", "\ud800", f"{HOST}/guide"]
        bays, unknown, broken, guide = searcher.locate(urls)
        assert (bays.url, bays.url_class) == (f"{HOST}/e1", "example")
        assert titles(bays.ancestors) == ["Home", "Guide", "Examples"]
        assert (unknown, broken, guide.child_count) == (None, None, 4)

    def test_a_url_class_goes_by_its_name_and_by_its_pattern(self, backend):
        pages = [P(f"/{kind}/1", "Lamp", node={"url_class": f"/{kind}/{{number}}"}) for kind in ("news", "shop")]
        site = Published(backend, *pages)
        assert titles(site.results("lamp").facets.classes) == ["news", "shop"]
        assert site.paths("lamp", url_class="shop") == site.paths("lamp", url_class="/shop/{number}") == ["/shop/1"]

    def test_a_count_is_what_narrowing_gives_where_pages_have_copies(self, backend):
        text = "How to set up the lamp and switch it on."
        copies = [P(f"/{version}/a", "Setup", text, "/guide", node={"url_class": "guide"}) for version in ("v1", "v2")]
        site = Published(backend, P("/guide", "Guide"), *copies, P("/b", "Lamp", node={"url_class": "b"}))
        facets = site.results("lamp").facets
        assert [count.count for count in (*facets.sections, *facets.classes)] == [1, 1, 1]
        assert site.results("lamp", section=facets.sections[0].value).total == 1

    def test_the_later_pages_of_a_list_follow_the_pages_that_are_titled_so(self, backend):
        later = [P(f"/news?p={n}", "News", "Old news.", None, node={"continues": f"{HOST}/news"}) for n in (2, 3)]
        site = Published(backend, P("/news", "News"), *later, P("/letter", "News by post", "We send news."))
        assert site.paths("news")[:2] == ["/news", "/letter"]
