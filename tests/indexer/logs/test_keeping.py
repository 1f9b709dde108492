"""Kept studies: adding logs to them, asking them about a period, and what they hold."""

import gzip
import json
from datetime import UTC, date, datetime
from itertools import groupby, islice

import duckdb
import pytest
from msgspec.structs import replace

from benchmarks.visitors import Habits, Request, combined, iis, matomo, visits
from cala_core.errors import CalaError
from cala_core.study.periods import Days, Question
from indexer.logs.files import find_logs
from indexer.logs.keeping import Studies
from indexer.logs.saved import delete_study, list_studies, load_study, page_views
from indexer.logs.settings import LogSettings
from indexer.logs.views import UNLISTED_TERM
from tests.indexer.logs.logs import BROWSER, GOOGLE, SITE, TREE, figures, line, moves, site, write

MIDNIGHT = int(datetime(2026, 6, 1, tzinfo=UTC).timestamp())
VISIT = [line("/a", 0, GOOGLE), line("/a/1", 20, "/a")]  # across midnight


@pytest.fixture
def studies(tmp_path):
    return Studies(tmp_path, replace(site(tmp_path), key="example.org/"))


def add(studies, content, name="nightly"):
    path = studies.data / "access.log"
    path.write_bytes(content if isinstance(content, bytes) else "".join(content).encode())
    return studies.keep(find_logs([path]), name, add=True)


def ended(lines):
    return [f"{text}\n" for text in lines]


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    """Four days, with people who come back, a visit across each midnight, and a script that never stops."""
    known = site(tmp_path_factory.mktemp("site"))
    people = islice(visits(known.hierarchy, known.link_graph, Habits(seconds_apart=240, searching=0.2)), 12_000)
    returning = [replace(each, address=each.address.replace(".1.", ".0.")) for each in people]
    late = [
        Request(MIDNIGHT + day * 86400 + minute * 60, f"192.0.2.{day}", target, referrer, BROWSER)
        for day in (1, 2, 3)
        for minute, target, referrer in (
            (-50, "/a", GOOGLE),
            (-25, "/search?q=cats", f"{SITE}/a"),
            (2, "/a", GOOGLE),
            (3, "/reset/9f86d081884c7d659a2feaa0c55ad015", f"{SITE}/a"),
        )
    ]
    script = [
        Request(MIDNIGHT + turn * 900, "192.0.2.99", ("/b", "/b/1")[turn % 2], SITE + ("/b/1", "/b")[turn % 2], BROWSER)
        for turn in range(7, 370)
    ]
    return sorted(each for each in returning + late + script if each.at < MIDNIGHT + 4 * 86400)


