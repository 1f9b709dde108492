"""The join over a real Meilisearch."""

import os
import shutil
import socket
import subprocess
import time

import pytest
import requests

from cala_search import augment
from tests.cluster.foreign import open_crawler
from tests.recipes import recipe

PATIENCE = 60  # seconds


def wait_until(is_done):
    deadline = time.monotonic() + PATIENCE
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def meilisearch(tmp_path_factory):
    """Its address. The index `web` holds the zoo."""
    if not shutil.which("meilisearch"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("There is no `meilisearch` on the PATH.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["meilisearch", "--http-addr", f"127.0.0.1:{port}", "--no-analytics", "--log-level", "ERROR"]
    with subprocess.Popen(command, cwd=tmp_path_factory.mktemp("meilisearch")) as server:
        try:
            wait_until(lambda: is_listening(port))
            url, documents = f"http://127.0.0.1:{port}", [{"id": key} | page for key, page in open_crawler().items()]
            task = requests.post(f"{url}/indexes/web/documents", json=documents).json()["taskUid"]
            wait_until(lambda: requests.get(f"{url}/tasks/{task}").json()["status"] == "succeeded")
            yield url
        finally:
            server.kill()


def test_the_manuals_recipe_prints_trails_and_children(meilisearch, zoo, monkeypatch, capsys):
    code = recipe("augmenting.md", ":7700").replace("http://127.0.0.1:7700", meilisearch)
    monkeypatch.chdir(zoo.parent)
    exec(code.replace('"cala-data"', repr(zoo.name)), {})
    assert capsys.readouterr().out == "Zoo › Birds ['Owl', 'Heron', 'Kite']\n"


def test_a_multi_search_gains_places_and_is_otherwise_as_it_was(meilisearch, zoo):
    queries = [{"indexUid": "web", "q": word, "attributesToHighlight": ["*"]} for word in ("mice", "unicorn", "digs")]
    answer = requests.post(f"{meilisearch}/multi-search", json={"queries": queries}).json()
    joined = augment(answer, zoo)
    places = [[hit.pop("cala") for hit in result["hits"]] for result in joined["results"]]
    assert [[place["ancestors"][-1]["title"] for place in each] for each in places] == [["Birds"], [], ["Mammals"]]
    assert joined == answer
