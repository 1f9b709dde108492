"""`cala serve` as a process."""

import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest
import requests
from click.testing import CliRunner

from cala_cli.commands.serve import command
from cala_cli.main import main
from tests.indexer.backends.contract.sites import P
from tests.webui.harbour import OWNER, TOKEN, publish


@contextmanager
def serving(data, *options, **environment):
    """Give the two printed links."""
    arguments = [sys.executable, "-m", "cala_cli", "serve", "--data", data, "--port", "0", *options]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as server:
        try:
            yield [server.stderr.readline().split()[-1] for _ in range(2)]
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()
    assert server.returncode in (0, -signal.SIGTERM)


def test_it_listens_on_loopback_and_prints_a_link_for_the_owner(harbour_data):
    with serving(harbour_data) as (address, owner_link), requests.Session() as browser:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", owner_link)
        assert browser.get(f"{address}review").status_code == 401
        assert browser.get(owner_link).url == address
        assert browser.get(f"{address}review").status_code == 200


def test_a_prefix_works_whether_or_not_the_proxy_strips_it_and_a_chosen_token_is_not_printed(harbour_data):
    with serving(harbour_data, "--prefix", "tools/search/", CALA_TOKEN=TOKEN) as (address, owner_link):
        assert TOKEN not in owner_link
        assert 'name="token"' in requests.get(owner_link).text
        for base in (address, address.removesuffix("tools/search/")):
            assert 'action="/tools/search/compare"' in requests.get(f"{base}compare", headers=OWNER).text


def test_a_new_index_is_picked_up_without_a_failed_request(tmp_path):
    def edition(number):
        publish(tmp_path, [P("/news", f"Edition {number}", "tide")])

    def titles_seen():
        seen = []
        with requests.Session() as session:
            while not done.is_set() or not seen:
                response = session.get(f"{address}api/search?q=tide")
                response.raise_for_status()
                seen.append(response.json()["hits"][0]["title"])
        return seen

    edition(0)
    done = Event()
    with serving(tmp_path) as (address, _), ThreadPoolExecutor(32) as pool:
        clients = [pool.submit(titles_seen) for _ in range(32)]
        try:
            for number in range(1, 4):
                edition(number)
                assert f"Edition {number}" in requests.get(f"{address}explore").text
        finally:
            done.set()
        for client in clients:
            assert client.result() == sorted(client.result())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_workers_share_the_token_and_tidy_up_and_end_with_the_server(harbour_data, tmp_path, ending):
    arguments = [sys.executable, "-m", "cala_cli", "serve", "--data", harbour_data, "--port", "0", "--workers", "3"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with (
        subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=environment) as server,
        requests.Session() as browser,  # it keeps its connection open
    ):
        try:
            address, owner_link = (server.stderr.readline().split()[-1] for _ in range(2))
            assert requests.get(owner_link, timeout=30).status_code == 200
            owner = {"Authorization": f"Bearer {owner_link.partition('=')[2]}"}
            assert browser.post(f"{address}logs/uploads", headers=owner, timeout=30).ok
            assert list(tmp_path.iterdir())
            server.send_signal(ending)
            assert "Traceback" not in server.communicate(timeout=30)[1]  # it returns once no process holds the pipe
            assert not list(tmp_path.iterdir())
        finally:
            server.kill()


def test_a_missing_index_and_a_taken_port_each_get_one_sentence(tmp_path, harbour_data):
    result = CliRunner().invoke(main, ["serve", "--data", str(tmp_path), "--port", "0"])
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert "cala index" in result.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["serve", "--data", str(harbour_data), "--port", str(port)])
    assert result.exit_code == 1
    assert f"port {port}: Address already in use." in result.stderr


def test_many_workers_report_a_mistake_once(tmp_path):
    arguments = [sys.executable, "-m", "cala_cli", "serve", "--data", tmp_path, "--port", "0", "--workers", "8"]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


def test_the_manual_has_every_option():
    manual = (Path(__file__).parents[3] / "docs/deployment.md").read_text(encoding="utf-8")
    assert [option.opts[0] for option in command.params if f"`{option.opts[0]}" not in manual] == []
