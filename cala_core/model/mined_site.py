"""What mining hands to the back ends."""

from collections.abc import Iterable

from msgspec import Struct

from cala_core.model.document import Document
from cala_core.model.link_graph import LinkGraph
from cala_core.model.tree import Hierarchy
from cala_core.overrides.unmet import Unmet
from cala_core.patterns.classes import UrlClasses
from cala_core.search.semantic import Embedding


class MinedSite(Struct):
    key: str
    tree: Hierarchy
    links: LinkGraph
    classes: UrlClasses
    documents: Iterable[Document]  # each back end reads them anew; a document's URL is the key of its node
    private: bool = False
    name: str = ""  # what the site calls itself
    unmatched_selectors: tuple[str, ...] = ()  # the owner's, for parts of the navigation
    unmet: tuple[Unmet, ...] = ()  # the owner's class patterns and verdicts that found nothing
    embedding: Embedding | None = None
    roles: dict[str, dict[str, str]] = {}  # by host: the name of the `Role` of each region that is navigation
