"""The whole study on simulated visitors, whose habits are known."""

from datetime import date
from itertools import islice

import pytest

from benchmarks.visitors import Habits, combined, visits
from cala_core.errors import CalaError
from cala_core.model.link_graph import LinkGraph
from cala_core.study.periods import Question
from cala_core.study.shortcuts import FIXED_WAYS
from indexer.logs.files import find_logs
from indexer.logs.sites import site_in_file
from indexer.logs.study import study_logs
from tests.indexer.logs.logs import GOOGLE, SITE, line, site, study, study_files, write

TREE = {"/": None} | {f"/{a}": "/" for a in "abcde"} | {f"/{a}/{n}": f"/{a}" for a in "abcde" for n in range(6)}


def simulated(folder, **habits):
    known = site(folder, TREE)
    requests = visits(known.hierarchy, known.link_graph, Habits(assets=0, **habits))
    (folder / "log").write_text("".join(combined(islice(requests, 20_000), "")))
    return study_files(folder / "log", site=known)


@pytest.mark.parametrize(("later_preference", "changed"), [(4, []), (8, ["child_share"])])
def test_a_planted_change_is_found_and_no_other(tmp_path, later_preference, changed):
    known, week = site(tmp_path, TREE), 7 * 86400
    for number, preference in enumerate((4, later_preference)):
        habits, start = Habits(preference, assets=0, seconds_apart=120), 1_780_272_000 + number * week
        requests = visits(known.hierarchy, known.link_graph, habits, number, start)
        (tmp_path / f"{number}.log").write_text("".join(combined(islice(requests, 13_000), "")))
    question = Question(compare=date(2026, 6, 8))
    report = study_logs(find_logs([tmp_path / "*.log"]), known, question=question).report
    assert report.change.changed == changed
    assert ("Clicks that go to a child page rose" if changed else "Nothing has clearly changed") in report.verdict[0]


def test_the_headline_names_the_best_of_all_choices_and_a_guessed_tree_gives_none(tmp_path):
    known = site(tmp_path, TREE)
    known.link_graph = LinkGraph([f"{SITE}/a", f"{SITE}/a/1", f"{SITE}/b/1"], [(1, 2), ()], [(0,), (1,), (1,)])
    lines = [
        line(target, 0, referrer, f"192.0.2.{visitor}")
        for visitor in range(100)
        for target, referrer in (("/a", GOOGLE), ("/b/1" if visitor % 3 else "/a/1", "/a"))
    ]
    lines += [line(f"/c/{number % 6}", address=f"198.51.100.{number % 250}") for number in range(900)]
    report = study(tmp_path, lines, site=known)
    assert report.verdict[0].startswith("The top linked pages do best. Suppose")
    assert report.verdict[0].endswith("With child links (the pages directly below the result), 34%.")
    assert report.advice[0].startswith("Show learnt links")
    assert study(tmp_path, lines).verdict[0].startswith("There is no verdict on links")


def test_a_known_preference_for_children_is_recovered(tmp_path):
    report = simulated(tmp_path, child_preference=8)
    for scope in (report.child_preference.search, report.child_preference.all):
        assert scope.stratified_interval[0] < 8 < scope.stratified_interval[1] < 10
    assert report.verdict[3].startswith("Without learning, child links do best")


def test_no_preference_is_claimed_where_there_is_none(tmp_path):
    report = simulated(tmp_path, child_preference=1)
    assert "no clear preference" in report.verdict[2]
    assert "no clear gain" in report.verdict[3]


def test_where_taste_differs_by_page_learnt_links_beat_every_fixed_choice(tmp_path):
    report = simulated(tmp_path, child_preference=4, taste=1.5)
    assert all(point.learnt > getattr(point, way) for point in report.learning.shortcuts for way in FIXED_WAYS)
    assert all(comparison.lead.interval[0] > 0 for comparison in report.learning.comparisons)
    assert report.verdict[0].startswith("Links learnt per page do best")


def test_links_are_judged_on_clicks_that_they_were_not_learnt_from(tmp_path):
    lines = [
        line(target, 60 * visitor, referrer, f"192.0.2.{visitor}")
        for visitor in range(100)
        for target, referrer in (("/a", GOOGLE), ("/b/1" if visitor < 70 else "/e/5", "/a"))
    ]
    learning = study(tmp_path, lines, site=site(tmp_path, TREE)).learning
    assert (learning.learnt_from, learning.judged_on, learning.shortcuts[-1].learnt) == (70, 30, 0)


def test_a_small_part_of_a_busy_host_is_not_taken_for_another_site(tmp_path):
    elsewhere = [line(f"/shop/{number}") for number in range(400)]
    assert study(tmp_path, [*map(line, TREE), *elsewhere], site=site(tmp_path, TREE)).fits
    assert not study(tmp_path, [line("/"), line("/a"), *elsewhere], site=site(tmp_path, TREE)).fits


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
