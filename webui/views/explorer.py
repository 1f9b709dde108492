"""The site explorer, and the owner's lists of places to review."""

from math import ceil

from flask import request
from werkzeug.exceptions import NotFound

from cala_core.mining.witnesses import WITNESSES
from cala_core.model.tree import Hierarchy, Node
from cala_core.urls import resolve
from webui.views.listing import Pager
from webui.views.tree_window import WINDOW, outline_of, visitors_tree
from webui.web.access import OwnerPages, VisitorPages, is_owner, visible_sites
from webui.web.parameters import page_number
from webui.web.rendering import render
from webui.web.service import current

pages = VisitorPages("explorer", __name__)
review = OwnerPages("review", __name__)


@pages.get("/explore")
def index() -> str:
    site, tree, node = _place(request.args.get("at", "").strip())
    outline = outline_of(tree)
    twigs = outline.opened(tree, node, (page_number() - 1) * WINDOW)
    values = {"sites": visible_sites(), "site": site, "tree": tree, "outline": outline}
    return render("explorer.html", **values, node=node, twigs=twigs, window=WINDOW, sentences=WITNESSES)


@review.get("/review", endpoint="index")
def places_to_review() -> str:
    site, tree, _ = _place()
    outline = outline_of(tree)
    doubtful = request.args.get("list") == "doubtful"
    nodes = outline.doubtful if doubtful else outline.unplaced
    pager = Pager(page_number(), ceil(len(nodes) / WINDOW))
    shown = nodes[(pager.current - 1) * WINDOW :][:WINDOW]
    values = {"sites": visible_sites(), "site": site, "tree": tree, "outline": outline}
    return render("review.html", **values, doubtful=doubtful, nodes=shown, pager=pager)


def _place(at: str = "") -> tuple[str, Hierarchy, Node]:
    """Find the node `at`, or else the home page, in the site that is asked for, or else in any."""
    for site in visible_sites():
        if request.args.get("site", site) == site:
            tree = current().searcher.hierarchy(site)
            tree = tree if is_owner() else visitors_tree(tree)
            if node := tree.find(at or tree.home) or tree.find(resolve(tree.home, at) or at):
                return site, tree, tree.nodes[node.continues or node.key]
    raise NotFound("The index has no such page.")
