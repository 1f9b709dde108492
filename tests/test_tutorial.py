"""Types the tutorial's commands, and compares what they print with what it shows."""

import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import requests
from click.testing import CliRunner

from cala_cli.main import main
from tests.recipes import DOCS


def steps(text):
    """Each command, and a pattern of the output that is shown below it, where `…` stands for anything."""
    for block in re.findall(r"^```console\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            yield command, re.compile(".*".join(map(re.escape, shown.split("…"))), re.DOTALL)


def two_free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return str(one.getsockname()[1]), str(other.getsockname()[1])


def start(servers, *arguments, port):
    server = servers.enter_context(subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True))
    servers.callback(server.terminate)
    while server.poll() is None:
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", int(port))):
                return server
        time.sleep(0.05)
    raise AssertionError(server.stderr.read())


def test_the_commands_print_what_the_tutorial_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CALA_TOKEN", raising=False)
    search_port, site_port = two_free_ports()
    ports = {"8000": search_port, "8001": site_port}
    text = re.sub(r"\b800[01]\b", lambda port: ports[port[0]], (DOCS / "tutorial.md").read_text(encoding="utf-8"))
    with ExitStack() as servers:
        for command, shown in steps(text):
            printed = ""
            match shlex.split(command):
                case ["python3", *arguments]:
                    start(servers, *arguments, port=site_port)
                case ["cala", "serve"]:
                    server = start(servers, "-m", "cala_cli", "serve", "--port", search_port, port=search_port)
                    printed = server.stderr.readline() + server.stderr.readline()
                case ["cala", *arguments]:
                    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
                    assert result.exit_code == 0, result.output
                    printed = result.stdout
                case _:
                    subprocess.run(command, shell=True, check=True)
            assert shown.match(printed), f"$ {command}\n{printed}"

        hits = requests.get(f"http://127.0.0.1:{search_port}/api/search", {"q": "parks and beaches"}).json()["hits"]
        assert hits[0]["top_links"]
        assert "Tidal lido" not in [link["title"] for link in (*hits[0]["children"], *hits[0]["top_links"])]
        assert "/assets/dialog.js" in requests.get(f"http://127.0.0.1:{site_port}/").text
