import time

import pytest

from indexer.pipeline import IndexingFailed, index
from indexer.pipeline.removal import remove
from indexer.pipeline.republishing import republish
from indexer.report import Changes, IndexReport, Move
from indexer.workspace.runs import KEPT_DAYS, RunLog
from tests.indexer.live_site import Reply, page


def test_runs_are_recorded_with_what_they_changed_until_the_owner_removes_it(serve, data):
    pages = {"/": page("Home", "/a", "/b", "/old"), "/a": page("Apples", "/x"), "/b": page("Beans")}
    site = serve(pages | {"/x": page("Extra"), "/old": page("Old")})
    [first], runs = index(site.url, data=data), RunLog(data)
    assert runs.changes(first.site, since=0) == []

    site.routes |= {"/": page("Home", "/a", "/b", "/new"), "/a": page("Apples"), "/b": page("Beans", "/x")}
    site.routes["/new"] = page("New")
    index(site.url, data=data)
    [(ended, changes)] = runs.changes(first.site, since=0)
    move = Move(site.url + "x", site.url + "a", site.url + "b")
    assert changes == Changes(added=[site.url + "new"], removed=[site.url + "old"], moved=[move])
    assert runs.changes(first.site, since=ended + 1) == []

    site.routes["/"] = Reply(status=403)
    with pytest.raises(IndexingFailed):
        index(site.url, data=data)
    republish(data)
    assert "403" in runs.latest(first.site).error
    assert runs.latest(first.site, good=True).ended == ended

    remove(site.url + "x", data)
    assert runs.changes(first.site, since=0)[0][1].moved == []
    remove(first.site, data)
    assert runs.latest(first.site) is None


def test_old_runs_go_but_the_last_good_one_stays(tmp_path, monkeypatch):
    runs, now = RunLog(tmp_path), time.time()
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: now - (KEPT_DAYS + 1) * 86400)
        runs.add(IndexReport(source="first", site="a/", changes=Changes(removed=["http://a/gone"])), 0)
        runs.add(IndexReport(source="second", site="a/"), 0)
    runs.add(IndexReport(source="third", error="It is down."), now, "a/")
    assert (runs.latest("a/").source, runs.latest("a/", good=True).source) == ("third", "second")
    assert runs.changes("a/", since=0) == []
