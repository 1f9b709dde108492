"""Where published sites live. A back end stores and translates; what to store and ask is `cala_core.search`'s."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from cala_core.document import Document
from cala_core.hierarchy import Hierarchy
from cala_core.link_graph import LinkGraph
from cala_core.patterns.classes import UrlClasses
from cala_core.search.snapshot import Snapshot

Structure = Callable[[], tuple[Hierarchy, LinkGraph, UrlClasses]]


class Backend(Protocol):
    def publish(self, site: str, documents: Iterable[Document], structure: Structure, *, private: bool = False) -> None:
        """Add or replace one site, all at once: whenever this fails or is killed, the earlier index still serves.

        `structure` is called once, on this thread, and may wait for mining that is under way. Each document's URL is
        the key of a node of the hierarchy.
        """

    def remove(self, site: str) -> bool:
        """Remove a site and its learnt links. Return whether it was there."""

    def set_learnt_links(self, site: str, links: Mapping[str, Sequence[str]]) -> None:
        """Replace the links to show under pages (URL to URLs, best first). They outlive `publish`."""

    def snapshot(self) -> Snapshot:
        """The current state: the same object until something changes. Raises `CalaError` if there is no index."""
