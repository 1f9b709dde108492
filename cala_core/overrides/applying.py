"""Lays the owner's overrides over a mined tree. Each node that they change keeps what was mined, in `overruled`."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict, replace

from cala_core.model.document import Document
from cala_core.model.tree import NOTHING_OVERRULED, Elsewhere, Hierarchy, Node
from cala_core.overrides import Overrides, Pins
from cala_core.overrides.crossing import crossing_pins
from cala_core.overrides.names import find_pinned, find_place, find_subject
from cala_core.overrides.parents import parents_with


def as_mined(tree: Hierarchy) -> Hierarchy:
    """A copy without any override."""
    nodes = dict(tree.nodes)
    for node in tree.nodes.values():
        if node.overruled != NOTHING_OVERRULED:
            mined = {name: value for name, value in asdict(node.overruled).items() if value is not UNSET}
            nodes[node.key] = replace(node, **mined, overruled=NOTHING_OVERRULED)
    return Hierarchy(tree.home, nodes)


def overrule(
    tree: Hierarchy, overrides: Overrides, imported: Pins, parents_elsewhere: Container[str] = ()
) -> Hierarchy:
    """`tree` with these overrides in place of any earlier ones. Nodes that neither touch are the same objects."""
    draft = _Draft(as_mined(tree))
    draft.move(overrides, imported, parents_elsewhere)
    draft.reorder(overrides.order)
    draft.rename(overrides)
    draft.hide(overrides)
    return draft.tree


def as_shown(document: Document, node: Node) -> Document | None:
    """None if the page is hidden. A renamed one is still found by its own title."""
    if node.overruled.title is not UNSET:
        document = replace(document, title=node.title, unquoted=f"{document.unquoted}\n{document.title}")
    return document if node.indexed else None


class ShownDocuments:
    def __init__(self, by_host: Sequence[Iterable[Document]], tree: Hierarchy) -> None:
        self._by_host, self._tree = by_host, tree

    def __iter__(self) -> Iterator[Document]:
        documents = chain.from_iterable(self._by_host)
        return filter(None, (as_shown(document, self._tree.nodes[document.url]) for document in documents))


class _Draft:
    def __init__(self, mined: Hierarchy) -> None:
        self._mined = mined  # names mean what they do here
        self._nodes = dict(mined.nodes)
        self.tree = Hierarchy(mined.home, self._nodes)

    def move(self, overrides: Overrides, imported: Pins, parents_elsewhere: Container[str]) -> None:
        pinned, in_order = self._pinned(overrides, imported)
        pinned |= self._move_out(overrides, imported, parents_elsewhere)
        parents = parents_with(self._mined, pinned)
        moved = [key for key, parent in parents.items() if parent != self._nodes[key].parent]
        arrivals: dict[str | None, list[str]] = defaultdict(list)
        for key in moved:
            arrivals[parents[key]].append(key)
            self._set(key, parent=parents[key])
        for key, parent in pinned.items():
            if key in parents and parents[key] == parent:
                self._confirm(key)
        families = {*(self._mined.nodes[key].parent for key in moved), *parents.values()}
        for parent in filter(None, families):
            staying = (child for child in self._nodes[parent].children if self._nodes[child].parent == parent)
            children = [*staying, *arrivals[parent]]
            ordered = iter(sorted((child for child in children if child in in_order), key=in_order.__getitem__))
            self._set(parent, children=tuple(next(ordered) if child in in_order else child for child in children))
        self._mark_subsites(moved)

    def reorder(self, runs: list[list[str]]) -> None:
        for before_name, name in (pair for run in runs for pair in pairwise(run)):
            before, node = self._place(before_name), self._subject(name)
            if before and node and before is not node and (parent := self._nodes[node.key].parent):
                children = [child for child in self._nodes[parent].children if child != node.key]
                if before.key in (parent, *children):
                    children.insert(0 if before.key == parent else children.index(before.key) + 1, node.key)
                    self._set(parent, children=tuple(children), keeps_order=True)

    def rename(self, overrides: Overrides) -> None:
        titles = {node.key: title for name, title in overrides.titles.items() if (node := self._subject(name))}
        for key, title in titles.items():
            if title.strip():
                self._set(key, title=title, label="")
        kinds = overrides.kinds
        for node in self._mined.nodes.values() if kinds else ():
            if (kind := kinds.get(node.url_class or "", kinds.get(node.kind or ""))) is not None:
                self._set(node.key, kind=kind or None)

    def hide(self, overrides: Overrides) -> None:
        named = ((self._subject(name), extent) for name, extent in overrides.hidden.items())
        entries = [(node.continues or node.key, extent) for node, extent in named if node]
        hidden, exempt, settled = set[str](), set[str](), set[str]()
        for key, extent in reversed(entries):  # an exemption counts only against earlier entries
            if not extent and key not in settled:
                exempt.add(key)
            stack = [key] if extent and key not in settled else []
            while stack:
                hidden.add(below := stack.pop())
                stack += (child for child in self._nodes[below].children if extent == "branch" and child not in exempt)
            settled.add(key)
        for node in self._mined.nodes.values() if hidden else ():
            if (node.continues or node.key) in hidden:
                self._set(node.key, indexed=False)

    def _pinned(self, overrides: Overrides, imported: Pins) -> tuple[dict[str, str | None], dict[str, int]]:
        """The parents that are asked for, by key, and the rank of each page whose pin also gives an order."""
        pinned: dict[str, str | None] = {}
        in_order: dict[str, int] = {}
        for rank, (name, parent_name) in enumerate(overrides.pins(imported).items()):
            node, parent = find_pinned(self._mined, overrides, name), self._place(parent_name) if parent_name else None
            # The later pages of a list have no place of their own, and an export gives them no parent.
            if node and not node.continues and node.key != self.tree.home and (parent or not parent_name):
                is_imported = name not in overrides.parents and name not in overrides.moves
                if is_imported and parent and node.parent and parent is self._mined.parent_page(node):
                    parent = self._mined.nodes[node.parent]  # a CMS does not know of the headings between
                pinned.pop(node.key, None)
                pinned[node.key] = parent.key if parent else None
                if name not in overrides.moves:
                    in_order[node.key] = rank
        return pinned, in_order

    def _move_out(self, overrides: Overrides, imported: Pins, parents_elsewhere: Container[str]) -> dict[str, None]:
        """Note the parents in other sites. Returns the pages that then have none in this one."""
        home = self._mined.nodes[self.tree.home]
        if home.elsewhere and any(not up and self._place(name) is home for name, up in overrides.pins({}).items()):
            self._set(home.key, elsewhere=None)
        leaving: dict[str, None] = {}
        for node, url in crossing_pins(self._mined, overrides, imported, parents_elsewhere):
            self._set(node.key, elsewhere=Elsewhere(url, "pin", 1.0, node.elsewhere.label if node.elsewhere else ""))
            leaving[node.key] = None
        leaving.pop(home.key, None)
        return leaving

    def _confirm(self, key: str) -> None:
        parent = self._nodes[key].parent
        self._set(key, confidence=float(bool(parent)), witnesses=("pin",), reading="")
        while parent and not (heading := self._nodes[parent]).url:  # or the trail would be cut there
            self._set(parent, confidence=1.0)
            parent = heading.parent

    def _mark_subsites(self, moved: list[str]) -> None:
        stack, changed = list(moved), set()
        while stack:
            node = self._nodes[stack.pop()]
            subsite = self._nodes[node.parent].subsite if node.parent else self.tree.home
            if node.subsite not in (node.key, subsite, ""):
                self._set(node.key, subsite=subsite)
                stack += node.children
                changed.add(node.key)
        for node in self._mined.nodes.values() if changed else ():
            if node.continues in changed:
                self._set(node.key, subsite=self._nodes[node.continues].subsite)

    def _place(self, name: str) -> Node | None:
        return find_place(self._mined, name)

    def _subject(self, name: str) -> Node | None:
        return find_subject(self._mined, name)

    def _set(self, key: str, **values: Any) -> None:
        node, mined = self._nodes[key], self._mined.nodes[key]
        if changed := {name: value for name, value in values.items() if getattr(node, name) != value}:
            overruled = replace(node.overruled, **{name: getattr(mined, name) for name in changed})
            self._nodes[key] = replace(node, **changed, overruled=overruled)