@pytest.mark.parametrize("seconds", [86400, 50_001], ids=["at midnight", "at any time"])
def test_adding_logs_one_by_one_equals_reading_them_at_once(studies, requests, seconds):
    at_once = add(studies, combined(requests, ""), "whole")
    for _, part in groupby(requests, lambda each: (each.at - MIDNIGHT) // seconds):
        one_by_one = add(studies, combined(part, ""))
    assert at_once.report.site_searches.terms
    assert one_by_one.report.notes == at_once.report.notes
    assert figures(one_by_one.report) == figures(at_once.report)
    assert (one_by_one.learnt_links, one_by_one.views) == (at_once.learnt_links, at_once.views)
    question = Question(Days(since=date(2026, 6, 2)), compare=date(2026, 6, 4))
    assert figures(studies.ask("nightly", question).report) == figures(studies.ask("whole", question).report)


def test_matomo_may_file_a_visit_under_the_day_on_which_it_ends(studies, requests):
    log = [visit for visit in matomo(requests, "www.example.org") if len(visit["actionDetails"]) < 100]
    at_once = add(studies, json.dumps(log), "whole")
    by_end = sorted(log, key=lambda visit: visit["lastActionTimestamp"])
    for _, day in groupby(by_end, lambda visit: visit["lastActionTimestamp"] // 86400):
        one_by_one = add(studies, json.dumps([*day]))
    assert figures(one_by_one.report) == figures(at_once.report)


def test_a_log_that_is_added_again_counts_once(studies):
    first = add(studies, ended(VISIT)).report
    again = add(studies, gzip.compress("".join(ended(VISIT)).encode())).report
    assert figures(again) == figures(first)
    assert "already holds" in again.notes[0]


@pytest.mark.parametrize("written", [combined, iis])
def test_of_a_log_that_has_grown_only_the_rest_is_read(studies, requests, written):
    add(studies, written(requests[:1500], "www.example.org"))
    grown, whole = (add(studies, written(requests[:3000], "www.example.org"), name) for name in ("nightly", "whole"))
    assert figures(grown.report) == figures(whole.report)


def test_page_views_that_two_exports_share_count_once(studies, requests):
    add(studies, combined(requests[:2000], ""))
    report = add(studies, combined(requests[1000:3000], "")).report
    whole = add(studies, combined(requests[:3000], ""), "whole").report
    assert (report.weeks, report.moves, report.sections) == (whole.weeks, whole.moves, whole.sections)
    assert f"{report.left_out['counted_before']} page views fall in time" in report.notes[0]


def test_another_servers_log_of_the_same_days_counts(studies, requests):
    whole = add(studies, combined(requests[:3000], ""), "whole").report
    for digits in ("01234", "56789"):
        report = add(studies, combined((each for each in requests[:3000] if each.address[-1] in digits), "")).report
    assert (report.weeks, report.moves, report.left_out) == (whole.weeks, whole.moves, whole.left_out)
    assert "all servers' logs of a day in one run" in studies.ask("nightly", Question()).report.notes[0]


@pytest.mark.parametrize("minute", [20, 19.9], ids=["within a second", "slightly out of order"])
def test_a_log_may_begin_before_the_last_one_ended(studies, minute):
    add(studies, ended(VISIT))
    report = add(studies, ended([line("/b", minute, address="192.0.2.2"), line("/a/2", 21, "/a")])).report
    assert (report.page_views, report.sessions, report.notes) == (4, 2, [])


def test_an_hours_log_may_come_late(studies):
    for hour in (0, 2, 1):
        report = add(studies, ended([line("/a", hour * 60, GOOGLE), line("/a/1", hour * 60 + 1, "/a")])).report
    assert (report.sessions, moves(report)) == (3, {"down": 3})


def test_days_are_those_of_the_studys_time_zone(studies):
    def in_zone(zone):
        return replace(studies, settings=LogSettings(time_zone=zone))

    # Clocks in Adelaide go back from +10:30 to +9:30 on 5 April, which therefore has 25 hours.
    midnight = int(datetime(2026, 4, 4, 13, 30, tzinfo=UTC).timestamp())
    for second in (-1, 0, 25 * 3600 - 1, 25 * 3600):
        view = Request(midnight + second, f"192.0.2.{second % 7}", "/a", GOOGLE, BROWSER)
        add(in_zone("Australia/Adelaide"), combined([view], ""))
    report = in_zone("UTC").ask("nightly", Question(Days(date(2026, 4, 5), date(2026, 4, 5)))).report
    assert (report.first_view, report.last_view) == ("2026-04-05T00:00:00+10:30", "2026-04-05T23:59:59+09:30")
    assert (report.page_views, report.sessions, report.time_zone) == (2, 2, "Australia/Adelaide")
    assert "For UTC, make a new study" in report.notes[0]
    with pytest.raises(CalaError, match="'Berlin' is no time zone"):
        add(in_zone("Berlin"), ended(VISIT), "another")


def test_a_study_that_was_kept_for_a_period_still_reports_on_all_days(studies):
    log = write(studies.data / "log", VISIT)
    kept = studies.keep(find_logs([log]), "june", question=Question(Days(since=date(2026, 6, 10))))
    assert (kept.report.page_views, studies.ask("june", Question()).report.page_views) == (1, 2)


def test_a_missed_day_can_be_added_later(studies):
    for day in (0, 2, 1):
        report = add(studies, ended([line("/a", day * 1440, GOOGLE), line("/a/1", day * 1440 + 1, "/a")])).report
    assert (report.sessions, moves(report)) == (3, {"down": 3})
    assert "a visit that spans two logs may count twice" in report.notes[0]


def test_a_period_includes_both_its_days(studies):
    add(studies, ended(line("/a", day * 1440 + minute) for day in range(5) for minute in (9, 11)))
    report = studies.ask("nightly", Question(Days(date(2026, 6, 10), date(2026, 6, 11)))).report
    assert (report.first_view, report.last_view) == ("2026-06-10T00:01:00Z", "2026-06-11T23:59:00Z")
    assert (report.page_views, report.sessions, report.left_out["other_days"]) == (4, 2, 6)
    with pytest.raises(CalaError, match="The logs run from 2026-06-09 to 2026-06-14"):
        studies.ask("nightly", Question(Days(since=date(2027, 1, 1))))


def test_pages_may_come_and_go_between_two_logs(studies):
    add(studies, ended([*VISIT, line("/c", 21, "/a/1"), line("/a", 200)]))
    changed = replace(site(studies.data, {"/": None, "/a": "/", "/c": "/"}), key=studies.site.key)
    saved = add(replace(studies, site=changed), ended([line("/c", 201, "/a")]))
    assert (saved.views, moves(saved.report)) == ({f"{SITE}/a": 2, f"{SITE}/c": 2}, {"sideways": 1})
    assert [entry.page.url for entry in saved.report.unmatched] == ["/a/1"]


def test_a_kept_study_holds_nothing_of_a_visitor(studies):
    secrets = ["/unsubscribe/annlee@example.org", "/search?q=annlee+divorce", "/search?q=annlee%40example.org"]

    def stored():
        rows = duckdb.connect().execute(f"FROM '{studies.data}/logs/*.parquet'").fetchall()
        return str(rows) + "".join(path.read_text() for path in studies.data.glob("logs/*.json"))

    def codes():
        return duckdb.connect().execute(f"SELECT DISTINCT visitor FROM '{studies.data}/logs/*.parquet'").fetchall()

    lines = [line(target, 1, "/a") for target in secrets] + [line("/b", 2, "/account/annlee")]
    add(studies, ended(VISIT + lines))
    assert not any(text in stored() for text in ("192.0.2.", "Firefox", "annlee"))
    [code] = {visitor for (visitor,) in codes()} - {None}
    assert code < 2**24
    add(studies, ended(VISIT + lines), "another")
    assert len(codes()) == 3  # each study has its own
    delete_study(studies.data, studies.site.key, "another")
    add(studies, ended([line("/a", 60, address="192.0.2.2")]))
    assert (code,) not in codes()


def test_a_nameless_study_keeps_no_visit_and_no_trace_of_a_rare_term(studies):
    log = write(studies.data / "log", [*VISIT, line("/search?q=annlee", 21, "/a/1")])
    kept = studies.keep(find_logs([log]))
    stored = duckdb.connect().execute(f"SELECT count(visitor), max(term) FROM '{studies.data}/logs/*.parquet'")
    assert stored.fetchall() == [(0, UNLISTED_TERM)]
    assert studies.ask(kept.name, Question()).report == kept.report
    report = add(studies, ended([line("/b", 22, "/a")]), kept.name).report
    assert (report.page_views, report.sessions) == (4, 2)
    assert "may count twice" in report.notes[0]


def test_a_new_study_never_takes_the_place_of_an_earlier_one(studies):
    data, key = studies.data, studies.site.key
    ours, theirs = write(data / "ours", VISIT), write(data / "theirs", [line("/"), line("/cart"), line("/till")])
    for path in (ours, ours, theirs):
        last = studies.keep(find_logs([path]))
    assert last.report.verdict[0].startswith("These logs seem to be of another site")
    assert [study.name for study in list_studies(data, key)] == ["study-2", "study-1"]
    assert page_views(data, key) == {f"{SITE}/a": 1, f"{SITE}/a/1": 1}
    with pytest.raises(CalaError, match="study 'study-1' already"):
        studies.keep(find_logs([theirs]), "study-1")
    with pytest.raises(CalaError, match="another site, so they were not added"):
        studies.keep(find_logs([theirs]), "study-1", add=True)
    delete_study(data, key, "study-2")
    assert (load_study(data, key).report.page_views, len([*data.glob("logs/*")])) == (2, 2)


def test_two_runs_cannot_both_add_to_one_study(studies):
    add(studies, ended(VISIT))
    later = write(studies.data / "later", [line("/b", 500)])
    with pytest.raises(CalaError, match="Another run has changed"):
        studies.keep(
            find_logs([later]), "nightly", True, progress=lambda step: step or add(studies, ended([line("/", 900)]))
        )
    assert load_study(studies.data, studies.site.key).report.page_views == 3


def test_lost_totals_are_named(studies):
    add(studies, ended(VISIT))
    next(studies.data.glob("logs/*.parquet")).write_bytes(b"damaged")
    with pytest.raises(CalaError, match="missing or damaged"):
        add(studies, ended([line("/b", 500)]))


@pytest.mark.parametrize("minutes_apart", [1, 45])
def test_one_visitor_counts_once_for_a_link(tmp_path, minutes_apart):
    people = [
        line(target, 20 * number, referrer, f"192.0.2.{number}")
        for number in range(40)
        for target, referrer in (("/a", GOOGLE), ("/a/1" if number % 4 else "/a/2", "/a"))
    ]
    script = [
        line(target, minutes_apart * turn + late, referrer, "198.51.100.1")
        for turn in range(300)
        for target, late, referrer in (("/a", 0, "-"), ("/b/1", 0.5, "/a"))
    ]
    saved = add(Studies(tmp_path, site(tmp_path, TREE)), ended(people + script))
    assert saved.learnt_links[f"{SITE}/a"][:2] == [f"{SITE}/a/1", f"{SITE}/a/2"]
