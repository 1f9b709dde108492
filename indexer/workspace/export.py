"""Every page with its place in the site, as `cala export` writes it."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from cala_core.model.fields import PageRow, field_values
from indexer.workspace import Workspace


class Ancestor(Struct, gc=False):
    url: str | None  # None for a menu heading that has no page
    title: str


class ExportedPage(PageRow, kw_only=True):
    url: str
    title: str
    parent: str | None
    children: list[str]
    ancestors: list[Ancestor]
    confidence: float
    witnesses: tuple[str, ...]
    main_menu: bool
    breadcrumb: tuple[str, ...] | None
    class_name: str | None
    links: list[str]
    aliases: tuple[str, ...]
    indexed: bool
    site: str


def export(data: str | Path = "cala-data", site: str | None = None) -> Iterator[ExportedPage]:
    """The pages of every site, or of the one with that key, in tree order."""
    workspace = Workspace(data)
    keys = [record.key for record in workspace.sites()]
    estates = workspace.estates() if len(keys) > 1 else {}
    for key in [site] if site else keys:
        own, graph, classes = workspace.structure(key)
        numbers, names = {url: number for number, url in enumerate(graph.urls)}, classes.names
        for _, node in own.walk():
            if node.url:
                tree = estates[key] if key in estates and node.key in estates[key].nodes else own
                placed = tree.nodes[node.key]
                parent = tree.parent_page(placed)
                yield ExportedPage(
                    url=node.url,
                    title=node.title,
                    parent=parent.url if parent else None,
                    children=[child.key for child in tree.child_pages(placed)],
                    ancestors=[Ancestor(step.url, step.name) for step in tree.ancestors(placed)],
                    confidence=round(placed.confidence, 3),
                    witnesses=placed.witnesses,
                    main_menu=node.main_menu,
                    breadcrumb=node.breadcrumb,
                    class_name=names.get(node.url_class or ""),
                    links=[graph.urls[target] for target in graph.targets(numbers[node.url])],
                    aliases=node.aliases,
                    indexed=node.indexed,
                    site=key,
                    **field_values(node),
                )
