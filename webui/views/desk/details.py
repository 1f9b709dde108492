"""What the explorer shows the owner beside the tree."""

from flask import request

from cala_core.mining.witnesses import WITNESSES
from cala_core.model.place import linked_children
from cala_core.overrides.doubts import WORTH_A_LOOK, placed_by
from indexer.workspace import Workspace
from webui.views.desk.nodes import find_in_any_site, why_not_movable
from webui.web.service import current


def corrections_for(site: str, key: str) -> dict[str, object]:
    """What the explorer needs to show the owner why a node stands where it does, and the forms to change that."""
    tree = current().searcher.hierarchy(site)
    page, moving = tree.nodes.get(key), find_in_any_site(request.args.get("moving", ""))
    values: dict[str, object] = {
        "site_tree": tree,
        "page": page,
        "moving": moving and moving[1],
        "sentences": WITNESSES,
        "worth_a_look": WORTH_A_LOOK,
    }
    if not page:
        return values
    settings = current().searcher.settings
    children = [child.key for child in linked_children(tree, page)[: settings.links_shown]]
    return values | {
        "placed_alike": len(placed_by(tree, page.reading)) if page.reading else 0,
        "obstacle": moving and why_not_movable(*moving, site, page),
        "has_workspace": Workspace(current().data).holds(site),
        "first_links": settings.child_links.get(key, children),
        "is_hiding": not page.url and any(node.overruled.indexed for node in tree.child_pages(page)),
    }
