"""Times `/api/search` through `cala serve`: one client, then many at once.

\b
python -m benchmarks.api                  # indexes Debian's python3.11-doc first
python -m benchmarks.api --pages 100000   # a site of that size, dealt from the same documentation
python -m benchmarks.api --data DIR       # any workspace; with --pages, keeps the new index there
python -m benchmarks.api --meilisearch    # then Meilisearch, with the same pages and queries
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import click

from benchmarks.dealt_site import PYTHON_DOCS, publish
from benchmarks.meilisearch import running_meilisearch
from benchmarks.processes import CALA
from indexer.searcher import Searcher

WARM_UP_SECONDS = 1


def queries_for(data: Path) -> list[str]:
    """One to three words in a row from the sites' titles; a quarter stop short, as while typing."""
    searcher = Searcher.open(data)
    titles = sorted(node.title for site in searcher.sites() for node in searcher.hierarchy(site).nodes.values())
    lot = random.Random(0)
    queries = []
    for title in lot.choices([title for title in titles if title.split()], k=5000):
        words = title.split()
        start = lot.randrange(len(words))
        query = " ".join(words[start : start + lot.randint(1, 3)])
        queries.append(query[:-2] if len(query) > 5 and lot.random() < 0.25 else query)
    return queries


@contextmanager
def serving(data: Path, workers: int | None) -> Iterator[str]:
    """Gives the server's origin."""
    arguments = [*CALA, "serve", "--data", str(data), "--port", "0", "--public"]
    arguments += ["--workers", str(workers)] if workers else []
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(1) as relay:
        assert server.stderr
        try:
            address = urlsplit(server.stderr.readline().split()[-1]).netloc
            server.stderr.readline()  # the owner's link
            relay.submit(sys.stderr.writelines, server.stderr)
            yield f"http://{address}"
        finally:
            server.terminate()


def client(url: str, queries: list[str], seconds: float, seed: int) -> tuple[list[float], int]:
    """Ask without a pause on one connection. Return the milliseconds of each answer, and the number of errors."""
    lot, times, errors = random.Random(seed), [], 0
    address, _, target = url.removeprefix("http://").partition("/")
    end = time.perf_counter() + seconds
    with closing(HTTPConnection(address, timeout=30)) as connection:
        while (start := time.perf_counter()) < end:
            try:
                connection.request("GET", f"/{target}{urlencode({'q': lot.choice(queries)})}")
                response = connection.getresponse()
                response.read()
                errors += response.status != 200
            except (OSError, HTTPException):
                errors += 1
                connection.close()
            times.append((time.perf_counter() - start) * 1000)
    return times, errors


def measure(url: str, queries: list[str], clients: int, seconds: float) -> int:
    with ThreadPoolExecutor(clients) as pool:
        runs = list(pool.map(lambda number: client(url, queries, seconds, clients + number), range(clients)))
    times = [milliseconds for run, _ in runs for milliseconds in run]
    errors = sum(errors for _, errors in runs)
    cuts = statistics.quantiles(times, n=100)
    click.echo(
        f"{clients:3} at once: median {cuts[49]:6.1f} ms, 95th percentile {cuts[94]:6.1f} ms, "
        f"{len(times) / seconds:5.0f} searches a second, {errors} errors in {len(times):,}"
    )
    return errors


def measure_alone_and_crowded(name: str, url: str, queries: list[str], clients: int, seconds: float) -> int:
    click.echo(name)
    client(url, queries, WARM_UP_SECONDS, seed=0)
    return measure(url, queries, 1, seconds / 4) + measure(url, queries, clients, seconds)


@click.command(help=__doc__)
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="A workspace to search.")
@click.option("--pages", type=click.IntRange(1), help="Generate a site of this many pages.")
@click.option("--workers", type=int, help="Passed on to `cala serve`.")
@click.option("--clients", default=32, show_default=True)
@click.option("--seconds", default=60.0, show_default=True, help="Of many clients. The single one gets a quarter.")
@click.option("--meilisearch", is_flag=True, help="Time it too, with cropped and highlighted text as its snippets.")
def main(
    data: Path | None, pages: int | None, workers: int | None, clients: int, seconds: float, meilisearch: bool
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if pages:
            publish(data := data or Path(scratch), pages)
        elif data is None:
            data = Path(scratch)
            base_url = "https://docs.python.org/3.11/"
            subprocess.run([*CALA, "index", PYTHON_DOCS, "--base-url", base_url, "--data", scratch], check=True)
        queries = queries_for(data)
        with serving(data, workers) as origin:
            errors = measure_alone_and_crowded("cala", f"{origin}/api/search?", queries, clients, seconds)
        if meilisearch:
            with running_meilisearch() as server:
                server.load(Searcher.open(data))
                errors += measure_alone_and_crowded("Meilisearch", server.search_url, queries, clients, seconds)
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
