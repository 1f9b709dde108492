"""The places that are worth an editor's look, and what accepting or rejecting each would mean."""

from msgspec import Struct

from cala_core.model.tree import Claim, Hierarchy, Node

WORTH_A_LOOK = 0.75  # a place with less confidence


class Doubt(Struct, frozen=True, gc=False):
    node: Node
    proposed: Claim | None  # its parent, or else the likeliest one
    otherwise: Claim | None  # the next best

    @classmethod
    def of(cls, tree: Hierarchy, node: Node) -> "Doubt":
        own = [Claim(node.parent, node.confidence, node.witnesses, node.reading)] if node.parent else []
        proposed, otherwise, *_ = *own, *tree.other_parents(node), None, None
        return cls(node, proposed, otherwise)

    @property
    def cause(self) -> str:
        return self.proposed.reading if self.proposed else ""

    def parent_if(self, *, accepted: bool) -> str:
        """Empty for none. A page that has no place keeps none when its proposed parent is rejected."""
        claim = self.proposed if accepted else self.otherwise if self.node.parent else None
        return claim.parent if claim else ""


def placed_by(tree: Hierarchy, reading: str) -> list[Node]:
    return [node for node in tree.nodes.values() if node.reading == reading]


def movable(tree: Hierarchy, reading: str, parent: str | None) -> list[Doubt]:
    """The pages that a reading puts below `parent`, and that have somewhere else to go."""
    doubts = (Doubt.of(tree, node) for node in placed_by(tree, reading) if node.parent == parent)
    return [doubt for doubt in doubts if doubt.otherwise]


def unplaced(tree: Hierarchy) -> list[Node]:
    """The tops of the branches without a place, but for those that the owner wants so."""
    return [root for root in tree.roots() if not (tree.is_placed(root) or root.is_pinned) and _is_found(tree, root)]


def doubtful(tree: Hierarchy) -> list[Node]:
    """The least certain first."""
    nodes = (node for node in tree.nodes.values() if node.parent and node.url and node.confidence < WORTH_A_LOOK)
    return sorted((node for node in nodes if _is_found(tree, node)), key=lambda node: node.confidence)


def _is_found(tree: Hierarchy, top: Node) -> bool:
    """Whether visitors can find any page of its branch. If not, nobody sees where it stands."""
    return any(node.indexed for _, node in tree.walk(top))
