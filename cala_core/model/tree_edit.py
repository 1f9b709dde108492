"""Changes to a hierarchy that leave it sound, and leave the hierarchy itself alone."""

from collections import ChainMap
from typing import Any, cast

from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy, Node


class TreeEdit(Hierarchy):
    """The tree as it is after the changes, of which `changed` and `removed` tell."""

    def __init__(self, tree: Hierarchy) -> None:
        self.changed: dict[str, Node] = {}
        self.removed: set[str] = set()
        super().__init__(tree.home, ChainMap(self.changed, cast(dict[str, Node], tree.nodes)))

    def update(self, key: str, **fields: Any) -> None:
        """Any fields but `parent` and `children`."""
        if (node := replace(self.nodes[key], **fields)) != self.nodes[key]:
            self.changed[key] = node

    def add(self, node: Node) -> None:
        """Without a place, until it is moved."""
        self.changed[node.key] = replace(node, parent=None, children=())

    def move(self, key: str, parent: str | None, position: int | None = None) -> None:
        """With all below it, to that `position` among the parent's other children, or else to their end."""
        former, above = self.nodes[key].parent, self.nodes[parent] if parent else None
        if above and key in (above.key, *(step.key for step in self.ancestors(above))):
            raise CalaError(f"{key} cannot be put below itself.")
        self._detach(key)
        self.update(key, parent=parent)
        if parent:
            siblings = list(self.nodes[parent].children)
            siblings.insert(len(siblings) if position is None else position, key)
            self.update(parent, children=tuple(siblings))
        if above and (subsite := self.nodes[key].subsite) not in (key, above.subsite):
            for _, node in list(self.walk(self.nodes[key])):
                self.update(node.key, subsite=above.subsite if node.subsite == subsite else node.subsite)
        self._prune(former)

    def remove(self, key: str) -> None:
        """Its children take its place."""
        node = self.nodes[key]
        for child in node.children:
            self.update(child, parent=node.parent)
        self._detach(key, *node.children)
        self.changed.pop(key, None)
        self.removed.add(key)
        self._prune(node.parent)

    def result(self) -> Hierarchy:
        return Hierarchy.of(self.home, (node for key, node in self.nodes.items() if key not in self.removed))

    def _detach(self, key: str, *successors: str) -> None:
        if parent := self.nodes[key].parent:
            siblings = self.nodes[parent].children
            at = siblings.index(key)
            self.update(parent, children=(*siblings[:at], *successors, *siblings[at + 1 :]))

    def _prune(self, key: str | None) -> None:
        """A menu heading goes with its last entry."""
        if key and not (self.nodes[key].url or self.nodes[key].children):
            self.remove(key)
