"""Finds the page that a command's argument names."""

from typing import NamedTuple

from rapidfuzz import fuzz, process

from cala_cli.terminal import plain
from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy, Node
from cala_core.overrides.names import find_node
from cala_core.urls import resolve
from indexer.workspace import SiteRecord, Workspace


class NamedPage(NamedTuple):
    site: SiteRecord
    tree: Hierarchy
    node: Node


def find_page(workspace: Workspace, name: str, *, joined: bool = True) -> NamedPage:
    """`name` is a URL in any of its spellings, a site's key, or a path as the home page would link to it.

    If `joined`, the tree goes on into the sites that the page's own is joined with.
    """
    holder = workspace.site_of(name)
    trees = [(site, workspace.hierarchy(site.key)) for site in ([holder] if holder else workspace.sites())]
    found = [
        NamedPage(site, tree, node)
        for site, tree in trees
        if (node := _node_named(tree, tree.home if name == site.key else name))
    ]
    if len(found) > 1:
        raise CalaError(f"Several sites have {name}; name one of {', '.join(match.node.key for match in found)}.")
    if found and joined and len(workspace.sites()) > 1:
        site, _, node = found[0]
        tree = workspace.estates(private_children=True)[site.key]
        return NamedPage(site, tree, tree.nodes[node.key])
    if found:
        return found[0]
    urls = [node.url for _, tree in trees for node in tree.nodes.values() if node.url]
    nearest = process.extractOne(resolve(trees[0][1].home, name) or name, urls, scorer=fuzz.ratio, score_cutoff=90)
    hint = f" Did you mean {nearest[0]}?" if nearest else " `cala tree` lists the pages."
    raise CalaError(plain(f"No page in {workspace.folder} has the address {name}.{hint}"))


def _node_named(tree: Hierarchy, name: str) -> Node | None:
    """A fragment names a heading below the page, as in a pin, or else only a part of the page."""
    return find_node(tree, name) or tree.find(name) or tree.find(resolve(tree.home, name) or name)
