"""Dates, kinds and fields: in hits, as filters, and in the order of results."""

from datetime import date, timedelta

import pytest

from cala_core.search.query.request import BadRequest
from tests.indexer.backends.contract.sites import HOST, P, Published, titles


def in_days(days):
    return (date.today() + timedelta(days)).isoformat()


def dated(path, title, day, text="Bins are emptied.", parent="/news", **node):
    return P(path, title, text, parent, node={"date": day, "kind": "News", **node})


NEWS = (
    P("/news", "News"),
    dated("/b", "Bins in May", "2021-05-03", image=f"{HOST}/b.jpg"),
    dated("/a", "Bins", "2019-12-31"),
    dated("/c", "Autumn", "2021-10-01"),
    P("/days", "Collection days", "Bins go out."),
)
COURSES = (
    P("/law", "Law", node={"kind": "Courses", "fields": {"level": "Master", "campus": ["North", "South"]}}),
    P("/art", "Art", node={"kind": "Courses", "fields": {"level": "Bachelor", "campus": "North"}}),
)


def counts(facet):
    return [(count.value, count.count) for count in facet]


class Dating:
    def test_hits_are_sorted_and_narrowed_by_date(self, backend):
        site = Published(backend, *NEWS)
        hit = site.first("may")
        assert (hit.date, hit.kind, hit.image) == ("2021-05-03", "News", f"{HOST}/b.jpg")
        assert site.paths("bins", sort="date") == ["/c", "/b", "/a", "/days"]
        assert site.paths("bins", sort="date", offset=1, limit=2) == ["/b", "/a"]
        assert site.paths("bins", sort="date", after="2021-05-03") == ["/c", "/b"]
        assert site.paths("bins", sort="date", before=date(2021, 5, 3)) == ["/b", "/a"]
        facets = site.results("bins").facets
        assert (counts(facets.years), counts(facets.kinds)) == ([("2021", 2), ("2019", 1)], [("News", 3)])
        with pytest.raises(BadRequest, match="after must be a day"):
            site.results("bins", after="May")

    def test_the_newest_of_many_alike_leads_and_paging_reaches_each_once(self, backend):
        notices = [dated(f"/{n}", f"Notice {n}", in_days(-30 * (60 - n))) for n in range(60)]
        site = Published(backend, P("/news", "News"), *notices)
        paths = [path for offset in range(0, 60, 10) for path in site.paths("bins", offset=offset)]
        assert paths[:3] == ["/59", "/58", "/57"]
        assert sorted(paths) == sorted(notice.path for notice in notices)

    def test_coming_events_lead_past_ones(self, backend):
        events = {"/past": ("Open day", -5), "/far": ("Open day in autumn", 300), "/soon": ("Open day in spring", 20)}
        pages = (dated(path, title, in_days(days), "Visit us.") for path, (title, days) in events.items())
        site = Published(backend, P("/news", "News"), *pages)
        assert site.paths("open day")[-1] == "/past"
        assert site.paths("", kind="news") == ["/soon", "/far", "/past"]

    def test_the_child_links_of_a_news_section_are_its_newest(self, backend):
        assert titles(Published(backend, *NEWS).first("news").children) == ["Autumn", "Bins in May", "Bins"]
        site = Published(backend, P("/news", "Bins diary"), *NEWS[1:])
        [section] = (hit for hit in site.results("bins").hits if hit.children)
        assert titles(section.children) == ["Autumn", "Bins in May", "Bins"]

    def test_an_empty_query_lists_what_a_filter_leaves(self, backend):
        site = Published(backend, *NEWS, *COURSES, filters=["campus"])
        assert site.paths("") == []
        assert site.paths("", section=f"{HOST}/news") == ["/c", "/b", "/a", "/news"]
        results = site.results("", kind="Courses")
        assert (titles(results.hits), results.total) == (["Law", "Art"], 2)
        assert results.hits[0].fields == {"level": "Master", "campus": ["North", "South"]}
        assert counts(results.facets.fields["campus"]) == [("North", 2), ("South", 1)]
        assert site.paths("", fields={"campus": "North", "level": "Bachelor"}) == ["/art"]

    def test_a_product_with_a_page_in_several_categories_is_one_hit(self, backend):
        paths = ("/knives/oak", "/sale/oak", "/sale/ash")
        site = Published(backend, *(P(path, "Knife", path, node={"image": f"{HOST}/knife.jpg"}) for path in paths))
        results = site.results("knife")
        assert (results.total, [hit.copies for hit in results.hits]) == (2, [[], []])
