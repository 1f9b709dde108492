"""The content of every page that can be found, as `cala export --text` writes it."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.model.fields import PageRow, field_values
from cala_core.model.place import linked_children
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.readable import joined, section_facets
from cala_core.search.results.pages import Content
from cala_core.urls import with_fragment
from indexer.searcher import Searcher
from indexer.workspace.export import Ancestor

_PAGES_AT_ONCE = 200


class ExportedText(PageRow, kw_only=True):
    url: str  # of a part, with the fragment of its heading if that has one
    page: str
    title: str
    heading: str = ""  # of a part
    text: str
    description: str
    site: str
    ancestors: list[Ancestor]
    children: list[str]
    sections: dict[str, str]
    nosnippet: bool


def export_text(
    data: str | Path = "cala-data", site: str | None = None, *, split: bool = False, private: bool = False
) -> Iterator[ExportedText]:
    """In tree order. With `split`, each part of a page that has a heading of its own comes by itself."""
    searcher = Searcher.open(data)
    for key in chosen_sites(searcher, site):
        tree = searcher.estate(key, private)
        for node, content in findable_pages(searcher, key, private):
            whole = _whole(tree, tree.nodes[node.key], content)
            if not split:
                yield whole
                continue
            parts = [part for part in content.text.sections if part.text]
            yield from (
                replace(whole, url=with_fragment(node.key, part.anchor), heading=part.heading, text=part.text)
                for part in parts
            )
            if not parts:
                yield whole


def chosen_sites(searcher: Searcher, name: str | None) -> list[str]:
    """The key of the site with that key or address; without one, those of all."""
    if not name:
        return list(searcher.sites())
    if key := searcher.site_named(name):
        return [key]
    raise CalaError(f"The index holds no site {name}; it holds {', '.join(searcher.sites())}.")


def findable_pages(searcher: Searcher, site: str, private: bool) -> Iterator[tuple[Node, Content]]:
    """Of a private site there are none, unless they are asked for."""
    if searcher.sites()[site].private and not private:
        return
    nodes = [node for _, node in searcher.hierarchy(site).walk() if node.url]
    for start in range(0, len(nodes), _PAGES_AT_ONCE):
        batch = nodes[start : start + _PAGES_AT_ONCE]
        contents = searcher.contents([node.key for node in batch], private, site)
        yield from ((node, content) for node, content in zip(batch, contents, strict=True) if content)


def _whole(tree: Hierarchy, node: Node, content: Content) -> ExportedText:
    return ExportedText(
        url=node.key,
        page=node.key,
        title=content.place.title,
        text=joined(content.text.sections),
        description=content.text.description,
        site=content.place.site,
        ancestors=[Ancestor(step.url, step.title) for step in content.place.ancestors],
        children=[child.key for child in linked_children(tree, node)],
        sections=section_facets(tree, node),
        nosnippet=content.text.nosnippet,
        **field_values(node),
    )
