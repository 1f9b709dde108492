"""Pages that are hard to reach or to tell apart, and navigation that disagrees with itself."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from cala_core.audit.findings import (
    DeepPages,
    Orphan,
    Overloaded,
    PageSet,
    TrailConflict,
    Visits,
    most_visited_first,
    visits_to,
)
from cala_core.model.link_graph import LinkGraph
from cala_core.model.page import Block, Page
from cala_core.model.tree import Claim, Hierarchy, Node
from cala_core.urls import edition, page_key

DEEP = 5  # clicks from the home page
MOST_CHILDREN = 50
_MENUS = frozenset({"client menu", "server menu"})  # the witnesses that show plainly what is nested under what


def orphans(tree: Hierarchy, pages: Iterable[Page], inbound: Iterable[str], visits: Visits | None) -> Iterator[Orphan]:
    """A link from the page itself, or from a later page of its own list, leads nobody to it.

    The links are read from the pages: the link graph lacks those to a page that was added by itself.
    """

    def first_pages(urls: Iterable[str]) -> set[str]:
        return {node.continues or node.key for node in map(tree.find, urls) if node}

    showing: dict[Block, set[str]] = defaultdict(set)
    for page in pages:
        for block in page.blocks:
            if len(showing[block]) < 2:  # of two, one is another page
                showing[block] |= first_pages([page.url])
    linked = first_pages(inbound)
    for block, sources in showing.items():
        targets = first_pages(link.url for link in block.links if link.url)
        linked |= targets if len(sources) > 1 else targets - sources
    for node in _offered(tree):
        if node.key not in linked and node.key != tree.home:
            yield Orphan(url=node.key, title=node.title, visits=visits_to([node.key], visits))


def duplicate_titles(tree: Hierarchy, pages: Iterable[Page], visits: Visits | None) -> Iterator[PageSet]:
    """By the `title` element, within one language and version. Naming a canonical page is the cure, so those pass."""
    offered = {node.key for node in _offered(tree)}
    alike: dict[tuple[str, str, tuple[str, ...]], list[Page]] = defaultdict(list)
    for page in pages:
        if page.title and page.url in offered and page_key(page.canonical or page.url) == page_key(page.url):
            alike[page.title.casefold(), page.language, edition(page.url)].append(page)
    for namesakes in alike.values():
        if len(namesakes) > 1:
            urls = most_visited_first((page.url for page in namesakes), visits)
            yield PageSet(url=urls[0], title=namesakes[0].title, urls=urls, visits=visits_to(urls, visits))


def deep_pages(tree: Hierarchy, graph: LinkGraph, visits: Visits | None) -> Iterator[DeepPages]:
    """Siblings are one finding, since one list or menu makes them all deep. Old news is meant to sink."""
    clicks = _clicks_from(tree.home, graph)
    below: dict[str, list[str]] = defaultdict(list)
    for node in _offered(tree):
        if clicks.get(node.key, 0) >= DEEP and not node.date:
            below[(tree.parent_page(node) or node).key].append(node.key)
    for parent, urls in below.items():
        yield DeepPages(
            url=parent,
            title=tree.nodes[parent].title,
            urls=most_visited_first(urls, visits),
            fewest_clicks=min(clicks[url] for url in urls),
            most_clicks=max(clicks[url] for url in urls),
            visits=visits_to(urls, visits),
        )


def overloaded_pages(tree: Hierarchy, graph: LinkGraph, visits: Visits | None) -> Iterator[Overloaded]:
    """By the children that a page links to at once. Lists of posts, products and documents are meant to be long."""
    numbers = {url: number for number, url in enumerate(graph.urls)}
    for node in (node for node in _offered(tree) if len(node.children) > MOST_CHILDREN):
        linked = {graph.urls[target] for target in graph.targets(numbers[node.key])}
        children = [child for child in tree.children(node) if child.key in linked and child.indexed]
        records = sum(bool(child.date or child.file_type or "price" in child.fields) for child in children)
        if len(children) > max(MOST_CHILDREN, 2 * records):
            yield Overloaded(
                url=node.key, title=node.title, children=len(children), visits=visits_to([node.key], visits)
            )


def trail_conflicts(tree: Hierarchy, visits: Visits | None) -> Iterator[TrailConflict]:
    """The menu has Sport > Pools, and the page's trail reads Home > Health > Pools.

    It is no conflict if the trail or the menu only skips a level, or if the menu lists the page in both places.
    """
    pages: dict[tuple[str, str], list[str]] = defaultdict(list)
    for node in _offered(tree):
        trail = [url for url in node.breadcrumb or () if url in tree.nodes]  # a page may have gone since it was mined
        in_menu = _menu_parents(tree, node)
        if trail and in_menu and not any(_is_in_line(tree, trail, parent) for parent in in_menu):
            pages[trail[-1], in_menu[0]].append(node.key)
    for (in_trail, parent), urls in pages.items():
        yield TrailConflict(
            url=in_trail,
            title=tree.nodes[in_trail].title,
            menu_parent=parent,
            menu_title=tree.nodes[parent].title,
            urls=most_visited_first(urls, visits),
            visits=visits_to(urls, visits),
        )


def _menu_parents(tree: Hierarchy, node: Node) -> list[str]:
    parent = tree.parent_page(node)
    claims = [Claim(parent.key, node.confidence, node.witnesses), *node.rivals] if parent else node.rivals
    return [claim.parent for claim in claims if _MENUS.intersection(claim.witnesses) and claim.parent in tree.nodes]


def _is_in_line(tree: Hierarchy, trail: list[str], parent: str) -> bool:
    """Pages are compared by title, since a section may be served at two URLs."""
    in_menu, in_trail = tree.nodes[parent], tree.nodes[trail[-1]]
    along_trail = {node.title for node in (*(tree.nodes[url] for url in trail), *tree.ancestors(in_trail))}
    along_menu = {node.title for node in tree.ancestors(in_menu)}
    is_top = in_menu.key == in_menu.subsite or in_trail.key == in_trail.subsite
    return is_top or in_menu.title in along_trail or in_trail.title in along_menu


def _offered(tree: Hierarchy) -> Iterator[Node]:
    """The pages that visitors are meant to find, in tree order."""
    return (node for _, node in tree.walk() if node.url and node.indexed and not node.continues)


def _clicks_from(home: str, graph: LinkGraph) -> dict[str, int]:
    """The fewest clicks to each page that can be reached."""
    start = graph.urls.index(home)
    clicks, queue, followed = {start: 0}, deque([start]), set[int]()
    while queue:
        page = queue.popleft()
        for group in set(graph.shown[page]) - followed:
            followed.add(group)
            reached = [target for target in graph.groups[group] if target not in clicks]
            clicks |= dict.fromkeys(reached, clicks[page] + 1)
            queue += reached
    return {graph.urls[page]: count for page, count in clicks.items()}
