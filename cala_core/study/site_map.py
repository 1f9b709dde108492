"""The site as the study sees it: each page's kin, links and place."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, lru_cache

from cala_core.model.link_graph import LinkGraph
from cala_core.model.tree import Hierarchy, Node
from cala_core.study.privacy import masked_address
from cala_core.study.report import PageName
from cala_core.study.traffic import Clicks, by_source
from cala_core.urls import split


class SiteMap:
    def __init__(self, hierarchy: Hierarchy, links: Callable[[str], Collection[str]], from_folders: bool) -> None:
        self.hierarchy = hierarchy
        self.from_folders = from_folders
        self.links = links
        self.address = cache(self._address)
        self.children = cache(self._children)
        self.trail = cache(self._trail)

    @classmethod
    def of(cls, hierarchy: Hierarchy, graph: LinkGraph) -> "SiteMap":
        numbers = {url: number for number, url in enumerate(graph.urls)}

        @lru_cache(maxsize=2000)  # every page of a site may hold a menu of thousands
        def links(page: str) -> Collection[str]:
            return frozenset(map(graph.urls.__getitem__, graph.targets(numbers[page]) if page in numbers else ()))

        return cls(hierarchy, links, from_folders=False)

    @classmethod
    def of_folders(cls, paths: Iterable[str], clicks: Clicks) -> "SiteMap":
        """A page hangs under the nearest folder above it that is a page, and has the links that someone followed.

        A top folder that nobody viewed is a heading, so that it is a section all the same.
        """
        pages = {"/", *paths}
        top_folders = {above[-2] for page in pages if len(above := list(_folders_above(page))) > 1}
        nodes = {path: Node(path, path, path if path in pages else None) for path in sorted(pages | top_folders)}
        children: dict[str, list[str]] = {}
        for path, node in nodes.items():
            if path != "/":
                node.parent = next(folder for folder in _folders_above(path) if folder in nodes)
                children.setdefault(node.parent, []).append(path)
        for parent, below in children.items():
            nodes[parent].children = tuple(below)
        return cls.of_followed_links(Hierarchy("/", nodes), clicks)

    @classmethod
    def of_followed_links(cls, hierarchy: Hierarchy, clicks: Clicks) -> "SiteMap":
        followed = by_source(clicks)
        return cls(hierarchy, lambda page: followed.get(page, ()), from_folders=True)

    def __contains__(self, page: str) -> bool:
        return page in self.hierarchy.nodes

    def name(self, page: str) -> PageName:
        return PageName(self.address(page), self.title(page))

    def title(self, key: str) -> str:
        if not self._is_indexed(key):
            return self.address(key)
        _, path, query = split(key)
        return self.hierarchy.nodes[key].name or (f"{path}?{query}" if query else path)

    def parents(self, page: str) -> list[str]:
        """One page, or none for a root."""
        parent = self.hierarchy.parent_page(self.hierarchy.nodes[page])
        return [parent.key] if parent else []

    def _is_indexed(self, key: str) -> bool:
        return not self.from_folders and key in self

    def _address(self, key: str) -> str:
        """As a report shows it. What only the log names may be one visitor's own."""
        return key if self._is_indexed(key) else masked_address(key)

    def _children(self, page: str) -> list[str]:
        return [child.key for child in self.hierarchy.child_pages(self.hierarchy.nodes[page])]

    def _trail(self, page: str) -> tuple[str, ...]:
        """Keys from the root down to the page itself, headings included. A list's later pages stand for its first."""
        node = self.hierarchy.nodes[page]
        return (*(ancestor.key for ancestor in self.hierarchy.ancestors(node)), node.continues or page)


def _folders_above(page: str) -> Iterator[str]:
    """Nearest first, ending with the root. The path of a page with a query counts as its folder."""
    path, has_query, _ = page.partition("?")
    if has_query:
        yield path
    while path != "/":
        path = path.rpartition("/")[0] or "/"
        yield path
