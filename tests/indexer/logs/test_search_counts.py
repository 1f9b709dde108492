import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest

from cala_core.errors import CalaError
from cala_core.study.failures import Failure, failures
from indexer.logs import search_counts
from indexer.logs.search_counts import SearchCounts, forget_counts, own_search_report
from indexer.logs.settings import LogSettings

FORMAT_1 = """
    CREATE TABLE queries (query TEXT PRIMARY KEY, searches INT, fruitless INT) WITHOUT ROWID;
    CREATE TABLE totals (name TEXT PRIMARY KEY, count INT) WITHOUT ROWID;
    INSERT INTO queries VALUES ('tea', 7, 0), ('teh', 2, 2), ('annlee%40example.org', 5, 5);
    INSERT INTO totals VALUES ('searches', 14), ('fruitless', 7), ('shown child', 30), ('clicked child', 4);
    PRAGMA user_version = 1;
"""


@pytest.fixture
def counts(tmp_path):
    with closing(SearchCounts(tmp_path)) as counts:
        yield counts


def listed(queries):
    return [(entry.query, entry.searches) for entry in queries]


def test_nothing_is_kept_unless_the_owner_asks(tmp_path):
    forget_counts(tmp_path, "a/")
    assert SearchCounts.if_enabled(tmp_path, LogSettings()) is own_search_report(tmp_path) is None
    assert list(tmp_path.iterdir()) == []


def test_searches_are_kept_by_day_and_site(counts, monkeypatch):
    for day, query, site in ((1, "Tea", "a/"), (2, " tea ", "a/"), (3, "tea", "a/"), (2, "jam", "b/"), (2, "bun", "")):
        monkeypatch.setattr(search_counts, "today", lambda day=day: date(2026, 5, day))
        counts.searched(query, site=site)
    assert listed(counts.report().top_queries) == [("tea", 3), ("bun", 1), ("jam", 1)]
    assert listed(counts.report("a/", date(2026, 5, 1), date(2026, 5, 2)).top_queries) == [("tea", 2), ("bun", 1)]
    assert counts.report("b/", date(2026, 5, 3)).searches == 0
    counts.forget("a/", None)
    assert counts.report().searches == 2


def test_format_1_opens_whole_and_belongs_to_every_site_but_to_no_day(tmp_path, monkeypatch):
    monkeypatch.setattr(search_counts, "MAX_ROWS", 10)
    (tmp_path / "logs").mkdir()
    with closing(sqlite3.connect(tmp_path / "logs" / "searches.sqlite")) as database:
        database.executescript(FORMAT_1)
    with closing(SearchCounts(tmp_path)) as counts:
        assert failures(counts.queries("a/", None)) == [Failure("teh", "fruitless", 2, 2)]
        counts.searched("tea", site="a/")
        assert listed(counts.report("a/", date(2000, 1, 1)).top_queries) == [("tea", 1)]
        for number in [*range(11)] * 3:
            counts.searched(f"word {number}", site="b/")
    report = own_search_report(tmp_path, "a/")
    assert (report.searches, report.without_results, report.links[2].shown, report.links[2].clicked) == (15, 7, 30, 4)
    assert listed(report.queries_without_results) == [("teh", 2)]


def test_a_query_that_may_tell_of_a_person_is_not_kept(counts, tmp_path):
    secrets = ("ann@example.org", "call 020 7946 0958", "192.0.2.1", "annlee%40example.org", "qZtKxVbmNpLwRrYcA")
    secrets += ("bob.lee@", "cy @ example.org", "https://example.org/in?token=abc", "example.org/reset/a1b2")
    for query in (*secrets, "getElementsByTagName"):
        counts.searched(query, "fruitless")
        counts.answered(query)
        counts.led_to(query, "tea", "/tea", "a/")
        counts.led_to("tea", query, "/tea", "a/")
    assert (counts.report().searches, listed(counts.report().top_queries)) == (10, [("getelementsbytagname", 1)])
    stored = b"".join(file.read_bytes() for file in (tmp_path / "logs").iterdir())
    assert [secret for secret in secrets if secret.lower().encode() in stored] == []


def test_rare_queries_make_room_however_they_were_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(search_counts, "MAX_ROWS", 10)
    with closing(SearchCounts(tmp_path)) as counts:
        for query in ["tea", "tea", *(f"rare {number}" for number in range(30))]:
            counts.searched(query)
        for number in range(30):
            counts.answered(f"unasked {number}")
            counts.led_to("tea", f"unasked {number}", "/tea", "a/")
        assert (len(counts.queries(None, None)), len(counts.leads("tea", "a/"))) == (10, 10)
        assert counts.report().top_queries[0].query == "tea"


def test_threads_lose_no_count(counts):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(counts.clicked, ["child"] * 200))
    assert counts.report().links[2].clicked == 200


def test_a_newer_format_is_refused(tmp_path, counts):
    with closing(sqlite3.connect(tmp_path / "logs" / "searches.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(CalaError, match="newer version"):
        SearchCounts(tmp_path)
