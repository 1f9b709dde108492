"""What an assistant can ask. It reads the docstrings of the tools, and every answer has a limit to its length."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any, Literal

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy, Node
from cala_core.search.query.request import BadRequest, SearchRequest
from cala_core.search.readable import joined
from cala_core.search.results import Hit, Placement
from indexer.searcher import Searcher

MOST_HITS = 30
MOST_CHARACTERS = 20_000
MOST_NODES = 200
_LONGEST_ARGUMENT = 2_000  # characters; an answer may repeat one

Json = dict[str, Any]


class Tools:
    def __init__(self, searcher: Searcher, include_private: bool) -> None:
        self._searcher = searcher
        self._include_private = include_private

    def search(
        self,
        query: str,
        section: str | None = None,
        kind: str | None = None,
        after: date | None = None,
        before: date | None = None,
        sort: Literal["relevance", "date"] = "relevance",
        limit: int = 10,
        offset: int = 0,
    ) -> Json:
        """Search the site. Each hit has a snippet, its trail from the home page, and its first child pages.

        `query` may hold "quoted phrases" and -excluded words. `section` is the URL of a page: only it and the pages
        below it are searched. `kind` is that of a hit, such as News. `limit` is 30 at most.
        """
        _check(query=query, section=section, kind=kind)
        if not 1 <= limit <= MOST_HITS:
            raise BadRequest(f"limit must be from 1 to {MOST_HITS}.")
        request = SearchRequest(
            query=query, section=section, kind=kind, after=after, before=before, sort=sort, limit=limit, offset=offset
        )
        results = self._searcher.search(request, self._include_private)
        places = self._searcher.places([hit.url for hit in results.hits], self._include_private)
        hits = [_hit(hit, place or hit) for hit, place in zip(results.hits, places, strict=True)]
        return _present(searched_instead=results.corrected) | {"total": results.total, "hits": hits}

    def read_page(self, url: str, offset: int = 0) -> Json:
        """Read a page's own text, without its menus. For the rest of a long one, pass `next_offset` as `offset`."""
        _check(url=url, offset=offset)
        [content] = self._searcher.contents([url], self._include_private)
        if not content:
            raise _no_page(url)
        if content.text.nosnippet:
            raise CalaError(f"The site asks that {content.place.url} not be quoted.")
        text, end = joined(content.text.sections), offset + MOST_CHARACTERS
        return _page(content.place) | {"text": text[offset:end]} | _present(next_offset=end < len(text) and end)

    def tree(self, url: str | None = None, depth: int = 2, offset: int = 0) -> Json:
        """List the site's hierarchy in its own order, `depth` levels down from the page `url` or from the top.

        `below` counts what a page has directly below it. An entry without a `url` is a heading in the site's menu.
        For the rest of a long list, pass `next_offset` as `offset`.
        """
        _check(url=url, depth=depth, offset=offset)
        entries = (entry for tree, start in self._starts(url) for entry in _entries(tree, start, 0, depth))
        listed = list(islice(entries, offset, offset + MOST_NODES + 1))
        return {"pages": listed[:MOST_NODES]} | _present(next_offset=len(listed) > MOST_NODES and offset + MOST_NODES)

    def _starts(self, url: str | None) -> list[tuple[Hierarchy, Node]]:
        if url:
            [place] = self._searcher.places([url], self._include_private)
            if not place:
                raise _no_page(url)
            tree = self._searcher.estate(place.site, self._include_private)
            return [(tree, tree.nodes[place.url])]
        sites = [key for key, site in self._searcher.sites().items() if self._include_private or not site.private]
        trees = dict.fromkeys(self._searcher.estate(site, self._include_private) for site in sites)
        roots = [(tree, root) for tree in trees for root in _findable(tree, tree.roots()) if not root.continues]
        return sorted(roots, key=lambda root: root[1].key != root[0].home)  # every site before the unplaced pages


def _entries(tree: Hierarchy, node: Node, level: int, depth: int) -> Iterator[Json]:
    children = _findable(tree, tree.children(node))
    yield {"level": level, "title": node.name} | _present(url=node.url, below=len(children))
    for child in children if level < depth else ():
        yield from _entries(tree, child, level + 1, depth)


def _findable(tree: Hierarchy, nodes: list[Node]) -> list[Node]:
    """A page that is kept out of results gives way to its children. A heading stays only above some page."""
    found = []
    for node in nodes:
        if node.url and node.indexed:
            found.append(node)
        elif below := _findable(tree, tree.children(node)):
            found += below if node.url else [node]
    return found


def _hit(hit: Hit, place: Placement) -> Json:
    shown = _page(place) | {"title": hit.title}
    return shown | _present(snippet=hit.snippet, snippet_url=hit.heading and hit.heading.url, lacks=hit.missing)


def _page(place: Placement) -> Json:
    return {"url": place.url, "title": place.title} | _present(
        date=place.date,
        kind=place.kind,
        fields=place.fields,
        trail=[_present(url=step.url, title=step.title) for step in place.ancestors],
        children=[{"url": child.url, "title": child.title} for child in place.children if child.shown],
        child_count=place.child_count,
    )


def _present(**values: Any) -> Json:
    """An assistant pays for every word."""
    return {name: value for name, value in values.items() if value}


def _check(**arguments: int | str | None) -> None:
    for name, value in arguments.items():
        if isinstance(value, int) and not 0 <= value < 2**31:
            raise BadRequest(f"{name} must be from 0 to {2**31 - 1}.")
        if isinstance(value, str) and len(value) > _LONGEST_ARGUMENT:
            raise BadRequest(f"{name} must have at most {_LONGEST_ARGUMENT:,} characters.")


def _no_page(url: str) -> BadRequest:
    return BadRequest(f"There is no page {url}. Give a whole URL, as `search` or `tree` does.")
