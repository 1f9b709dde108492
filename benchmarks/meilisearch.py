"""A Meilisearch on loopback that holds the pages of a workspace, with the titles and text that cala extracted."""

import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import click
import requests

from indexer.searcher import Searcher

_SETTINGS = {"searchableAttributes": ["title", "headings", "description", "text"]}  # the weightiest first
_WITH_SNIPPETS = {
    "limit": 10,
    "attributesToRetrieve": "url,title",
    "attributesToHighlight": "title,text",
    "attributesToCrop": "text",
    "cropLength": 35,  # words, which is about the length of ours
}
_BATCH = 5000  # pages
_LOOK_EVERY = 0.05  # seconds


class Meilisearch:
    def __init__(self, address: str) -> None:
        self._address = address
        self.search_url = f"{address}/indexes/pages/search?{urlencode(_WITH_SNIPPETS)}&"  # `q` follows

    def load(self, searcher: Searcher, stop_words: Sequence[str] = ()) -> None:
        tasks = [self._ask("PATCH", "/indexes/pages/settings", _SETTINGS | {"stopWords": list(stop_words)})]
        tasks += (self._ask("POST", "/indexes/pages/documents", batch) for batch in _batches(searcher))
        for task in tasks:
            while (state := self._ask("GET", f"/tasks/{task['taskUid']}"))["status"] != "succeeded":
                if state["error"]:
                    raise click.ClickException(f"Meilisearch failed: {state['error']['message']}")
                time.sleep(_LOOK_EVERY)

    def urls(self, query: str) -> list[str]:
        """Of the first ten hits."""
        wanted = {"q": query, "limit": 10, "attributesToRetrieve": ["url"]}
        return [hit["url"] for hit in self._ask("POST", "/indexes/pages/search", wanted)["hits"]]

    def is_ready(self) -> bool:
        with suppress(requests.ConnectionError):
            return bool(self._ask("GET", "/health"))
        return False

    def _ask(self, method: str, path: str, body: object = None) -> Any:
        response = requests.request(method, self._address + path, json=body, timeout=600)
        response.raise_for_status()
        return response.json()


@contextmanager
def running_meilisearch() -> Iterator[Meilisearch]:
    """It is empty at first, and leaves nothing behind."""
    if not shutil.which("meilisearch"):
        raise click.ClickException("There is no `meilisearch` on the PATH; .ci/run shows how to install it.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = ["meilisearch", "--http-addr", address, "--no-analytics", "--log-level", "ERROR"]
    with TemporaryDirectory() as folder, subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            server = Meilisearch(f"http://{address}")
            while not server.is_ready():
                if process.poll() is not None:
                    raise click.ClickException(f"This failed: {' '.join(command)}")
                time.sleep(_LOOK_EVERY)
            yield server
        finally:
            process.kill()


def _batches(searcher: Searcher) -> Iterator[list[dict[str, object]]]:
    urls = [node.url for site in searcher.sites() for node in searcher.hierarchy(site).nodes.values() if node.url]
    for start in range(0, len(urls), _BATCH):
        pages = searcher.contents(urls[start : start + _BATCH], include_private=True)
        yield [
            {
                "id": number,
                "url": page.place.url,
                "title": page.place.title,
                "headings": [section.heading for section in page.text.sections],
                "description": page.text.description,
                "text": "\n".join(section.text for section in page.text.sections) or page.text.unquoted,
            }
            for number, page in enumerate(pages, start)
            if page
        ]
