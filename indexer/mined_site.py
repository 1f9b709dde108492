"""All that is derived from a site's pages, each part computed once however many back ends ask for it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import Self

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.content import documents
from cala_core.document import Document
from cala_core.hierarchy import Hierarchy
from cala_core.link_graph import LinkGraph
from cala_core.mining import mine
from cala_core.page import Page
from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from cala_core.site import assemble
from indexer.aside import aside
from indexer.pins import unmet_pins
from indexer.workspace import decode_hierarchy, encode_hierarchy
from indexer.workspace.packing import PageOnDisk
from indexer.workspace.records import Contents, Outline

_MOST_PAGES_TO_FORK = 10_000  # a fork comes to copy nearly all that it reads


class MinedSite:
    """Within a `with`, the tree and the classes are mined on another core until `structure` is asked for."""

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
        self._await_mining: Callable[[], bytes] = self._mine
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        pages = self._site.pages
        # Pages on disk are read through a connection, which must not cross a fork.
        if len(pages) <= _MOST_PAGES_TO_FORK and not any(isinstance(page, PageOnDisk) for page in pages):
            _ = self._site.layout  # both sides need it
            self._await_mining = self._stack.enter_context(aside(self._mine))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def documents(self) -> Iterator[Document]:
        return documents(self._site)

    def structure(self) -> tuple[Hierarchy, LinkGraph, UrlClasses]:
        graph = self._site.link_graph  # before waiting for the rest
        return self._hierarchy, graph, UrlClasses.from_json(self._mined["url_classes"])

    def encoded(self) -> dict[str, bytes]:
        """As `Workspace` reads them."""
        return self._mined | {"link_graph": msgpack.encode(self._site.link_graph)}

    def outline(self) -> Outline:
        tree, _, classes = self.structure()
        placed = list(tree.walk())
        pages = [node for _, node in placed if node.url]
        return Outline(
            pages=len(pages),
            depth=max(depth for depth, _ in placed),
            main_menu=tuple(page.name for page in pages if page.main_menu),
            subsites=tuple(node.name for _, node in placed if node.key == node.subsite != tree.home),
            unmet_pins=tuple(unmet_pins(tree, self._pins, self._start)),
            unplaced=sum(not tree.is_placed(page) for page in pages),
            classes=tuple(url_class.name for url_class in classes.classes),
        )

    def _mine(self) -> bytes:
        given = self._given_classes
        classes = UrlClasses.from_json(given) if given else learn_classes(self._site, self._own_classes)
        tree, classify = mine(self._site, self._pins), Classifier(classes)
        for node in tree.nodes.values():
            node.url_class = node.url and classify(node.url)
        return msgpack.encode({"hierarchy": encode_hierarchy(tree), "url_classes": classes.to_json()})

    @cached_property
    def _mined(self) -> dict[str, bytes]:
        return msgpack.decode(self._await_mining(), type=dict[str, bytes])

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return decode_hierarchy(self._mined["hierarchy"])
