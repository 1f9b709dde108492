"""The nodes that a form names, and whether one can go under another."""

from flask import request

from cala_core.model.tree import Hierarchy, Node
from webui.views.desk.forms import Refused
from webui.web.service import current

_GONE = "That page is no longer in the index."
HOME_STAYS = "The home page stays at the top of its site."


def named_tree() -> tuple[str, Hierarchy]:
    if (site := request.values.get("site", "")) not in current().searcher.sites():
        raise Refused("The index has no such site.")
    return site, current().searcher.hierarchy(site)


def named_node(tree: Hierarchy, field: str = "page") -> Node:
    if node := tree.nodes.get(request.values.get(field, "")):
        return tree.nodes[node.continues or node.key]
    raise Refused(_GONE)


def node_of_any_site(field: str) -> tuple[str, Node]:
    if found := find_in_any_site(request.form.get(field, "")):
        return found
    raise Refused(_GONE)


def find_in_any_site(key: str) -> tuple[str, Node] | None:
    """With its site. Sites can hang in each other, so that need not be the one on show."""
    searcher = current().searcher
    for site in sorted(searcher.sites() if key else (), key=lambda site: site != request.values.get("site")):
        if node := searcher.node(site, [key]):
            return site, searcher.hierarchy(site).nodes[node.continues or node.key]
    return None


def why_not_movable(site: str, node: Node, its_site: str, parent: Node) -> str:
    """Why `node` cannot go under `parent`; empty if it can."""
    sites, joined = current().searcher.sites(), current().searcher.estate(its_site)
    if site == its_site and node.key == sites[site].home:
        return HOME_STAYS
    if not joined.can_adopt(parent.key, node):
        return "A page cannot go under itself, or under a page that is below it."
    if site != its_site and sites[its_site].private and not sites[site].private:
        return "A public page cannot go under a page of a private site."
    if site != its_site and not (parent.url and node.url):
        return "Only pages can be joined across sites, and not menu headings."
    return ""
