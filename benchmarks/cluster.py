"""Documents a second for publishing and augmenting, beside the client's plain bulk helper on the same server.

    python -m benchmarks.cluster --to $(.ci/opensearch start) --pages 100000

The helper is given the very documents and updates that we write, ready made, so it is timed for sending alone. Our
times also hold analysing the text and moving the alias, or reading the foreign index and matching its URLs.
Indices named cala-benchmark-* are made and deleted.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import json

from benchmarks.scale import Site, write
from cala_core.mining import mine
from cala_core.model.document import Document
from cala_core.model.mined_site import MinedSite
from cala_core.site import assemble
from cala_core.site.content import Documents
from indexer.augmenting.documents import FIELD
from indexer.augmenting.updating import ForeignIndex
from indexer.backends.elastic import ClusterBackend
from indexer.backends.elastic.documents import of_pages
from indexer.backends.elastic.layout import DEFINITION, SHARD_SETTINGS
from indexer.elastic import Cluster
from indexer.elastic.connection import Connection, Json
from indexer.pipeline import index
from indexer.workspace import Workspace

_LEAST_SHARE = 0.8

Helper = Callable[[Iterable[Json]], object]


def plain_helper(cluster: Cluster) -> Helper:
    """`helpers.bulk` of the client that suits the server, with its defaults."""
    library: Any
    if "OpenSearch" in Connection(cluster).request("GET", "/")["tagline"]:
        import opensearchpy as library

        client = library.OpenSearch(cluster.url, headers=cluster.headers, ssl_context=cluster.tls(), timeout=300)
    else:
        import elasticsearch as library
        import elasticsearch.helpers

        tls = {"ssl_context": context} if (context := cluster.tls()) else {}
        client = library.Elasticsearch(cluster.url, headers=cluster.headers, request_timeout=300, **tls)
    return lambda actions: library.helpers.bulk(client, actions)


class Trial:
    """Each method makes its own index, and returns the seconds of the part that counts."""

    def __init__(self, cluster: Cluster, data: Path) -> None:
        self._cluster, self._data = cluster, data
        self._server, self._helper = Connection(cluster), plain_helper(cluster)
        self._name = f"cala-benchmark-{os.urandom(4).hex()}"
        workspace = Workspace(data)
        [record] = workspace.sites()
        site = assemble(workspace.pages(record.key), workspace.redirects(record.key), record.start)
        self.pages = list(Documents(site, mine(site).roles))
        self._site = MinedSite(record.key, *workspace.structure(record.key), self.pages)
        self._updates: list[Json] = []
        self._mapping: Json = {}

    def publish(self) -> float:
        backend = ClusterBackend(self._cluster, self._name)
        return _seconds(lambda: backend.publish(self._site))

    def publish_plainly(self) -> float:
        items = (map(json.decode, item.splitlines()) for item in of_pages(self._site))
        actions = [{"_index": self._name, **target["index"], "_source": source} for target, source in items]
        definition = {**DEFINITION, "settings": DEFINITION["settings"] | SHARD_SETTINGS}
        creating = _seconds(lambda: self._server.request("PUT", f"/{self._name}", definition))
        return creating + _seconds(lambda: self._send(actions))

    def augment(self) -> float:
        self._send(self._foreign())
        seconds = _seconds(lambda: ForeignIndex(self._server, self._name).augment(self._data))
        update = {"_op_type": "update", "_index": self._name}
        hits = self._server.scroll(self._name, {"_source": [FIELD]})
        self._updates = [{**update, "_id": hit["_id"], "doc": {FIELD: hit["_source"][FIELD]}} for hit in hits]
        self._mapping = self._server.request("GET", f"/{self._name}/_mapping")[self._name]["mappings"]
        return seconds

    def augment_plainly(self) -> float:
        """Repeats what `augment` wrote."""
        self._server.request("PUT", f"/{self._name}", {"mappings": self._mapping})
        self._send(self._foreign())
        return _seconds(lambda: self._send(self._updates))

    def clean_up(self) -> None:
        if indices := self._server.get(f"/{self._name}*/_alias"):
            self._server.request("DELETE", f"/{','.join(indices)}")

    def _foreign(self) -> Iterator[Json]:
        for number, page in enumerate(self.pages):
            yield {"_index": self._name, "_id": number, "url": page.url, "title": page.title, "body": _text(page)}

    def _send(self, actions: Iterable[Json]) -> None:
        self._helper(actions)
        self._server.request("POST", f"/{self._name}/_refresh")


def _text(page: Document) -> str:
    return "\n".join(f"{section.heading}\n{section.text}" for section in page.sections)


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--to", required=True, metavar="URL", help="the cluster")
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3, help="of which the median counts")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder, data = Path(scratch, "site"), Path(scratch, "data")
        write(Site(options.pages, 10), folder)
        index(folder, data=data, base_url="https://example.test")
        trial = Trial(Cluster(options.to), data)
        pairs = {"publish": (trial.publish, trial.publish_plainly), "augment": (trial.augment, trial.augment_plainly)}
        shares = []
        for name, pair in pairs.items():
            rates: tuple[list[float], list[float]] = [], []
            for _ in range(options.runs):
                for work, found in zip(pair, rates, strict=True):
                    try:
                        found.append(len(trial.pages) / work())
                    finally:
                        trial.clean_up()
            ours, plain = map(statistics.median, rates)
            shares.append(ours / plain)
            print(
                f"{name}: {ours:,.0f} documents/s; bulk helper {plain:,.0f}; {shares[-1]:.0%} of its rate", flush=True
            )
    return int(min(shares) < _LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
