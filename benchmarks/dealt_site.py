"""An index of any size with real prose: its pages are dealt from the Python documentation's sections."""

import random
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import click

from cala_core.extract.html import extract
from cala_core.mining import mine
from cala_core.model.document import Document, Section
from cala_core.model.link_graph import LinkGraph
from cala_core.model.mined_site import MinedSite
from cala_core.model.tree import Hierarchy, Node
from cala_core.patterns.classes import UrlClasses
from cala_core.search.semantic import Embedding, Encoder, SemanticSettings
from cala_core.site import assemble
from cala_core.site.content import Documents
from indexer.backends.embedded import EmbeddedBackend
from indexer.embedding import is_on, load_encoder

PYTHON_DOCS = "/usr/share/doc/python3.11/html"
HOME = "https://large.test/"
CHILDREN = 20
LONGEST_SECTION = 3000  # characters
_EMBEDDED_END = 100  # characters


class _SharingEncoder:
    """Texts that end alike, as a section's passages or trails do, get one vector. To embed each would take an hour."""

    def __init__(self, encoder: Encoder) -> None:
        self.model, self._encode = encoder.model, cache(encoder.encode)

    def encode(self, text: str) -> bytes:
        return self._encode(text.rpartition(" > ")[2][-_EMBEDDED_END:])


def real_sections() -> list[Section]:
    files = sorted(Path(PYTHON_DOCS).rglob("*.html"))
    pages = [extract(HOME + str(file.relative_to(PYTHON_DOCS)), file.read_bytes()) for file in files]
    site = assemble(pages, {}, f"{HOME}index.html")
    found = (section for page in Documents(site, mine(site).roles) for section in page.sections)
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

    settings = SemanticSettings()
    embedding = Embedding(_SharingEncoder(load_encoder(settings, english=True))) if is_on(settings) else None
    start = time.process_time()
    EmbeddedBackend(data).publish(MinedSite("large.test", *structure, dealt(), embedding=embedding))
    megabytes = sum(file.stat().st_size for file in (data / "index").rglob("*")) / 1e6
    click.echo(f"published {pages:,} pages in {time.process_time() - start:.1f} CPU seconds, {megabytes:,.0f} MB")
