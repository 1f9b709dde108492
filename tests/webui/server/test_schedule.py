"""`cala serve` refreshes its sites by itself."""

import time

import psutil
import requests

from cala_cli.schedule import scheduled
from indexer.pipeline import index
from indexer.workspace.database import sole_writer
from indexer.workspace.runs import SCHEDULE, RunLog
from tests.indexer.conftest import data, serve  # noqa: F401
from tests.indexer.live_site import Reply
from tests.indexer.newsroom import Newsroom, hit_for
from tests.webui.server.test_workers import serving


def eventually(condition):
    return any(condition() or time.sleep(0.1) for _ in range(900))


def test_runs_start_once_for_all_workers_wait_for_a_command_and_show_their_failure(serve, data):  # noqa: F811
    town = Newsroom(serve, pages=2)
    index(town.url, data=data)
    town.pages_asked_for()
    with serving(data, "--workers", "2", "--refresh-every", "1d", "--changed-every", "1s") as (server, address):
        assert eventually(lambda: RunLog(data).latest(SCHEDULE, whole=True))
        assert town.pages_asked_for().count("/news/") == 1
        with sole_writer(data, 60):
            town.write("/news/flood/", "Flood", "Sandbags.")
            time.sleep(1)
        assert eventually(lambda: hit_for(data, "sandbags"))
        assert requests.get(f"{address}api/health", timeout=30).json() == {"status": "ok"}

        town.routes["/sitemap.xml"] = Reply(status=500)
        assert any("The scheduled `cala index --changed` failed. The sitemap" in line for line in server.stderr)
        assert requests.get(f"{address}api/health", timeout=30).json() == {"status": "stale"}
        started = psutil.Process(server.pid).children(recursive=True)
    assert eventually(lambda: not any(map(is_alive, started)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_two_servers_of_one_workspace_start_a_run_once(serve, data):  # noqa: F811
    town = Newsroom(serve, pages=2)
    index(town.url, data=data)
    town.pages_asked_for()
    with scheduled(data, None, 86400, None), scheduled(data, None, 86400, 86400):
        assert eventually(lambda: all(RunLog(data).latest(SCHEDULE, whole=whole) for whole in (True, False)))
        with sole_writer(data / "schedule", 60):
            assert town.pages_asked_for().count("/news/") == 1
