import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from cala_core.errors import CalaError
from cala_core.search.query.request import SearchRequest
from cala_core.search.results import Results
from indexer.logs import search_counts
from indexer.logs.search_counts import SearchCounts, own_search_report
from indexer.logs.settings import LogSettings
from indexer.searcher import Searcher
from tests.webui.harbour import publish


@pytest.fixture
def counts(tmp_path):
    with closing(SearchCounts(tmp_path)) as counts:
        yield counts


def test_nothing_is_kept_unless_the_owner_asks(tmp_path):
    assert SearchCounts.if_enabled(tmp_path, LogSettings()) is own_search_report(tmp_path) is None
    assert list(tmp_path.iterdir()) == []


def test_queries_and_links_are_counted(tmp_path, counts):
    searcher = Searcher.open(publish(tmp_path))
    for request in (
        {"query": "Sailors"},
        {"query": " sailors "},
        {"query": "sailors", "offset": 10},
        {"query": "zzzzqq"},
    ):
        counts.searched(searcher.search(SearchRequest(**request)))
    for kind in ("result", "ancestor", "ancestor", "nonsense"):
        counts.clicked(kind)
    report = own_search_report(tmp_path)
    assert (report.searches, report.without_results) == (3, 1)
    assert [(entry.query, entry.searches) for entry in report.top_queries] == [("sailors", 2), ("zzzzqq", 1)]
    assert [entry.query for entry in report.queries_without_results] == ["zzzzqq"]
    assert [(use.shown, use.clicked) for use in report.links] == [(2, 1), (4, 2), (0, 0), (0, 0)]


def test_a_query_that_may_tell_of_a_person_is_not_kept(counts):
    for query in ("ann@example.org", "call 020 7946 0958", "192.0.2.1", "budget 2026"):
        counts.searched(Results(query=query))
    assert (counts.report().searches, [entry.query for entry in counts.report().top_queries]) == (4, ["budget 2026"])


def test_rare_queries_make_room(counts, monkeypatch):
    monkeypatch.setattr(search_counts, "MAX_QUERIES", 10)
    for query in ["tea", "tea", *(f"rare {number}" for number in range(30))]:
        counts.searched(Results(query=query))
    assert (len(counts.report().top_queries), counts.report().top_queries[0].query) == (10, "tea")


def test_threads_lose_no_count(counts):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(counts.clicked, ["child"] * 200))
    assert counts.report().links[2].clicked == 200


def test_a_newer_format_is_refused(tmp_path, counts):
    with closing(sqlite3.connect(tmp_path / "logs" / "searches.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(CalaError, match="newer version"):
        SearchCounts(tmp_path)
