"""One clickstream gives the same study from a server's log, from analytics and from a table."""

import csv
import gzip
import io
import json
from datetime import UTC, datetime
from itertools import islice

import duckdb
import pytest
from msgspec.structs import replace

from benchmarks.visitors import Habits, combined, ga4, matomo, visits
from cala_core.errors import CalaError
from tests.indexer.logs.logs import GOOGLE, SITE, TREE, figures, moves, site, study, study_files, write

HOST = "www.example.org"


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    known = site(tmp_path_factory.mktemp("site"))
    for node, title in zip(
        known.hierarchy.nodes.values(), ["home", "ants", "bees", "cats", "dogs", "eels"], strict=True
    ):
        node.title = title
    return known


@pytest.fixture(scope="module")
def requests(known):
    return list(islice(visits(known.hierarchy, known.link_graph, Habits(seconds_apart=400, searching=0.2)), 3000))


def of_visits(report):
    """A tracker sees no assets, errors or bots."""
    return replace(figures(report), lines=0, requests=0, left_out={}, bots={})


@pytest.fixture(scope="module")
def from_the_log(known, requests, tmp_path_factory):
    report = study(tmp_path_factory.mktemp("log"), map(str.rstrip, combined(requests, HOST)), site=known)
    assert report.search_sessions_continued > 50
    assert report.site_search_clicks > 50
    return of_visits(report)


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(column for row in rows for column in row), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_parquet(lines, path):
    path.write_text("".join(lines))
    events = f"SELECT * REPLACE (event_timestamp::BIGINT AS event_timestamp) FROM read_json('{path}')"
    duckdb.connect().execute(f"COPY ({events}) TO '{path}.parquet'")
    return path.with_suffix(".parquet").read_bytes()


def ga4_csv(requests, cell):
    events = map(json.loads, ga4(requests, HOST))
    return as_csv([event | {"event_params": cell(event["event_params"])} for event in events])


def matomo_csv(requests, column, **dialect):
    rows = [
        {key: value for key, value in visit.items() if key != "actionDetails"}
        | {
            column.format(key=key, number=number): value
            for number, action in enumerate(visit["actionDetails"])
            for key, value in action.items()
        }
        for visit in matomo(requests, HOST)
    ]
    return as_csv(rows, **dialect)


def table(requests, time="%Y-%m-%d %H:%M:%S UTC"):
    return [
        {
            "Session ID": request.address,
            "Time (UTC)": datetime.fromtimestamp(request.at, UTC).strftime(time),
            "Page URL": SITE + request.target,
            "Referrer": request.referrer,
        }
        for request in requests
        if request.address.startswith("198.") and not request.target.startswith("/static")
    ]


