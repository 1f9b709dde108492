import threading
import time

import pytest

from indexer.freshness import is_overdue
from indexer.pipeline import IndexingFailed, index
from indexer.report import IndexReport
from indexer.workspace.runs import SCHEDULE, RunLog
from tests.indexer.faulty_site import faulty_site
from tests.indexer.live_site import LiveSite, Reply, page
from tests.webui.harbour import OWNER, client_for, href, publish, read, texts
from webui.web import background
from webui.web.service import REFRESH_INTERVAL

DAY = 86400


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    monkeypatch.setattr("webui.views.overview._PATIENCE", 60)


def overview(client):
    return read(client, "/overview", headers=OWNER)


def test_each_trouble_is_told_and_leads_to_where_it_is_mended(tmp_path, monkeypatch):
    started = time.time()
    with LiveSite(faulty_site()) as site:
        index(site.url, data=tmp_path)
        client = client_for(tmp_path, logs={"count_searches": True})
        for query in ("zzzzqq", "zzzzqq", "slip"):
            client.post(f"/count?q={query}&outcome=fruitless")
        shown = overview(client)
        assert texts(shown, ".page-heading p")[0].endswith(" ago")
        assert texts(shown, ".card .notice") == []
        assert texts(shown, ".attention p")[0] == "1 query has failed more than once in 30 days, above all “zzzzqq”."
        assert len(read(client, href(shown, "Broken links 3"), headers=OWNER).cssselect(".findings > li")) == 3

        client.post("/tune/promotion", data={"words": "zzzzqq", "url": "/lonely"}, headers=OWNER)
        assert "zzzzqq" not in overview(client).text_content()
        del site.routes["/lonely"]
        index(site.url, data=tmp_path)
        assert "1 edit no longer applies." in texts(overview(client), ".attention p")

        with monkeypatch.context() as later:
            later.setattr(time, "time", lambda: started + 31 * DAY)
            assert "A run is overdue." in texts(overview(client), ".card .notice")[0]
        site.routes["/"] = Reply(status=403)
        with pytest.raises(IndexingFailed):
            index(site.url, data=tmp_path)
        assert "answers 403" in texts(overview(client), ".card .notice")[0]
        site.shutdown()
    assert client.get("/overview").status_code == 401


def test_a_source_that_was_never_indexed_has_a_card_and_fails_no_other(tmp_path):
    with LiveSite({"/": page("Home")}) as good, LiveSite({"/": Reply(status=403)}) as closed:
        with pytest.raises(IndexingFailed):
            index(good.url, closed.url, data=tmp_path)
        RunLog(tmp_path).add(IndexReport(source="schedule", error="1 of 2 sites failed."), 0, SCHEDULE)
        client = client_for(tmp_path)
        shown = overview(client)
        assert texts(shown, ".card:has(.notice) h2") == [closed.url]
        assert ["answers 403" in notice for notice in texts(shown, ".card .notice")] == [True]
        closed.routes["/"] = page("Open")
        index(good.url, closed.url, data=tmp_path)
        assert texts(overview(client), ".card .notice") == []
        good.shutdown()
        closed.shutdown()


@pytest.mark.parametrize(("interval", "pause", "overdue"), [(1, 1.5, False), (1, 2.5, True), (45, 40, False)])
def test_under_a_schedule_a_run_is_overdue_by_its_interval(tmp_path, monkeypatch, interval, pause, overdue):
    client, later = client_for(publish(tmp_path)), time.time() + pause * DAY
    client.application.config[REFRESH_INTERVAL] = interval * DAY
    [site] = client.application.extensions["cala"].searcher.sites()
    RunLog(tmp_path).add(IndexReport(source="harbour", site=site), time.time())
    monkeypatch.setattr(time, "time", lambda: later)
    assert ("A run is overdue." in overview(client).text_content()) == overdue


def test_a_query_that_a_new_page_has_mended_needs_no_attention(tmp_path):
    client = client_for(publish(tmp_path), logs={"count_searches": True})
    for query in ("umbrellas", "???", "zzzzqq") * 2:
        client.post("/count", query_string={"q": query, "outcome": "fruitless"})
    assert texts(overview(client), ".attention p")[0].startswith("1 query has failed")


def test_it_does_not_wait_for_slow_work_and_needs_no_workspace(tmp_path, monkeypatch):
    client, go_on = client_for(publish(tmp_path)), threading.Event()
    background._worker.submit(go_on.wait, 60)
    with monkeypatch.context() as hurried:
        hurried.setattr("webui.views.overview._PATIENCE", 0)
        assert texts(overview(client), ".attention p")[0] == "The places of its pages are still being checked."
    go_on.set()
    shown = overview(client)
    assert texts(shown, ".attention p") == ["1 page has no place in the tree.", "17 pages may be in the wrong place."]
    assert "Lost property" in read(client, href(shown, "Give a place"), headers=OWNER).text_content()


@pytest.mark.parametrize(
    ("days", "pause", "overdue"),
    [
        ([0, 1, 2], 1.5, False),
        ([0, 1, 2], 2.5, True),
        ([0, 3, 4, 5, 6, 7], 3.5, False),  # no runs at weekends
        ([0, 7, 14], 15, True),
        ([0, 0.01, 0.02], 20, False),
        ([0], 31, True),
        ([hour / 24 for hour in range(48)], 0.1, True),
    ],
)
def test_a_run_is_overdue_by_the_rhythm_of_earlier_ones(days, pause, overdue):
    assert is_overdue([day * DAY for day in days], (days[-1] + pause) * DAY) == overdue
