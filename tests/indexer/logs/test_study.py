"""The whole study on simulated visitors, whose habits are known."""

from itertools import islice

import pytest

from benchmarks.visitors import Habits, combined, visits
from cala_core.errors import CalaError
from cala_core.study.shortcuts import FIXED_WAYS
from indexer.logs.sites import site_in_file
from tests.indexer.logs.logs import GOOGLE, line, site, study, study_files, write

TREE = {"/": None} | {f"/{a}": "/" for a in "abcde"} | {f"/{a}/{n}": f"/{a}" for a in "abcde" for n in range(6)}


def simulated(folder, **habits):
    known = site(folder, TREE)
    requests = visits(known.hierarchy, known.link_graph, Habits(assets=0, **habits))
    (folder / "log").write_text("".join(combined(islice(requests, 20_000), "")))
    return study_files(folder / "log", site=known)


def test_a_known_preference_for_children_is_recovered(tmp_path):
    report = simulated(tmp_path, child_preference=8)
    for scope in (report.child_preference.search, report.child_preference.all):
        assert scope.stratified_interval[0] < 8 < scope.stratified_interval[1] < 10
    assert report.verdict[0].startswith("Child links beat the site's top pages")


def test_no_preference_is_claimed_where_there_is_none(tmp_path):
    report = simulated(tmp_path, child_preference=1)
    assert "no clear preference" in report.verdict[2]
    assert "no clear gain" in report.verdict[3]


def test_where_taste_differs_by_page_learnt_links_beat_every_fixed_choice(tmp_path):
    report = simulated(tmp_path, child_preference=4, taste=1.5)
    assert all(point.learnt > getattr(point, way) for point in report.learning.shortcuts for way in FIXED_WAYS)
    assert all(comparison.lead.interval[0] > 0 for comparison in report.learning.comparisons)
    assert report.verdict[3].startswith("Links learnt per page do best")


def test_links_are_judged_on_clicks_that_they_were_not_learnt_from(tmp_path):
    lines = [
        line(target, 10 * visitor, referrer, f"192.0.2.{visitor}")
        for visitor in range(100)
        for target, referrer in (("/a", GOOGLE), ("/b/1" if visitor < 70 else "/e/5", "/a"))
    ]
    learning = study(tmp_path, lines, site=site(tmp_path, TREE)).learning
    assert (learning.learnt_from, learning.judged_on, learning.shortcuts[-1].learnt) == (70, 30, 0)


def test_few_clicks_give_no_verdict(tmp_path):
    report = study(tmp_path, [line("/a", 0, GOOGLE), line("/a/1", 1, "/a")], site=site(tmp_path))
    assert report.verdict[0].startswith("Too few clicks for a verdict")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["", '{"url": "a"}'], "line 2.*missing required field `links`"),
        ([], "no page without a parent"),
        (
            ['{"url": "/", "links": []}', '{"url": "a", "parent": "a", "links": []}'],
            "parents of a go round in a circle",
        ),
    ],
)
def test_a_wrong_hierarchy_file_is_explained(tmp_path, lines, message):
    with pytest.raises(CalaError, match=message):
        site_in_file(write(tmp_path / "tree.jsonl", lines))
