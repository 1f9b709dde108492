"""A crawl keeps to one core, and readers start early. Neither may outlast its purpose."""

import os
import signal
import sys

import psutil
import pytest
from click.testing import CliRunner

from cala_cli.main import main
from cala_core.selectors import ContentSelectors
from indexer.pipeline import index
from indexer.sources.readers import Readers
from indexer.sources.reading import Recipe, Task
from indexer.sources.spawning import reader_count, readers_ahead
from tests.indexer.live_site import flat_site

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux says which cores a thread may use")


def reader_processes():
    return [child for child in psutil.Process().children() if "indexer.sources.reader" in child.cmdline()]


def test_only_the_crawl_keeps_to_one_core_and_its_readers_do_not(serve, data):
    cores, own, readers = os.sched_getaffinity(0), {}, set()

    def look(step, *_):
        own[step] = os.sched_getaffinity(0)
        readers.update(frozenset(reader.cpu_affinity()) for reader in reader_processes())

    site = serve(flat_site(5))
    index(site.url, data=data, progress=look)
    site.routes["/p1"] += "changed"
    index(site.url, data=data, progress=look)  # now a reader starts in the middle of the crawl
    assert (len(own["Reading"]), own["Publishing"], readers) == (1, cores, {frozenset(cores)})


def test_an_interrupted_crawl_gives_the_cores_back(serve, data):
    def interrupt(*_):
        raise KeyboardInterrupt

    cores = os.sched_getaffinity(0)
    with pytest.raises(KeyboardInterrupt):
        index(serve(flat_site(5)).url, data=data, progress=interrupt)
    assert os.sched_getaffinity(0) == cores


def test_readers_that_were_started_ahead_are_the_ones_that_are_used():
    before = set(psutil.Process().children())
    with readers_ahead():
        ahead = set(psutil.Process().children()) - before
        with Readers(eager=True):
            assert len(ahead) == reader_count()
            assert set(psutil.Process().children()) - before == ahead


def test_a_command_that_fails_early_leaves_no_reader_behind(tmp_path, data):
    before = set(psutil.Process().children())
    done = CliRunner().invoke(main, ["index", ".", "--data", str(data), "--config", str(tmp_path / "none.toml")])
    assert done.exit_code
    assert set(psutil.Process().children()) == before


def test_a_reader_runs_out_of_time_even_if_its_parent_ignores_alarms(tmp_path):
    os.mkfifo(tmp_path / "endless")
    task = Task("https://site.test/", "text/html", path=bytes(tmp_path / "endless"))
    handler = signal.signal(signal.SIGALRM, signal.SIG_IGN)
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    try:
        with Readers() as readers:
            readers.recipe = Recipe(ContentSelectors(), seconds=0.1)
            assert readers.submit(task, 1)().refusal == "too slow or too large to read"
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        signal.signal(signal.SIGALRM, handler)
