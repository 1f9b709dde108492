"""A site's pages as an ordered forest."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec import UNSET, Struct, UnsetType

from cala_core.model.fields import PageFields
from cala_core.urls import host_key, origin, page_key


class Claim(Struct, frozen=True, array_like=True, gc=False):
    """A parent that was proposed for a page, and who proposed it."""

    parent: str
    confidence: float
    witnesses: tuple[str, ...]
    reading: str = ""  # the weightiest behind it


class Elsewhere(NamedTuple):
    """A parent in another site, which counts wherever that site is indexed too."""

    url: str
    witness: str
    confidence: float
    label: str = ""  # what that trail calls the child


class Overruled(Struct, frozen=True, omit_defaults=True, gc=False):
    """What was mined for those fields of a node that the owner has changed."""

    title: str | UnsetType = UNSET
    label: str | UnsetType = UNSET
    parent: str | UnsetType | None = UNSET
    children: tuple[str, ...] | UnsetType = UNSET
    keeps_order: bool | UnsetType = UNSET
    confidence: float | UnsetType = UNSET
    witnesses: tuple[str, ...] | UnsetType = UNSET
    reading: str | UnsetType = UNSET
    indexed: bool | UnsetType = UNSET
    subsite: str | UnsetType = UNSET
    kind: str | UnsetType | None = UNSET
    elsewhere: Elsewhere | UnsetType | None = UNSET


NOTHING_OVERRULED = Overruled()


class Node(PageFields, omit_defaults=True):
    """A page, or a menu heading that has no page (`url` is None): shown in trails, never linked."""

    key: str  # the URL of a page; a heading's is made up
    title: str  # without the site's name
    url: str | None = None
    label: str = ""  # what the site's navigation calls it, where that differs from the title
    parent: str | None = None
    children: tuple[str, ...] = ()
    keeps_order: bool = False  # the owner has sorted its children, so their dates don't
    confidence: float = 0.0
    witnesses: tuple[str, ...] = ()
    reading: str = ""  # how the part of the template that gave it its parent was read
    rivals: tuple[Claim, ...] = ()  # the best of the parents that lost
    continues: str | None = None  # on page 2 and later of a list: its first page, whose place it shares
    main_menu: bool = False
    breadcrumb: tuple[str, ...] | None = None
    aliases: tuple[str, ...] = ()
    indexed: bool = True
    elsewhere: Elsewhere | None = None  # only on a node without a parent
    weight: float = 1.0  # the owner's factor on its scores
    overruled: Overruled = NOTHING_OVERRULED

    def __repr__(self) -> str:
        return f"<Node {self.name} {self.url or '(a heading)'}>"

    @property
    def is_doubtful(self) -> bool:
        """Whether its parent is likelier to be wrong than right."""
        return bool(self.parent) and 0 < self.confidence < 0.5

    @property
    def is_pinned(self) -> bool:
        """Whether the owner has chosen its parent, or that it has none."""
        return "pin" in self.witnesses

    @property
    def mined_kind(self) -> str | None:
        return self.kind if self.overruled.kind is UNSET else self.overruled.kind

    @property
    def name(self) -> str:
        """The shortest wording for a trail or a child link."""
        return self.label or self.title


class Hierarchy:
    """Walks nodes by key. The mapping may be a lazy view of a store: only `walk` and `find` read all of it."""

    def __init__(self, home: str, nodes: Mapping[str, Node]) -> None:
        self.home = home
        self.nodes = nodes
        self._keys: dict[str, str] | None = None

    def __repr__(self) -> str:
        return f"<Hierarchy of {self.home}: {sum(bool(node.url) for node in self.nodes.values()):,} pages>"

    @classmethod
    def of(cls, home: str, nodes: Iterable[Node]) -> "Hierarchy":
        return cls(home, {node.key: node for node in nodes})

    def find(self, url: str) -> Node | None:
        """Return the page that `url` names, under any of its spellings and aliases."""
        if url in self.nodes:
            return self.nodes[url]
        if self._keys is None:
            pages = [node for node in self.nodes.values() if node.url]
            self._keys = {page_key(alias): node.key for node in pages for alias in node.aliases}
            self._keys |= {page_key(node.key): node.key for node in pages}
        key = self._keys.get(page_key(url))
        return self.nodes[key] if key else None

    def ancestors(self, node: Node) -> list[Node]:
        """Root first, headings included."""
        if node.continues:
            node = self.nodes[node.continues]
        trail = []
        while node.parent:
            node = self.nodes[node.parent]
            trail.append(node)
        return trail[::-1]

    def children(self, node: Node) -> list[Node]:
        """In the site's order, headings included."""
        return [self.nodes[key] for key in node.children]

    def parent_page(self, node: Node) -> Node | None:
        """The nearest ancestor that is a page."""
        while node.parent:
            node = self.nodes[node.parent]
            if node.url:
                return node
        return None

    def child_pages(self, node: Node) -> list[Node]:
        """The pages whose `parent_page` is `node`, in the site's order."""
        return [page for child in self.children(node) for page in ([child] if child.url else self.child_pages(child))]

    def can_adopt(self, parent: str, node: Node) -> bool:
        """Whether the node with the key `parent` is neither `node` nor below it."""
        above = self.nodes.get(parent)
        return above is not None and all(step.key != node.key for step in (above, *self.ancestors(above)))

    def other_parents(self, node: Node) -> list[Claim]:
        """Those of its rivals that it could be moved to."""
        return [rival for rival in node.rivals if rival.parent != node.parent and self.can_adopt(rival.parent, node)]

    def is_placed(self, node: Node) -> bool:
        return bool(node.parent or node.continues) or node.key in (self.home, node.subsite)

    def origins(self) -> list[str]:
        """Of its pages, one for each host. The home page's comes first."""
        return list({host_key(key): origin(key) for key in (self.home, *self.nodes, self.home)}.values())

    def roots(self) -> list[Node]:
        """The home page, then every other node without a parent."""
        others = (node for node in self.nodes.values() if not node.parent and node.key != self.home)
        return [self.nodes[self.home], *others]

    def walk(self, *starts: Node) -> Iterator[tuple[int, Node]]:
        """Yield depth and node in tree order, from `starts` or else from every root."""
        stack = [(0, node) for node in reversed(starts or self.roots())]
        while stack:
            depth, node = stack.pop()
            yield depth, node
            stack.extend((depth + 1, child) for child in reversed(self.children(node)))
