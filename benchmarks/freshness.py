"""How soon one edited or new page can be found, by command and through the endpoint, beside a full run.

python -m benchmarks.freshness --pages 10000
python -m benchmarks.freshness --pages 100000

It exits 1 if the command is not ten times as fast as a full refresh, or a page takes a second through the endpoint.
"""

import argparse
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median
from urllib.parse import urljoin

import requests

from benchmarks import api, file_server
from benchmarks.processes import CALA, Cost, measure
from benchmarks.scale import Site, write

_LEAST_SPEED_UP = 10
_MOST_SECONDS = 1.0
_COMMANDS = 6


def edits(site: Site, folder: Path, home: str) -> Iterator[tuple[str, str]]:
    """Changes a page, or every other time adds one beside it. Yields its URL, and a word that only it has."""
    for turn in count():
        number, word = site.pages - 1 - 37 * turn % (site.pages // 2), f"fresh{secrets.token_hex(4)}"
        path, html = site.path(number), site.html(number).replace(b"</h1>", f"</h1><p>{word}</p>".encode())
        if turn % 2:
            path, html = path.replace(".html", f"{turn:04}.html"), html.replace(b"<title>", b"<title>New ")
        (folder / path[1:]).write_bytes(html)
        yield urljoin(home, path), word


def require_found(server: str, url: str, word: str) -> None:
    hits = requests.get(f"{server}/api/search", {"q": word}, timeout=60).json()["hits"]
    if [hit["url"] for hit in hits[:1]] != [url]:
        sys.exit(f"{url} is not found by its new word.")


def announced(server: str, url: str, word: str) -> float:
    """The seconds from the request until a search has found the page."""
    started, owner = time.perf_counter(), {"Authorization": f"Bearer {os.environ['CALA_TOKEN']}"}
    requests.post(f"{server}/api/pages", json={"url": url}, headers=owner, timeout=600).raise_for_status()
    require_found(server, url, word)
    return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--updates", type=int, default=50, help="pages to send through the endpoint")
    options = parser.parse_args()
    os.environ["CALA_TOKEN"] = secrets.token_urlsafe()
    with tempfile.TemporaryDirectory() as scratch, file_server.serving(folder := Path(scratch, "site")) as home:
        write(site := Site(options.pages), folder)
        data, changes = Path(scratch, "data"), edits(site, folder, home)

        def run(url: str) -> Cost:
            return measure((*CALA, "index", url, "--data", data), memory=False)

        def show(name: str, cost: Cost) -> None:
            print(f"{name:<28}{cost.seconds:8.2f} s {cost.cpu_seconds:7.2f} CPU s", flush=True)

        show(f"first run, {options.pages:,} pages", run(home))
        with api.serving(data, workers=None) as server:
            url, word = next(changes)
            show("full refresh after an edit", full := run(home))
            require_found(server, url, word)

            costs = []
            for _, (url, word) in zip(range(_COMMANDS), changes, strict=False):
                costs.append(run(url))
                require_found(server, url, word)
            page = Cost(median(cost.seconds for cost in costs), median(cost.cpu_seconds for cost in costs), 0)
            show("one page by command", page)
            times = [announced(server, *next(changes)) for _ in range(options.updates)]
    print(f"{'one page by the endpoint':<28}{median(times):8.2f} s, the slowest of {len(times)} {max(times):.2f} s")
    print(f"The command is {full.seconds / page.seconds:.1f} times as fast as the full refresh.")
    return int(full.seconds < _LEAST_SPEED_UP * page.seconds or max(times) >= _MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
