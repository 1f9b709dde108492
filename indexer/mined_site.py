"""All that is derived from a site's pages, each part computed once however many back ends ask for it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Self

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.content import documents
from cala_core.document import Document
from cala_core.hierarchy import Hierarchy
from cala_core.lines import Repeated, find_repeated
from cala_core.link_graph import LinkGraph
from cala_core.mining import mine
from cala_core.page import Page
from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from cala_core.site import assemble
from indexer.aside import Aside
from indexer.packing import PageOnDisk
from indexer.pins import unmet_pins
from indexer.workspace import decode_hierarchy, encode_hierarchy
from indexer.workspace.records import Contents, Outline

_MOST_PAGES_TO_FORK = 10_000  # a fork comes to copy nearly all that it reads


class MinedSite:
    """Within a `with`, the tree is mined on another core until `structure` is asked for."""

    def __init__(
        self,
        pages: list[Page],
        contents: Contents,
        start: str,
        pins: Mapping[str, str | None],
        own_classes: dict[str, list[str]],
        classes: bytes | None,
    ) -> None:
        pages = [replace(page, noindex=True) if page.url in contents.hidden else page for page in pages]
        self._site = assemble(pages, contents.redirects, start)
        self._start = start
        self._pins = pins
        self._own_classes = own_classes
        self._given_classes = classes
        self._comparing, self._mining, self._learning = Aside(self._compare), Aside(self._mine), Aside(self._learn)

    def __enter__(self) -> Self:
        pages = self._site.pages
        # Pages on disk are read through a connection, which must not cross a fork.
        if len(pages) <= _MOST_PAGES_TO_FORK and not any(isinstance(page, PageOnDisk) for page in pages):
            self._comparing.start()
            _ = self._site.layout  # both sides need it
            self._mining.start()
        return self

    def __exit__(self, *_: object) -> None:
        for aside in (self._comparing, self._mining, self._learning):
            aside.stop()

    def documents(self) -> Iterator[Document]:
        for document in documents(self._site, msgpack.decode(self._comparing.result(), type=Repeated)):
            if self._mining.has_answered() and not self._given_classes:  # that core is free again
                self._learning.start()
            yield document

    def structure(self) -> tuple[Hierarchy, LinkGraph, UrlClasses]:
        classes, graph = self._classes, self._site.link_graph  # before waiting for the tree
        return self._hierarchy, graph, classes

    def encoded(self) -> dict[str, bytes]:
        """As `Workspace` reads them."""
        return {
            "hierarchy": encode_hierarchy(self._hierarchy),
            "link_graph": msgpack.encode(self._site.link_graph),
            "url_classes": self._classes.to_json(),
        }

    def outline(self) -> Outline:
        tree = self._hierarchy
        placed = list(tree.walk())
        pages = [node for _, node in placed if node.url]
        return Outline(
            pages=len(pages),
            depth=max(depth for depth, _ in placed),
            main_menu=tuple(page.name for page in pages if page.main_menu),
            subsites=tuple(node.name for _, node in placed if node.key == node.subsite != tree.home),
            unmet_pins=tuple(unmet_pins(tree, self._pins, self._start)),
            hidden=sum(not page.indexed for page in pages),
            unplaced=sum(not tree.is_placed(page) for page in pages),
            classes=tuple(url_class.name for url_class in self._classes.classes),
        )

    def _compare(self) -> bytes:
        return msgpack.encode(find_repeated(self._site.pages))

    def _mine(self) -> bytes:
        return encode_hierarchy(mine(self._site, self._pins))

    def _learn(self) -> bytes:
        return learn_classes(self._site, self._own_classes).to_json()

    @cached_property
    def _classes(self) -> UrlClasses:
        return UrlClasses.from_json(self._given_classes or self._learning.result())

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        classify = Classifier(self._classes)
        classes = [classify(page.url) for page in self._site.pages]
        hierarchy = decode_hierarchy(self._mining.result())
        for page, url_class in zip(self._site.pages, classes, strict=True):
            hierarchy.nodes[page.url].url_class = url_class
        return hierarchy
