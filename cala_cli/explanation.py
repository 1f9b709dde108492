"""A page's place and the evidence for it, in words and as data."""

import json
from collections.abc import Iterator
from typing import Any

from cala_core.mining.witnesses import WITNESSES
from cala_core.model.tree import Claim, Hierarchy, Node
from cala_core.overrides.names import name_in_overrides

_NEGLIGIBLE = 0.005  # would print as 0%
_HOW_TO_CORRECT = (
    "If a part of the template is misread, give its CSS selector in cala.toml: "
    "as `trail`, `main_menu` or `not_navigation` under [content]."
)


def paragraphs(tree: Hierarchy, node: Node) -> Iterator[list[str]]:
    yield [node.title, node.key]
    if ancestors := tree.ancestors(node):
        yield [" › ".join(step.name for step in [*ancestors, node])]
    if node.parent:
        yield [*_claim(tree, "Its parent is", _accepted(node, node.parent)), *_about_the_edge(tree, node)]
    else:
        yield [_why_no_parent(tree, node)]
    rivals = [rival for rival in tree.other_parents(node) if rival.confidence > _NEGLIGIBLE or not node.parent]
    for rival in rivals:
        yield _claim(tree, "Passed over:", rival)
    yield list(_other_facts(tree, node))
    if node.key != tree.home and not node.continues and not node.is_pinned:
        yield [_HOW_TO_CORRECT]
        yield _how_to_pin(tree, node, rivals)


def facts(tree: Hierarchy, node: Node) -> dict[str, Any]:
    def page(key: str) -> dict[str, Any]:
        known = tree.nodes.get(key)
        return {"url": known.url, "title": known.title} if known else {"url": key, "title": ""}

    def claim(made: Claim) -> dict[str, Any]:
        return {**page(made.parent), "confidence": made.confidence, "witnesses": made.witnesses}

    return {
        **page(node.key),
        "placed": tree.is_placed(node),
        "ancestors": [page(step.key) for step in tree.ancestors(node)],
        "parent": claim(_accepted(node, node.parent)) if node.parent else None,
        "reading": node.reading or None,
        "rivals": [claim(rival) for rival in tree.other_parents(node)],
        "continues": node.continues,
        "subsite": node.subsite,
        "main_menu": node.main_menu,
        "breadcrumb": node.breadcrumb,
        "class": node.url_class,
        "aliases": node.aliases,
        "indexed": node.indexed,
    }


def _accepted(node: Node, parent: str) -> Claim:
    return Claim(parent, node.confidence, node.witnesses)


def _claim(tree: Hierarchy, opening: str, claim: Claim) -> list[str]:
    reasons = [f"  - {WITNESSES.get(witness, witness)}" for witness in claim.witnesses]
    parent, node = _named(tree, claim.parent), tree.nodes.get(claim.parent)
    if node and not node.url and (page := tree.parent_page(node)):  # the witnesses speak of that page
        parent = f'{_named(tree, page.key)}, under the heading "{node.name}"'
    return [f"{opening} {parent}, with confidence {claim.confidence:.0%}.", *reasons]


def _about_the_edge(tree: Hierarchy, node: Node) -> Iterator[str]:
    if node.reading:
        yield f"It goes mainly by {node.reading}."
    if node.is_doubtful and node.parent not in (tree.home, node.subsite):
        yield "That is doubtful, so visitors don't see this step in its trail."


def _named(tree: Hierarchy, key: str) -> str:
    node = tree.nodes.get(key)
    return f'"{node.name}" ({node.url or "a heading without a page"})' if node else key


def _why_no_parent(tree: Hierarchy, node: Node) -> str:
    if node.key == tree.home:
        return "It is the home page, the root of the tree."
    if node.continues:
        return f"It is a later page of the list {_named(tree, node.continues)}, and shares its place."
    if node.is_pinned:
        return "The site's owner gave it no parent."
    if tree.is_placed(node):
        return "It is the root of a sub-site, for which the rest of the site shows no place."
    if tree.other_parents(node):
        return "It has no place: no proposed parent was convincing, and a wrong parent is worse than none."
    return "It has no place: no menu, trail or list of the site proposes a parent."


def _other_facts(tree: Hierarchy, node: Node) -> Iterator[str]:
    if node.breadcrumb:
        names = (tree.nodes[key].name if key in tree.nodes else key for key in node.breadcrumb)
        yield f"Its own trail:  {' › '.join(names)}"
    if node.subsite not in ("", tree.home):
        yield f"Sub-site:       {_named(tree, node.subsite)}"
    if node.children:
        yield f"Child pages:    {len(tree.child_pages(node))}"
    if node.url_class:
        yield f"URL class:      {node.url_class}"
    for alias in node.aliases:
        yield f"Also known as:  {alias}"
    if not node.indexed:
        yield "It is kept out of search results."


def _how_to_pin(tree: Hierarchy, node: Node, rivals: list[Claim]) -> list[str]:
    likely = [*(rival.parent for rival in rivals), node.parent, tree.home]
    parent = next(tree.nodes[key] for key in likely if key and key in tree.nodes)
    pin = " = ".join(json.dumps(name_in_overrides(tree, one), ensure_ascii=False) for one in (node, parent))
    return ["To choose this parent alone, pin it there. Then run `cala publish`.", "  [hierarchy.parents]", f"  {pin}"]