EXPORTS = {
    "GA4 JSON lines": lambda requests, _: "".join(ga4(requests, HOST)),
    "GA4 JSON lines, compressed": lambda requests, _: gzip.compress("".join(ga4(requests, HOST)).encode()),
    "GA4 JSON array": lambda requests, _: json.dumps([*map(json.loads, ga4(requests, HOST))], indent=2),
    "GA4 CSV": lambda requests, _: ga4_csv(requests, lambda cell: json.dumps({"event_params": cell}, indent=2)),
    "GA4 CSV of TO_JSON_STRING": lambda requests, _: ga4_csv(requests, json.dumps),
    "GA4 Parquet": lambda requests, path: as_parquet(ga4(requests, HOST), path),
    "Matomo JSON": lambda requests, _: json.dumps(matomo(requests, HOST)),
    "Matomo CSV": lambda requests, _: matomo_csv(requests, "actionDetails_{number}_{key}").encode("utf-16"),
    "Matomo TSV": lambda requests, _: matomo_csv(requests, "{key} (actionDetails {number})", delimiter="\t"),
    "CSV": lambda requests, _: as_csv(table(requests)),
    "JSON lines": lambda requests, _: "".join(f"{json.dumps(row)}\n" for row in table(requests, "%Y-%m-%dT%H:%M:%SZ")),
    "a German spreadsheet": lambda requests, _: (
        f"Übersicht\n\n{as_csv(table(requests, '%d.%m.%Y %H:%M:%S'), delimiter=';')};;;\n".encode("cp1252")
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_source_gives_the_figures_of_the_log(tmp_path, known, requests, from_the_log, name):
    content = EXPORTS[name](requests, tmp_path / "events")
    (tmp_path / "export").write_bytes(content if isinstance(content, bytes) else content.encode())
    report = study_files(tmp_path / "export", site=known)
    assert (report.skipped, report.notes) == (0, [])
    assert of_visits(report) == from_the_log


@pytest.mark.parametrize(
    ("first", "second", "date_order"),
    [
        ("2026-06-09T22:00:05+02:00", "2026-06-09T22:00:15+02:00", None),
        ("1781035205000", "1781035215000", None),
        ("46182.833391204", "46182.833506944", None),
        ("6/9/2026 8:00:05 PM", "6/9/2026 8:00:15 PM", "mdy"),
        ("09/06/26 20:00:05", "09/06/26 20:00:15", "dmy"),
        ('"Jun 9, 2026, 8:00:05 PM"', '"Jun 9, 2026, 8:00:15 PM"', None),
    ],
)
def test_times_are_read_as_people_write_them(tmp_path, first, second, date_order):
    rows = ["visitor,time,url", f"ann,{second},www.example.org/a/1", f"ann,{first},/a"]
    report = study(tmp_path, rows, site=site(tmp_path, TREE), date_order=date_order)
    assert (report.first_view, moves(report)) == ("2026-06-09T20:00:05Z", {"down": 1})


@pytest.mark.parametrize(
    ("column", "time"),
    [
        ("time", "2026-06-09 22:00:05"),
        ("time", "9.6.2026 22:00:05"),
        ("time", "46182.916724537"),
        ("time", "2026-06-09T15:00:05-05:00"),
        ("time", "2026-06-09 20:00:05 UTC"),
        ("time", "1781035205"),
        ("Time (UTC)", "2026-06-09 20:00:05"),
    ],
)
def test_a_time_that_names_no_zone_is_in_the_studys(tmp_path, column, time):
    report = study(tmp_path, [f"visitor,{column},url", f"ann,{time},/a"], time_zone="Europe/Berlin")
    assert report.first_view == "2026-06-09T22:00:05+02:00"


def test_a_row_counts_once_however_the_exports_overlap(tmp_path):
    header, rows = "visitor,time,url", [f"ann,2026-06-09 20:00:{second},/a" for second in range(10, 20)]
    one, other = write(tmp_path / "one", [header, *rows[:7], rows[1]]), write(tmp_path / "two", [header, *rows[:2:-1]])
    report = study_files(one, other)
    assert (report.page_views, [file.duplicates for file in report.files]) == (10, [1, 4])
    assert study(tmp_path, [header, *["ann,2026-06-09 20:00,/a"] * 2]).page_views == 2


def test_words_for_an_empty_cell_are_no_visitor_and_no_referrer(tmp_path):
    rows = [f"{visitor},2026-06-09 20:00:05,/a,(direct)" for visitor in ("ann", "null", "(not set)", "#N/A")]
    report = study(tmp_path, ["visitor,time,url,referrer", *rows])
    assert (report.page_views, report.left_out["without_visitor"], report.search_sessions) == (1, 3, None)


@pytest.mark.parametrize("source", ["GA4", "Matomo", "table"])
def test_a_damaged_row_of_json_is_counted_as_skipped(tmp_path, requests, source):
    rows = {
        "GA4": map(json.loads, ga4(requests, HOST)),
        "Matomo": matomo(requests, HOST),
        "table": table(requests),
    }[source]
    whole = [json.dumps(row) for row in islice(rows, 5)]
    damaged = [whole[0].replace('":', '"', 1), whole[0].replace('"page_view"', "null") if source == "GA4" else "{}"]
    report = study(tmp_path, [*whole, *damaged])
    assert (report.skipped, report.page_views) == (2, study(tmp_path, whole).page_views)


def test_referrers_may_lack_their_scheme_or_host_and_sessions_be_numbered_for_each_user(tmp_path):
    rows = [
        f"{user},1,2026-06-09 20:00:{second},{page},{referrer}"
        for user in ("ann", "bob")
        for second, page, referrer in ((10, "/a", "www.google.com"), (20, "/a/1", "/a"), (30, "/a/2", "example.org/a"))
    ]
    report = study(tmp_path, ["user_id,session_id,time,page,referrer", *rows], site=site(tmp_path))
    assert (report.sessions, report.search_sessions, moves(report)) == (2, 2, {"down": 4})


def test_a_day_above_twelve_settles_the_order(tmp_path):
    rows = ["user,date,time,page", "ann,06/09/2026,20:00:05,/a", "bob,06/13/2026,20:00:05,/a"]
    assert study(tmp_path, rows).first_view == "2026-06-09T20:00:05Z"


def test_every_row_is_accounted_for_and_no_visitor_is_shown(tmp_path):
    time = "2026-06-09 20:00:05"
    rows = ["client_id,timestamp,event,url,referrer", f"ann,{time},Page View,/a,{GOOGLE}", f"ann,{time},scroll,/a"]
    report = study(tmp_path, [*rows, f",{time},page_view,/b,", "annlee,soon,page_view,/a,"])
    assert (report.lines, report.skipped, report.page_views, report.search_sessions) == (4, 1, 1, 1)
    assert (report.left_out["other_events"], report.left_out["without_visitor"]) == (1, 1)
    assert [entry.text for entry in report.skipped_lines] == ["A row that is damaged, or has no time or no URL"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["# Pages and screens", "Page path and screen class,Views,Active users", "/a,20,9"], r"totals \(Views\)"),
        (["Label,Unique Pageviews,Pageviews", "/a,20,9"], "holds totals"),
        (['[{"label": "/a", "nb_visits": 9, "url": "https://example.org/a"}]'], "holds totals"),
        (["user,date,page,views", "ann,2026-06-09,/a,3"], "holds totals"),
        (["user,date,page", "ann,20260609,/a"], "no time of day"),
        (["time,url", "2026-06-09 20:00:05,/a"], "no column for a visitor or session"),
        (["user,time,url", "ann,06/09/2026 20:00,/a"], "--date-order"),
        (["user,time,url", "ann,1.78104E+15,/a"], "rounded the times"),
        (["user,time,url", "1.23E+09,2026-06-09 20:00:05,/a"], "rounded the visitors"),
        (["user,time,url", "ann,00:05.1,/a"], "cannot be read, as in 00:05.1"),
        (["event_name,event_params", "page_view,[]"], "without the column event_timestamp"),
        (['[{"idVisit": 1, "visitIp": "192.0.2.1", "actionDetails": [{"url": '], "damaged or cut short"),
        (["PAR1"], "damaged or cut short"),
        (["<result><row><actionDetails>"], "Export it as JSON"),
    ],
)
def test_what_cannot_be_followed_is_refused_with_the_reason(tmp_path, rows, message):
    with pytest.raises(CalaError, match=message):
        study_files(write(tmp_path / "export", rows))
