"""The structure that logs are studied against: from a workspace, or from a file in the shape of `cala export`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from webencodings import decode

from cala_core.errors import CalaError
from cala_core.model.link_graph import LinkGraph
from cala_core.model.tree import Hierarchy, Node
from cala_core.patterns.classifier import Classifier
from cala_core.search.query.request import SearchRequest
from cala_core.search.results import Hit
from cala_core.study.site_searches import HITS_REPLAYED
from indexer.config import Config
from indexer.workspace import SiteRecord, Workspace

if TYPE_CHECKING:
    from indexer.searcher import Searcher


class KnownSite(Struct):
    hierarchy: Hierarchy
    link_graph: LinkGraph
    classify: Callable[[str], str | None]  # for a page's key, or the path of one that the hierarchy lacks
    key: str = ""  # in the workspace
    search: Callable[[str], list[Hit]] | None = None  # the first hits for a query, with their child links


class _Exported(Struct):
    url: str
    links: list[str]
    parent: str | None = None
    children: list[str] = []
    title: str | None = None
    aliases: list[str] = []
    url_class: str | None = msgspec.field(name="class", default=None)


def site_in_workspace(data: Path, name: str | None = None, config: Config | None = None) -> KnownSite:
    """`name` is a site's key or one of its URLs, and is needed only where there are several trees.

    The site at the top of an estate is studied together with those that hang in it.
    """
    workspace = Workspace(data)
    record, members, hierarchy = _studied(workspace, name)
    _, graphs, classes = zip(*map(workspace.structure, members), strict=True)
    key, graph, classifier = record.key, LinkGraph.of_all(graphs), Classifier(*classes)

    def classify(page: str) -> str | None:
        return hierarchy.nodes[page].url_class if page in hierarchy.nodes else classifier(page)

    @cache
    def searcher() -> "Searcher":
        from indexer.searcher import Searcher  # loading it would slow down every study that replays no search

        return Searcher.open(data, config)

    def search(query: str) -> list[Hit]:
        request = SearchRequest(query=query, limit=HITS_REPLAYED, site=None if members[1:] else key, links="children")
        return searcher().search(request, include_private=record.private).hits

    return KnownSite(hierarchy, graph, classify, key, search)


def _studied(workspace: Workspace, name: str | None) -> tuple[SiteRecord, list[str], Hierarchy]:
    """The site, the keys of those that are studied as it, and their tree. A public site's study has no private page."""
    if len(workspace.sites()) == 1:
        record = workspace.one_site(name)
        return record, [record.key], workspace.hierarchy(record.key)
    whole = set() if name else set(workspace.estates(private_children=True).values())
    record = workspace.one_site(whole.pop().home if len(whole) == 1 else name)
    estates, own = workspace.estates(), workspace.hierarchy(record.key)
    if (tree := estates[record.key]).home != own.home:
        return record, [record.key], own
    return record, list(dict.fromkeys([record.key, *(site for site in estates if estates[site] is tree)])), tree


def site_in_file(path: Path) -> KnownSite:
    pages = {page.url: page for page in _read(path)}
    nodes = {
        url: Node(
            key=url,
            title=page.title or "",
            url=url,
            parent=page.parent if page.parent in pages else None,
            aliases=tuple(page.aliases),
        )
        for url, page in pages.items()
    }
    below: dict[str | None, list[str]] = {}
    for url, node in nodes.items():
        below.setdefault(node.parent, []).append(url)
    for url, node in nodes.items():
        listed = (child for child in pages[url].children if child in nodes and nodes[child].parent == url)
        node.children = tuple(dict.fromkeys([*listed, *below.get(url, ())]))
    if None not in below:
        raise CalaError(f"{path} has no page without a parent.")
    hierarchy = Hierarchy(next((root for root in below[None] if root in below), below[None][0]), nodes)
    if circling := nodes.keys() - {node.key for _, node in hierarchy.walk()}:
        raise CalaError(f"In {path}, the parents of {min(circling)} go round in a circle.")
    numbers = {url: number for number, url in enumerate(pages)}
    links = [tuple([numbers[link] for link in page.links if link in numbers]) for page in pages.values()]
    graph = LinkGraph(list(pages), links, [(number,) for number in numbers.values()])
    return KnownSite(hierarchy, graph, {url: page.url_class for url, page in pages.items()}.get)


def _read(path: Path) -> list[_Exported]:
    try:
        lines = decode(path.read_bytes(), "utf-8", "strict")[0].split("\n")
    except (OSError, UnicodeError) as error:
        raise CalaError(f"Cannot read {path}: {error}.") from error
    pages = []
    for number, line in enumerate(lines, 1):
        try:
            pages += [msgspec.json.decode(line, type=_Exported)] if line.strip() else []
        except msgspec.DecodeError as error:
            raise CalaError(f"{path}, line {number}, is not a page as `cala export` writes it: {error}.") from error
    return pages
