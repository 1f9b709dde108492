"""Menus, trails and pagers as selections from a hierarchy: Keller's Graph Access Pattern Diagrams (GAPD).

A selection starts at the active page or at the root, takes steps along the tree, and joins others with `+`.
With `here = active(tree, page)`:

    here.path                        a breadcrumb trail
    here.root.children.popup()       a main menu with drop-downs
    here.path.children               a menu that opens along the active path
    here.level(1).children           the local menu of the active section
    here.before(4) + here.after(4)   a pager

Iterating gives the selected entries in the site's order; `menu()` gives them nested. Only the nodes that a step
touches are read, so the hierarchy may be a lazy view of a store.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice

from msgspec import Struct

from cala_core.model.tree import Hierarchy, Node


class Entry(Struct):
    """A selected node as a template needs it. A heading without a page has no `url`."""

    node: Node
    url: str | None
    label: str
    number: int  # its place among its siblings, from 1
    is_active: bool
    is_on_path: bool  # the active page or one of its ancestors
    is_popup: bool  # to be hidden until its parent is pointed at
    children: list["Entry"]  # filled by `Selection.menu`


class Selection(Struct, frozen=True):
    """Some nodes of `tree`, as seen from `page`. Each step applies to every one of them."""

    tree: Hierarchy
    page: Node | None
    keys: frozenset[str]
    popup_keys: frozenset[str] = frozenset()

    @property
    def root(self) -> "Selection":
        """The home page of the active page's sub-site, language or version."""
        return self._of([self.page.subsite if self.page and self.page.subsite else self.tree.home])

    @property
    def parent(self) -> "Selection":
        return self._of(node.parent for node in self._nodes() if node.parent)

    @property
    def ancestors(self) -> "Selection":
        return self._step(self.tree.ancestors)

    @property
    def path(self) -> "Selection":
        """The ancestors and the nodes themselves."""
        return self.ancestors + self

    @property
    def children(self) -> "Selection":
        return self._of(key for node in self._nodes() for key in node.children)

    @property
    def siblings(self) -> "Selection":
        """The parent's children, the nodes themselves among them."""
        return self.parent.children + self

    @property
    def previous(self) -> "Selection":
        """The page before, reading the tree like a book."""
        return self._step(lambda node: _first_page(_backwards(self.tree, node)))

    @property
    def next(self) -> "Selection":
        """The page after, reading the tree like a book."""
        return self._step(lambda node: _first_page(_forwards(self.tree, node)))

    def level(self, depth: int) -> "Selection":
        """The node of the path that stands `depth` steps below the top: 1 is the section."""
        return self._step(lambda node: [*self.tree.ancestors(node), node][depth : depth + 1])

    def descendants(self, levels: int | None = None) -> "Selection":
        """The children and theirs, `levels` deep or to the leaves."""
        if levels == 0 or not self:
            return self._of([])
        children = self.children
        return children + children.descendants(levels and levels - 1)

    def before(self, count: int | None = None) -> "Selection":
        """The nearest `count` earlier siblings, or all."""
        return self._step(lambda node: islice(_earlier(self.tree, node), count))

    def after(self, count: int | None = None) -> "Selection":
        """The nearest `count` later siblings, or all."""
        return self._step(lambda node: islice(_later(self.tree, node), count))

    def popup(self, levels: int | None = 1) -> "Selection":
        """Add the descendants that are not selected yet, as pop-up entries."""
        added = self.descendants(levels).keys - self.keys
        return Selection(self.tree, self.page, self.keys | added, self.popup_keys | added)

    def menu(self) -> list[Entry]:
        """The entries, each nested under its nearest selected ancestor."""
        top: list[Entry] = []
        placed: dict[str, Entry] = {}
        for entry in self:
            above = [placed[node.key] for node in self.tree.ancestors(entry.node) if node.key in placed]
            (above[-1].children if above else top).append(entry)
            placed[entry.node.key] = entry
        return top

    def __add__(self, other: "Selection") -> "Selection":
        shown = (self.keys - self.popup_keys) | (other.keys - other.popup_keys)
        keys = self.keys | other.keys
        return Selection(self.tree, self.page, keys, keys - shown)

    def __sub__(self, other: "Selection") -> "Selection":
        return Selection(self.tree, self.page, self.keys - other.keys, self.popup_keys - other.keys)

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[Entry]:
        tree = self.tree
        path = [node.key for node in (*tree.ancestors(self.page), self.page)] if self.page else []

        @cache
        def numbers(parent: str) -> dict[str, int]:
            return {key: number for number, key in enumerate(tree.nodes[parent].children, 1)}

        def number(node: Node) -> int:
            return numbers(node.parent)[node.key] if node.parent else 1

        def position(node: Node) -> tuple[bool, str, list[int]]:
            top, *below = *tree.ancestors(node), node
            return top.key != tree.home, top.key, [number(step) for step in below]

        for node in sorted(self._nodes(), key=position):
            is_active, is_popup = [node.key] == path[-1:], node.key in self.popup_keys
            yield Entry(node, node.url, node.name, number(node), is_active, node.key in path, is_popup, [])

    def _nodes(self) -> Iterator[Node]:
        return (self.tree.nodes[key] for key in self.keys)

    def _of(self, keys: Iterable[str]) -> "Selection":
        return Selection(self.tree, self.page, frozenset(keys))

    def _step(self, reach: Callable[[Node], Iterable[Node]]) -> "Selection":
        return self._of(found.key for node in self._nodes() for found in reach(node))


def active(tree: Hierarchy, page: Node) -> Selection:
    """Start at the page being shown. A later page of a list stands for the first."""
    page = tree.nodes[page.continues] if page.continues else page
    return Selection(tree, page, frozenset([page.key]))


def root(tree: Hierarchy) -> Selection:
    """Start at the home page, for a page that is not in the tree, such as a page of search results."""
    return Selection(tree, None, frozenset([tree.home]))


# For `jinja2.Environment.globals`.
MENU_FUNCTIONS: dict[str, Callable[..., Selection]] = {"active": active, "root": root}


def _earlier(tree: Hierarchy, node: Node) -> Iterator[Node]:
    """Nearest first."""
    keys = tree.nodes[node.parent].children if node.parent else (node.key,)
    return (tree.nodes[key] for key in reversed(keys[: keys.index(node.key)]))


def _later(tree: Hierarchy, node: Node) -> Iterator[Node]:
    keys = tree.nodes[node.parent].children if node.parent else (node.key,)
    return (tree.nodes[key] for key in keys[keys.index(node.key) + 1 :])


def _forwards(tree: Hierarchy, start: Node) -> Iterator[Node]:
    yield from (node for depth, node in tree.walk(start) if depth)
    for step in [start, *reversed(tree.ancestors(start))]:
        yield from (node for sibling in _later(tree, step) for _, node in tree.walk(sibling))


def _backwards(tree: Hierarchy, node: Node) -> Iterator[Node]:
    while parent := node.parent:
        if sibling := next(_earlier(tree, node), None):
            node = sibling
            while node.children:
                node = tree.nodes[node.children[-1]]
        else:
            node = tree.nodes[parent]
        yield node


def _first_page(nodes: Iterable[Node]) -> Iterator[Node]:
    return islice((node for node in nodes if node.url), 1)
