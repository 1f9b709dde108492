"""`cala serve` with dying workers, slow clients and large requests."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from tests.cluster.foreign import workspace
from tests.webui.harbour import OWNER, TOKEN, publish

# A service manager's usual limit on open files.
CALA = [
    *(sys.executable, "-c"),
    "from resource import *; setrlimit(RLIMIT_NOFILE, (1024, getrlimit(RLIMIT_NOFILE)[1]));"
    "from cala_cli.main import main; main()",
]


@contextmanager
def started(*arguments, program=CALA, **environment):
    """Give the process and its address."""
    environment = os.environ | {"CALA_TOKEN": TOKEN} | environment
    with subprocess.Popen([*program, *arguments], stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield server, next(line.split()[1] for line in server.stderr if line.startswith("Search:"))
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()
    assert server.returncode == 0


def serving(data, *options, **more):
    return started("serve", "--data", data, "--port", "0", *options, **more)


def status(address, path="api/health", **options):
    return requests.get(address + path, timeout=30, **options).status_code


def end_the_worker(server, ending):
    [worker] = psutil.Process(server.pid).children()
    worker.send_signal(ending)
    worker.wait(30)
    return worker.pid


def test_a_killed_worker_is_logged_and_replaced_each_time(harbour_data):
    with serving(harbour_data, "--workers", "1") as (server, address):
        for _ in range(3):
            assert status(address, "api/search?q=boats") == 200
            pid = end_the_worker(server, signal.SIGKILL)
            assert any(f"{pid}) was sent SIGKILL" in line for line in server.stderr)
        assert status(address) == 200


def test_a_worker_that_is_replaced_while_the_index_is_away_waits_for_it(tmp_path):
    with serving(publish(tmp_path), "--workers", "1") as (server, address):
        assert status(address) == 200
        away = (tmp_path / "index").rename(tmp_path / "away")
        end_the_worker(server, signal.SIGKILL)
        assert status(address) == 503
        away.rename(tmp_path / "index")
        assert status(address) == 200


def test_the_demo_keeps_its_workspace_when_a_worker_ends(tmp_path):
    with started("demo", "--no-browser", TMPDIR=str(tmp_path)) as (server, address):
        assert status(address) == 200
        end_the_worker(server, signal.SIGTERM)
        assert status(address, "api/search?q=parking") == 200
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"GET /api/health HTTP/1.1\r\nHo",
        b"POST /sign-in HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\ntoken",
        b"GET /api/health HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n",
    ],
    ids=["idle", "slow head", "slow body", "never reads"],
)
def test_many_waiting_connections_keep_nobody_else_waiting(harbour_data, sent):
    with serving(harbour_data, "--workers", "1") as (_, address), ExitStack() as connections:
        for _ in range(600):
            connections.enter_context(socket.create_connection(("127.0.0.1", urlsplit(address).port), 30)).sendall(sent)
        assert (status(address), status(address, "api/search?q=boats")) == (200, 200)


def test_closing_the_terminal_ends_the_server(harbour_data, request):
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under nohup
    request.addfinalizer(lambda: signal.signal(signal.SIGHUP, before))
    with serving(harbour_data) as (server, address):
        assert status(address) == 200
        server.send_signal(signal.SIGHUP)
        server.wait(30)


ON_WAITRESS = [
    *(sys.executable, "-c"),
    "from webui import server; from webui.server import waitress_server; server.run = waitress_server.run;"
    "from cala_cli.main import main; main()",
]


@pytest.mark.parametrize("program", [CALA, ON_WAITRESS], ids=["gunicorn", "waitress"])
def test_requests_arrive_whole_and_within_limits(harbour_data, program):
    with serving(harbour_data, "--workers", "1", "--prefix", "/a", program=program) as (_, address):
        assert status(address.removesuffix("a/")) == 200  # `/api` begins like the prefix
        assert status(address, f"api/health?_={'x' * 60_000}") == 200
        assert status(address, f"api/health?_={'x' * 40_000}", headers={"X-More": "x" * 26_000}) == 431
        icon = requests.head(f"{address}assets/icon.svg").headers
        assert icon["Content-Length"] != "0"
        unchanged = requests.get(f"{address}assets/icon.svg", headers={"If-None-Match": icon["ETag"]})
        assert (unchanged.status_code, unchanged.headers.get("Content-Type")) == (304, None)
        chunks = iter([b'["https://example.test', b'/fees"', b" " * 200_000, b"]"])
        assert requests.post(f"{address}api/augment", chunks, headers=OWNER).json()[0]["cala"]["title"] == "Fees"
        connection = HTTPConnection(urlsplit(address).netloc, timeout=30)
        connection.request("GET", f"{address}api/health")  # the whole URL, as some proxies send it
        assert connection.getresponse().read() == b'{"status":"ok"}'
        connection.request("POST", "/sign-in", headers={"Content-Length": str(33 << 20)})
        assert connection.getresponse().status == 413
        connection.close()


def test_a_log_is_studied_whichever_workers_get_its_parts(tmp_path):
    line = '192.0.2.1 - - [01/Mar/2024:10:00:00 +0000] "GET /birds/ HTTP/1.1" 200 9 "-" "Mozilla/5.0 Firefox/120.0"\n'
    with serving(workspace(tmp_path), "--workers", "3") as (_, address):
        upload = address + requests.post(f"{address}logs/uploads", headers=OWNER).json()["url"][1:]
        for number in range(9):
            assert requests.put(f"{upload}/0?offset={number * len(line)}", line, headers=OWNER).ok
        studied = requests.post(upload, json={"site": "zoo.test/", "names": ["access.log"]}, headers=OWNER)
        assert studied.json() == {"url": "/logs?site=zoo.test/&study=study-1"}
        assert status(address, "logs/study.json", headers=OWNER) == 200
