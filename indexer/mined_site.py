"""All that is derived from a site's pages, each part computed once however many back ends ask for it."""

from collections.abc import Iterator, Mapping
from functools import cached_property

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
from indexer.pins import unmet_pins
from indexer.workspace.records import Contents, Outline


class MinedSite:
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
        self._classes = UrlClasses.from_json(classes) if classes else learn_classes(self._site, own_classes)

    def documents(self) -> Iterator[Document]:
        return documents(self._site)

    def structure(self) -> tuple[Hierarchy, LinkGraph, UrlClasses]:
        return self._hierarchy, self._site.link_graph, self._classes

    def encoded(self) -> dict[str, bytes]:
        """As `Workspace` reads them."""
        return {
            "hierarchy": msgpack.encode((self._hierarchy.home, list(self._hierarchy.nodes.values()))),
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
            unplaced=sum(not tree.is_placed(page) for page in pages),
            classes=tuple(url_class.name for url_class in self._classes.classes),
        )

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        hierarchy, classify = mine(self._site, self._pins), Classifier(self._classes)
        for node in hierarchy.nodes.values():
            node.url_class = node.url and classify(node.url)
        return hierarchy
