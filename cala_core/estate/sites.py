"""Sites that are indexed separately, joined where one names a page of another as its parent.

They are joined as they are read, so neither has to be published again when the other changes.
"""

from collections.abc import Container, Hashable, Iterable, Mapping
from itertools import islice
from typing import TypeVar

from msgspec import UNSET
from msgspec.structs import replace

from cala_core.model.tree import Hierarchy, Node
from cala_core.model.tree_edit import TreeEdit
from cala_core.overrides.names import find_place

Place = TypeVar("Place", bound=Hashable)


def may_hang_in(site: str, sites: Iterable[str], private: Container[str]) -> list[str]:
    """The sites that `site` may hang in, the public ones first. No public trail may lead through a private site."""
    others = (other for other in sorted(sites) if other != site and (site in private or other not in private))
    return sorted(others, key=lambda other: other in private)


def without_loops(wishes: Iterable[tuple[Place, Place, Place]]) -> dict[Place, Place]:
    """Each wish is a root, the parent that it names, and that parent's own root. The earlier ones are granted first."""
    parents: dict[Place, Place] = {}
    roots: dict[Place, Place] = {}
    for child, parent, root in wishes:
        while root in roots:
            root = roots[root]
        if root != child:
            parents[child], roots[child] = parent, root
    return parents


def as_joined(root: Node) -> Node:
    """With the name and the evidence that it has below its parent in another site."""
    assert root.elsewhere
    _, witness, confidence, label = root.elsewhere
    is_renamed = root.overruled.title is not UNSET
    return replace(root, label="" if is_renamed else label or root.label, witnesses=(witness,), confidence=confidence)


def join_sites(trees: Mapping[str, Hierarchy], private: Container[str]) -> dict[str, Hierarchy]:
    """The tree that each site is in. Sites that are joined have the same one, and the others their own."""
    wishes = []
    for site in sorted(trees):
        for key, url in sorted((root.key, root.elsewhere.url) for root in trees[site].roots() if root.elsewhere):
            found = (
                (other, page) for other in may_hang_in(site, trees, private) if (page := find_place(trees[other], url))
            )
            for other, parent in islice(found, 1):
                top = (*trees[other].ancestors(parent), parent)[0]
                wishes.append(((site, key), (other, parent.key), (other, top.key)))
    parents, joined = without_loops(wishes), dict(trees)
    estates = {site: frozenset([site]) for site in trees}
    for (site, _), (other, _) in parents.items():
        estates |= dict.fromkeys(both := estates[site] | estates[other], both)
    for sites in {sites for sites in estates.values() if len(sites) > 1}:
        ordered = sorted(sites, key=lambda site: ((site, trees[site].home) in parents, site in private, site))
        moves = {child[1]: parent[1] for child, parent in parents.items() if child[0] in sites}
        joined |= dict.fromkeys(sites, _merged([trees[site] for site in ordered], moves))
    return joined


def _merged(trees: list[Hierarchy], moves: Mapping[str, str]) -> Hierarchy:
    """A private site within a public one may have some of the same pages. Those keep their first place."""
    nodes: dict[str, Node] = {}
    for own in trees:
        edit = TreeEdit(own)
        for key in own.nodes.keys() & nodes.keys():
            arrivals = [child for child in edit.nodes[key].children if child not in nodes]
            nodes[key] = replace(nodes[key], children=(*nodes[key].children, *arrivals))
            if parent := edit.nodes[key].parent:
                edit.update(parent, children=tuple(child for child in edit.nodes[parent].children if child != key))
        nodes |= {key: node for key, node in edit.nodes.items() if key not in nodes}
    tree = TreeEdit(Hierarchy(trees[0].home, nodes))
    for key, parent in moves.items():
        if nodes[key].elsewhere and tree.can_adopt(parent, nodes[key]):
            tree.changed[key] = as_joined(tree.nodes[key])
            tree.move(key, parent)
    return tree.result()
