"""Tiny sites, spelled out in the tests that use them."""

from dataclasses import dataclass, field

from cala_core.model.document import Document, Section
from cala_core.model.link_graph import LinkGraph
from cala_core.model.mined_site import MinedSite
from cala_core.model.tree import Hierarchy, Node
from cala_core.patterns.classes import UrlClass, UrlClasses
from cala_core.search.query.request import SearchRequest
from indexer.config import Config
from indexer.searcher import Searcher

HOST = "https://example.test"


@dataclass
class P:
    """A page; or a menu heading, if its path does not begin with a slash."""

    path: str
    title: str
    text: str = ""
    parent: str | None = "/"
    language: str = ""
    description: str = ""
    sections: tuple = ()
    terms: tuple = ()
    labels: tuple = ()
    links: tuple = ()
    node: dict = field(default_factory=dict)


def site(pages, host=HOST, key=None, private=False):
    """A site for `Backend.publish`. A home page is added."""
    name = key or host.partition("//")[2]
    pages = [P("/", "Home", parent=None), *pages]
    nodes = {}
    for page in pages:
        key = host + page.path
        url = key if page.path.startswith("/") else None
        parent = page.parent and host + page.parent
        nodes[key] = Node(key, page.title, url, parent=parent, **{"subsite": f"{host}/", **page.node})
        if parent:
            nodes[parent].children += (key,)
    real = [page for page in pages if nodes[host + page.path].url]
    numbers = {page.path: number for number, page in enumerate(real)}
    graph = LinkGraph(
        [host + page.path for page in real],
        [tuple(numbers[path] for path in page.links) for page in real],
        [(number,) for number in numbers.values()],
    )
    documents = [
        Document(
            host + page.path,
            page.title,
            page.language,
            page.description,
            (Section(page.title, "", page.text), *(Section(*section) for section in page.sections)),
            page.terms,
            page.labels,
        )
        for page in real
        if nodes[host + page.path].indexed
    ]
    patterns = sorted({node.url_class for node in nodes.values() if "/" in (node.url_class or "")})
    classes = UrlClasses(classes=tuple(UrlClass(pattern.split("/")[1], (pattern,)) for pattern in patterns))
    return MinedSite(name, Hierarchy(f"{host}/", nodes), graph, classes, documents, private)


class Published:
    def __init__(self, backend, *pages, host=HOST, private=False, **settings):
        backend.publish(site(pages, host, private=private))
        self.searcher = Searcher(backend, Config({"search": settings}))

    def results(self, query, **parameters):
        return self.searcher.search(SearchRequest(query=query, **parameters))

    def first(self, query, **parameters):
        return self.results(query, **parameters).hits[0]

    def paths(self, query, **parameters):
        return [hit.url.removeprefix(HOST) for hit in self.results(query, **parameters).hits]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def titles(links):
    return [link.title for link in links]
