"""Times publishing and searching, without HTTP, on a site of any size dealt from the Python documentation's sections.

python -m benchmarks.search_latency --pages 100000 --data DIR
python -m benchmarks.api --data DIR         # the same index through `cala serve`
"""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from benchmarks.api import PYTHON_DOCS, queries_for
from cala_core.content import documents
from cala_core.document import Document, Section
from cala_core.extract import extract
from cala_core.hierarchy import Hierarchy, Node
from cala_core.link_graph import LinkGraph
from cala_core.patterns.classes import UrlClasses
from cala_core.search.request import SearchRequest
from cala_core.site import assemble
from indexer.backends.embedded import EmbeddedBackend
from indexer.searcher import Searcher

HOME = "https://large.test/"
CHILDREN = 20
LONGEST_SECTION = 3000  # characters


def real_sections() -> list[Section]:
    files = sorted(Path(PYTHON_DOCS).rglob("*.html"))
    pages = [extract(HOME + str(file.relative_to(PYTHON_DOCS)), file.read_bytes()) for file in files]
    found = (section for page in documents(assemble(pages, {}, f"{HOME}index.html")) for section in page.sections)
    return [Section(s.heading, s.anchor, s.text[:LONGEST_SECTION]) for s in found if s.heading and s.text]


def publish(data: Path, pages: int) -> None:
    lot, sections = random.Random(0), real_sections()
    contents = [tuple(lot.choices(sections, k=3)) for _ in range(pages)]
    urls = [HOME, *(f"{HOME}{number}" for number in range(1, pages))]
    below = [tuple(range(n * CHILDREN + 1, min(pages, (n + 1) * CHILDREN + 1))) for n in range(pages)]
    nodes = [
        Node(
            url,
            contents[n][0].heading,
            url,
            parent=urls[(n - 1) // CHILDREN] if n else None,
            children=tuple(urls[child] for child in below[n]),
            subsite=HOME,
            url_class=f"class {n % 5}",
        )
        for n, url in enumerate(urls)
    ]
    structure = Hierarchy.of(HOME, nodes), LinkGraph(urls, below, [(0, n) for n in range(pages)]), UrlClasses()

    def dealt() -> Iterator[Document]:
        for node, content in zip(nodes, contents, strict=True):
            yield Document(node.key, node.title, "en", "", content, (), (node.title,))

    start = time.process_time()
    EmbeddedBackend(data).publish("large.test", dealt(), lambda: structure)
    click.echo(f"published {pages:,} pages in {time.process_time() - start:.1f} CPU seconds")


def search(data: Path, count: int) -> None:
    searcher, times = Searcher.open(data), []
    for query in queries_for(data)[:count]:
        start = time.process_time()
        msgspec.json.encode(searcher.search(SearchRequest(query=query)))
        times.append((time.process_time() - start) * 1000)
    cuts = statistics.quantiles(times, n=100)
    click.echo(f"{len(times):,} searches: median {cuts[49]:.1f} ms, 95th percentile {cuts[94]:.1f} ms of CPU time")


@click.command(help=__doc__)
@click.option("--pages", default=100_000, show_default=True, help="0 searches what --data holds already.")
@click.option("--searches", default=1000, show_default=True)
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="Keep the index here.")
def main(pages: int, searches: int, data: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if pages:
            publish(data or Path(scratch), pages)
        search(data or Path(scratch), searches)


if __name__ == "__main__":
    main()
