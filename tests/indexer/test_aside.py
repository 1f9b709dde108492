"""Work in a fork. Each case has a process of its own, since pytest's has threads and so would never fork."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

from indexer.export import export
from indexer.pipeline import index
from tests.indexer.live_site import page, word

pytestmark = pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="nothing forks")

PRELUDE = """
import os, signal, threading, time
from indexer.aside import Aside

caller = os.getpid()

def where():
    return b"here" if os.getpid() == caller else b"fork"

def run(work):
    aside = Aside(work)
    aside.start()
    try:
        return aside.result().decode()
    finally:
        aside.stop()
"""


def printed(script):
    command = [sys.executable, "-c", PRELUDE + dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_a_fork_answers_and_repeats_none_of_the_callers_output():
    assert printed("print('buffered'); print(run(where), len(run(lambda: where() * 10**6)))") == [
        "buffered",
        "fork",
        "4000000",
    ]


def test_a_caller_with_threads_does_the_work_itself():
    script = "threading.Thread(target=time.sleep, args=[60], daemon=True).start(); print(run(where))"
    assert printed(script) == ["here"]


def test_the_work_of_a_killed_fork_is_done_again():
    assert printed("print(run(lambda: where() if os.getpid() == caller else os.kill(os.getpid(), 9)))") == ["here"]


def test_a_caller_that_cannot_fork_does_the_work_itself():
    script = """
        def refuse():
            raise BlockingIOError
        os.fork = refuse
        print(run(where))
    """
    assert printed(script) == ["here"]


def test_an_error_is_raised_in_the_caller():
    script = """
        try:
            run(lambda: {}[where()])
        except KeyError as error:
            print(error)
    """
    assert printed(script) == ["b'here'"]


def test_a_fork_that_is_stopped_is_gone():
    script = """
        aside = Aside(lambda: time.sleep(600))
        aside.start()
        print(aside.has_answered())
        aside.stop()
        try:
            os.wait()
        except ChildProcessError:
            print("gone")
    """
    assert printed(script) == ["False", "gone"]


def test_a_site_mined_in_a_fork_is_the_one_mined_without(tmp_path, monkeypatch):
    for section in range(4):
        (folder := tmp_path / "site" / word(section)).mkdir(parents=True)
        (folder / "index.html").write_text(page(word(section), *(f"{number}.html" for number in range(9))))
        for number in range(9):
            (folder / f"{number}.html").write_text(page(word(100 * section + number + 10), "./"))
    (tmp_path / "site/index.html").write_text(page("Home", *(f"{word(section)}/" for section in range(4))))
    script = f"""
        import indexer.mined_site
        from indexer.pipeline import index

        def assemble_once_alone(*site):
            while len(os.listdir("/proc/self/task")) > 1:  # on a busy machine the readers' threads are slow to end
                time.sleep(0.01)
            return assemble(*site)

        assemble, mine = indexer.mined_site.assemble, indexer.mined_site.mine
        indexer.mined_site.assemble = assemble_once_alone
        indexer.mined_site.mine = lambda *site: os.write(1, where()) and mine(*site)
        index({str(tmp_path / "site")!r}, data={str(tmp_path / "forked")!r})
    """
    assert printed(script) == ["fork"]
    monkeypatch.setattr("indexer.mined_site._MOST_PAGES_TO_FORK", 0)
    index(tmp_path / "site", data=tmp_path / "plain")
    assert list(export(tmp_path / "forked")) == list(export(tmp_path / "plain"))
    assert sum(exported.parent is not None for exported in export(tmp_path / "plain")) == 40
