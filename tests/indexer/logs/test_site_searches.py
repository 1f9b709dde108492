import json

import pytest
from msgspec.structs import replace

from cala_core.search.results import Child, Hit
from cala_core.study.report import Replay
from tests.indexer.logs.logs import SITE, line, site, study


def by_many(visit, visitors=8, first=0):
    """Each step is a target and a referrer."""
    return [
        line(target, step, referrer, f"192.0.2.{first + visitor}")
        for visitor in range(visitors)
        for step, (target, referrer) in enumerate(visit)
    ]


def terms(report):
    return {
        each.term: (each.searches, each.ended_on and each.ended_on.url.removeprefix(SITE))
        for each in report.site_searches.terms
    }


@pytest.mark.parametrize(
    ("results", "settings"),
    [
        ("/search?q=Barn+Owl", {}),
        ("/?s=barn%20%20owl", {}),
        ("/suche.html?tx_solr%5Bq%5D=barn+owl&page=2", {}),
        ("/finden?was=barn+owl", {"search_parameter": "was"}),
        ("/find/barn+owl/page/2", {"site_search": ("/find/",)}),
        ("https://search.example.net/r?query=barn+owl", {"site_search": ("https://search.example.net/",)}),
    ],
)
def test_the_terms_of_any_engine_are_found_with_where_they_led(tmp_path, results, settings):
    visit = [("/", "-"), (results, "/"), ("/a", results), ("/a/1", "/a"), ("/b", "-")]
    lines = by_many([step for step in visit if step[0].startswith("/")])
    report = study(tmp_path, lines, site=site(tmp_path), **settings)
    assert (terms(report), report.site_search_clicks) == ({"barn owl": (8, "/a/1")}, 8)


def test_each_new_term_ends_the_search_before(tmp_path):
    owl, more, cat = "/search?q=owl", "/search?q=owl&page=2", "/search?q=cat"
    visit = [("/search?q=olw", "/"), (owl, "/search?q=olw"), (more, owl), ("/a", more), (cat, "/a"), ("/b", cat)]
    report = study(tmp_path, by_many(visit), site=site(tmp_path))
    assert terms(report) == {"olw": (8, None), "owl": (8, "/a"), "cat": (8, "/b")}
    assert (report.site_searches.searches, report.site_searches.followed, report.site_search_clicks) == (24, 16, 16)


def test_typing_in_cala_is_one_search_and_no_page_view(tmp_path):
    typing = [(f"/search/results?q={'owls'[:end]}", f"/search/?q={'owls'[: end - 1]}") for end in range(1, 5)]
    visit = [("/search/", "-"), ("/search/dialog?", "/"), *typing, ("/search/api/suggest?q=ow", "/search/?q=ow")]
    report = study(tmp_path, by_many(visit))
    assert (report.page_views, report.site_search_clicks, terms(report)) == (8, 0, {"owls": (8, None)})


def test_google_analytics_may_have_the_term_in_an_event_alone(tmp_path):
    steps = [("page_view", {"page_location": f"{SITE}/"}), ("view_search_results", {"search_term": "barn owl"})]
    steps.append(("page_view", {"page_location": f"{SITE}/a", "page_referrer": f"{SITE}/"}))
    events = (
        {
            "event_timestamp": 1781035205000000 + step,
            "event_name": name,
            "user_pseudo_id": f"{visitor}.1",
            "event_params": [{"key": key, "value": {"string_value": text}} for key, text in parameters.items()],
        }
        for visitor in range(8)
        for step, (name, parameters) in enumerate(steps)
    )
    report = study(tmp_path, map(json.dumps, events), site=site(tmp_path))
    assert (report.page_views, terms(report)) == (16, {"barn owl": (8, "/a")})


def test_rare_and_personal_terms_are_left_out(tmp_path):
    lines = by_many([("/search?q=ann%40example.org", "/")]) + by_many([("/search?q=ann+lee", "/")], 4, first=10)
    lines += [line("/search?q=bob+lee", 60 * hour, address="198.51.100.1") for hour in range(20)]
    searches = study(tmp_path, lines, site=site(tmp_path)).site_searches
    assert (searches.searches, searches.unlisted, searches.terms) == (32, 32, [])


def test_searches_are_replayed_against_the_index(tmp_path):
    def hit(path, *children):
        place = {"url": SITE + path, "title": "", "site": "", "ancestors": [], "child_count": 0}
        return Hit(**place, children=list(children), snippet="", highlights=[], title_highlights=[])

    hits = [hit("/b"), hit("/a", Child(f"{SITE}/a/1", ""), Child(f"{SITE}/a/2", "", shown=False))]
    results = "/search?q=owl"
    endings = {"/b": 10, "/a/1": 30, "/a": 5, "/a/2": 15}
    lines = [
        text
        for number, (page, visitors) in enumerate(endings.items())
        for text in by_many([(results, "-"), ("/", results), (page, "/")], visitors, first=50 * number)
    ]
    report = study(tmp_path, lines, site=replace(site(tmp_path), search={"owl": hits}.get))
    expected = Replay(60, first_hit=10, child_link=30, other_hit=5, missed=15, clicks=120, clicks_saved=40)
    assert (report.site_searches.replay, report.site_searches.terms[0].found_as) == (expected, "child_link")
    assert report.verdict[-1].startswith("For 67% of the site's common searches")
