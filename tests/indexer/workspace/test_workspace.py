"""The workspace under kills, rivals, full disks and other versions."""

import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from cala_core.errors import CalaError
from indexer import pipeline
from indexer.compression import zstd
from indexer.pipeline import index
from indexer.pipeline.removal import remove
from indexer.workspace import Workspace, database
from indexer.workspace.export import export
from tests.indexer.live_site import flat_site, found, page, paths, word


@pytest.fixture
def site(serve, data):
    site = serve(flat_site(3))
    index(site.url, data=data)
    return site


def sql(data, statement):
    with closing(sqlite3.connect(data / database.FILE_NAME)) as connection, connection:
        return connection.execute(statement).fetchall()


def start_indexing(url, data):
    """Returns once the process has made its imports and saves often, so that a kill falls within the work."""
    program = (
        "import sys, indexer.sources.crawl.crawler, indexer.pipeline.mining, indexer.workspace.store as store;"
        "from cala_cli.main import main; store._SAVE_EVERY = 0; print(flush=True); main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", program, "index", url, "--data", str(data)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.readline()
    return process


def test_a_kill_at_any_moment_leaves_a_whole_index_and_the_next_run_finishes(serve, tmp_path):
    site = serve(flat_site(30))
    index(site.url, data=tmp_path / "old")
    site.routes = flat_site(40) | {f"/p{n}": page(f"New {word(n)}", "/") for n in range(10, 40)}
    del site.routes["/p0"]

    with start_indexing(site.url, shutil.copytree(tmp_path / "old", tmp_path / "new")) as undisturbed:
        began = time.monotonic()
        undisturbed.stdout.readline()
        duration = time.monotonic() - began
    old, new = list(export(tmp_path / "old")), list(export(tmp_path / "new"))
    assert old != new

    rng, interrupted = random.Random(8), 0
    for moment in range(20):
        data = shutil.copytree(tmp_path / "old", tmp_path / str(moment))
        with start_indexing(site.url, data) as process:
            time.sleep(duration * (moment + rng.random()) / 20)
            process.kill()
        interrupted += list(export(data)) == old
        assert list(export(data)) in (old, new)
        assert (found(data, word(0)), found(data, word(39))) in ((["/p0"], []), ([], ["/p39"]))
        index(site.url, data=data)
        assert (list(export(data)), found(data, word(0)), found(data, word(39))) == (new, [], ["/p39"])
    assert interrupted


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_crawl_resumes_without_fetching_again(serve, data, ending):
    reached, released = threading.Event(), threading.Event()
    site = serve(flat_site(150))
    site.etags = False
    site.routes["/p100"] = lambda request: (reached.set(), released.wait(30), page("Slow"))[-1]
    with start_indexing(site.url, data) as process:
        assert reached.wait(30)
        process.send_signal(ending)
        assert b"Traceback" not in process.communicate(timeout=20)[1]
    released.set()
    site.log.clear()
    index(site.url, data=data)
    assert len(paths(data)) == 151
    assert "/p0" not in site.requested()


@pytest.mark.parametrize("error", [KeyboardInterrupt, sqlite3.OperationalError])
def test_a_run_that_breaks_off_after_any_write_is_finished_by_the_next(serve, tmp_path, monkeypatch, error):
    class BreakingOff:
        def __init__(self, connection):
            self.connection = connection

        def __getattr__(self, name):
            return getattr(self.connection, name)

        def execute(self, statement, *values):
            cursor = self.connection.execute(statement, *values)
            if statement.startswith(("INSERT", "UPDATE")):
                writes.append(statement)
                if len(writes) == last_write:
                    raise error
            return cursor

    @contextmanager
    def breaking_off(folder):
        with database.writing(folder) as connection:
            yield BreakingOff(connection)

    def index_until_it_breaks_off(data):
        writes.clear()
        with monkeypatch.context() as patched:
            patched.setattr(pipeline, "writing", breaking_off)
            index(site.url, data=data)

    site = serve(flat_site(2))
    index(site.url, data=tmp_path / "old")
    far = "/" + "far" * 80  # makes a block long enough to be stored apart
    site.routes |= {"/": page("Home", "/p1", far), far: page("New", "/")}
    writes, last_write = [], None
    index_until_it_breaks_off(shutil.copytree(tmp_path / "old", tmp_path / "new"))
    assert {"bodies", "copies", "pages", "blocks", "sites"} <= {word for write in writes for word in write.split()}

    for last_write in range(1, len(writes) + 1):
        data = shutil.copytree(tmp_path / "old", tmp_path / str(last_write))
        with pytest.raises((KeyboardInterrupt, CalaError)):
            index_until_it_breaks_off(data)
        assert list(export(data)) == list(export(tmp_path / "old"))
        index(site.url, data=data)
        assert list(export(data)) == list(export(tmp_path / "new"))


def test_ctrl_c_between_pages_keeps_all_but_the_last_ten_that_were_read(serve, data, monkeypatch):
    def interrupt(stage, site, done, total):
        if done == 25:
            raise KeyboardInterrupt

    monkeypatch.setattr("indexer.workspace.store._SAVE_EVERY", 3600)
    site = serve(flat_site(30))
    with pytest.raises(KeyboardInterrupt):
        index(site.url, data=data, progress=interrupt)
    assert index(site.url, data=data)[0].unchanged == 15


def test_ctrl_c_as_the_index_is_written_out_leaves_the_old_one(site, data, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("cala_core.search.indexing.publication.Publication.records", interrupt)
    site.routes["/p1"] = page("New")
    with pytest.raises(KeyboardInterrupt):
        index(site.url, data=data)
    assert found(data, word(1)) == ["/p1"]
    assert len(list(data.glob("index/site-*"))) == 1


def test_a_second_writer_is_turned_away_and_readers_are_not(site, data):
    with database.sole_writer(data):
        for write in (lambda: index(site.url, data=data), lambda: remove(site.url, data)):
            with pytest.raises(CalaError, match="Another cala is writing"):
                write()
        assert len(paths(data)) == 4


def test_a_full_disk_is_named_and_harms_nothing(site, data, monkeypatch):
    @contextmanager
    def nearly_full(folder):
        with database.writing(folder) as connection:
            connection.execute("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk
            yield connection

    before = list(export(data))
    site.routes["/p0"] = page("Long", text="many words " * 50_000)
    with monkeypatch.context() as patched, pytest.raises(CalaError, match=r"disk .* is full"):
        patched.setattr(pipeline, "writing", nearly_full)
        index(site.url, data=data)
    assert list(export(data)) == before
    index(site.url, data=data)
    assert found(data, "many words") == ["/p0"]


def test_a_write_that_fails_without_saying_why_is_put_down_to_a_disk_without_room(site, data, monkeypatch):
    def fail(*_):
        raise OSError("A worker thread failed")

    monkeypatch.setattr("indexer.backends.embedded.writing.writing_store", fail)
    with pytest.raises(CalaError, match="A worker thread failed"):
        index(site.url, data=data, force=True)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=4096))
    with pytest.raises(CalaError, match=r"disk .* is full"):
        index(site.url, data=data, force=True)
    assert found(data, word(1)) == ["/p1"]


def test_a_newer_workspace_is_refused_untouched(site, data):
    sql(data, f"PRAGMA user_version = {len(database.MIGRATIONS) + 1}")
    files = {file: file.read_bytes() for file in data.rglob("*") if file.is_file()}
    for use in (lambda: index(site.url, data=data), lambda: paths(data), lambda: remove(site.url, data)):
        with pytest.raises(CalaError, match="newer cala"):
            use()
    assert files == {file: file.read_bytes() for file in data.rglob("*") if file.is_file()}


def test_a_later_format_migrates_todays_workspace_wholly_or_not_at_all(site, data, monkeypatch):
    def step(connection, folder):
        connection.execute("CREATE TABLE sizes (pages INTEGER)")
        connection.execute(
            "INSERT INTO sizes VALUES (?)", (len(connection.execute("SELECT id FROM pages").fetchall()),)
        )

    before, today = list(export(data)), database.MIGRATIONS
    monkeypatch.setattr(database, "MIGRATIONS", (*today, step, step))
    with pytest.raises(CalaError, match="already exists"):
        index(site.url, data=data)
    assert sql(data, "PRAGMA user_version") == [(len(today),)]

    monkeypatch.setattr(database, "MIGRATIONS", (*today, step))
    assert (index(site.url, data=data)[0].extracted, list(export(data))) == (0, before)
    assert (sql(data, "PRAGMA user_version"), sql(data, "SELECT pages FROM sizes")) == ([(len(today) + 1,)], [(4,)])


def test_only_the_bytes_of_the_published_pages_are_kept(site, data):
    def bodies():
        return sorted(zstd.decompress(body).decode() for (body,) in sql(data, "SELECT body FROM bodies"))

    site.routes["/p0"] += "<!-- a change that no visitor sees -->"
    index(site.url, data=data)
    remove(site.origin + "/p1", data)
    kept = sorted(html for path, html in site.routes.items() if path != "/p1")
    assert bodies() == kept
    site.routes["/"] = page("Nothing left")
    with pytest.raises(CalaError, match="left as it was"):
        index(site.url, data=data)
    assert bodies() == kept
    remove(site.url, data)
    assert bodies() == []


def test_a_damaged_workspace_says_so(data):
    data.mkdir()
    (data / database.FILE_NAME).write_text("not a database " * 100)
    with pytest.raises(CalaError, match="is damaged"):
        paths(data)


def test_a_menu_on_every_page_is_stored_and_held_once_and_goes_with_them(serve, data):
    def with_menu(name):
        menu = [f"/p{number}" for number in range(6)] + [f"/{name}/{number}.png" for number in range(200)]
        return {path: page(f"Page {path}", *menu) for path in ("/", *menu[:6])}

    site = serve({})
    for name in ("first", "second"):
        site.routes = with_menu(name)
        [report] = index(site.url, data=data)
        pages = Workspace(data).pages(report.site)
        menus = [max(read.blocks, key=lambda block: len(block.links)).base for read in pages]
        assert (len(menus), len(set(map(id, menus)))) == (7, 1)
        assert sql(data, "SELECT packed FROM blocks") == [(menus[0],)]
        assert sql(data, "SELECT count(*) FROM pages") == [(7,)]


def test_text_that_is_left_on_disk_gives_the_same_index(site, data, tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.workspace.store._TEXT_IN_MEMORY", 0)
    index(site.url, data=tmp_path / "lean", include=["/p1", "/p2"])
    index(site.url, data=tmp_path / "lean")
    assert list(export(tmp_path / "lean")) == list(export(data))
    assert found(tmp_path / "lean", f"about {word(1)}") == ["/p1"]
