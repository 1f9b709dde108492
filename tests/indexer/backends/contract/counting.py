"""A facet's count is the total that narrowing to it gives."""

import pytest

from cala_core.search.query.request import BadRequest
from tests.indexer.backends.contract.sites import HOST, P, Published

PARAMETERS = {
    "sections": "section",
    "sites": "site",
    "subsites": "subsite",
    "languages": "language",
    "classes": "url_class",
}


def checked_counts(site, query, facet):
    counts = {count.value: count.count for count in getattr(site.results(query).facets, facet)}
    assert counts == {value: site.results(query, limit=1, **{PARAMETERS[facet]: value}).total for value in counts}
    return counts


def with_copies(count):
    """Each page in two languages' folders, untranslated. The first hundred are in a section of their own."""
    pages = [P("/few", "Few"), P("/many", "Many")]
    for number in range(count):
        parent = "/few" if number < 100 else "/many"
        for language in ("en", "de"):
            node = {"url_class": parent[1:], "subsite": f"{HOST}/{language}"}
            pages.append(P(f"/{language}/p{number}", "Lamp", f"A lamp, w{number}.", parent, language, node=node))
    return pages


class Counting:
    def test_thousands_of_pages_with_copies_are_counted_exactly(self, backend):
        site = Published(backend, *with_copies(3500))
        assert site.results("lamp").total == 3500
        for facet in ("sections", "classes"):
            assert sorted(checked_counts(site, "lamp", facet).values()) == [100, 3400]
        assert checked_counts(site, "lamp", "languages") == {"en": 3500, "de": 3500}
        assert checked_counts(site, "lamp", "subsites") == {f"{HOST}/en": 3500, f"{HOST}/de": 3500}

    def test_more_than_a_hundred_values_are_counted_over_all_sites(self, backend):
        def pages(kinds):
            return [P(f"/p{n}", "Lamp", node={"url_class": f"kind{kind}"}) for n, kind in enumerate(kinds)]

        Published(backend, *pages([*range(120), *range(110)]), host="https://other.test")
        counts = checked_counts(Published(backend, *pages([119] * 5)), "lamp", "classes")
        assert (len(counts), counts["kind119"]) == (120, 6)

    def test_a_class_is_not_joined_by_another_that_is_named_like_it(self, backend):
        site = Published(
            backend, P("/a", "Lamp", node={"url_class": "news"}), P("/b", "Lamp", node={"url_class": "/news/{number}"})
        )
        assert checked_counts(site, "lamp", "classes") == {"news": 1, "/news/{number}": 1}

    def test_narrowing_does_not_change_what_the_query_means(self, backend):
        Published(backend, P("/a", "Thread"), *(P(f"/b{n}", "Bread") for n in range(2)), host="https://other.test")
        site = Published(backend, *(P(f"/a{n}", "Thread") for n in range(3)), P("/c", "Breed"))
        assert checked_counts(site, "hread", "sites") == {"example.test": 3, "other.test": 1}
        assert site.paths("bresd", site="example.test") == ["/c"]  # no count led there, so the site's own words decide

    def test_a_typo_has_the_same_correction_in_every_section(self, backend):
        site = Published(
            backend,
            P("/a", "First"),
            P("/b", "Second"),
            P("/a/1", "One", "Thread safe.", "/a"),
            P("/a/2", "Two", "A thread.", "/a"),
            P("/b/1", "Three", "A thread.", "/b"),
            *(P(f"/b/x{n}", "Four", "Bread.", "/b") for n in range(4)),
        )
        assert checked_counts(site, "tread safe", "sections")
        assert site.results("tread safe", section=f"{HOST}/b").corrected == "thread safe"

    def test_the_only_site_that_matches_offers_its_sections(self, backend):
        Published(backend, P("/a", "Shop"), P("/a/1", "Lamp", parent="/a"), host="https://other.test")
        site = Published(backend, P("/b", "Zoo"), P("/b/1", "Otter", "By a lamp.", "/b"))
        assert checked_counts(site, "otter", "sections") == {f"{HOST}/b": 1}
        assert checked_counts(site, "lamp", "sections") == {}

    def test_a_site_and_a_section_go_by_any_natural_spelling(self, backend):
        Published(backend, P("/a", "Fees"), host="https://other.test")
        site = Published(backend, P("/info/parking/", "Parking", "Fees"), P("/b", "Fees"))
        for name in (f"{HOST}/", "http://www.example.test", "Example.test/", f"{HOST}/b"):
            assert site.results("fees", site=name).total == 2, name
        for name in ("/info/parking", "info/parking/", "example.test/info/parking", "//example.test/info/parking"):
            assert site.paths("fees", section=name) == ["/info/parking/"], name
        assert site.results("fees", subsite="example.test").total == 2
        for name in ("https://unknown.test/", "//[", "\ud800"):
            with pytest.raises(BadRequest, match="no site"):
                site.results("fees", site=name)
