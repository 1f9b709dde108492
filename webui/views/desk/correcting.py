"""The forms that correct one page of the tree: move, reorder, rename and hide."""

from flask import abort, request
from werkzeug.wrappers import Response

from cala_core.mining.witnesses import WITNESSES
from cala_core.model.place import linked_children
from cala_core.model.tree import Hierarchy, Node
from cala_core.overrides import Hidden
from cala_core.overrides.doubts import WORTH_A_LOOK, placed_by
from indexer.edits.tree import Hide, Move, Rename, Reorder
from indexer.workspace import Workspace
from webui.views.desk.forms import Form, Proposal, Refused, save, text
from webui.web.access import OwnerPages
from webui.web.service import current

pages = OwnerPages("correct", __name__)

_EXTENTS: dict[str, Hidden] = {"page": "page", "branch": "branch"}


def corrections_for(site: str, key: str) -> dict[str, object]:
    """What the explorer needs to show the owner why a node stands where it does, and the forms to change that."""
    tree = current().searcher.hierarchy(site)
    page, moving = tree.nodes.get(key), tree.nodes.get(request.args.get("moving", ""))
    values: dict[str, object] = {
        "site_tree": tree,
        "page": page,
        "moving": moving,
        "sentences": WITNESSES,
        "worth_a_look": WORTH_A_LOOK,
    }
    if not page:
        return values
    settings = current().searcher.settings
    children = [child.key for child in linked_children(tree, page)[: settings.links_shown]]
    return values | {
        "placed_alike": len(placed_by(tree, page.reading)) if page.reading else 0,
        "has_workspace": Workspace(current().data).holds(site),
        "first_links": settings.child_links.get(key, children),
        "is_hiding": not page.url and any(node.overruled.indexed for node in tree.child_pages(page)),
    }


@pages.post("/correct/<kind>", endpoint="save")
def save_correction(kind: str) -> Response:
    return save(_FORMS.get(kind) or abort(404))


def named_tree() -> tuple[str, Hierarchy]:
    if (site := request.values.get("site", "")) not in current().searcher.sites():
        raise Refused("The index has no such site.")
    return site, current().searcher.hierarchy(site)


def named_node(tree: Hierarchy, field: str = "page") -> Node:
    if node := tree.nodes.get(request.values.get(field, "")):
        return tree.nodes[node.continues or node.key]
    raise Refused("That page is no longer in the index.")


def _move() -> Proposal:
    site, tree = named_tree()
    node, parent = named_node(tree), named_node(tree, "parent") if request.form.get("parent") else None
    if node.key == tree.home:
        raise Refused("The home page stays at the top.")
    if not parent:
        return Proposal(Move(site, {node.key: ""}), f"“{node.name}” has no place in the tree.")
    if not tree.can_adopt(parent.key, node):
        raise Refused(f"“{node.name}” cannot go under itself, or under a page that is below it. Move that out first.")
    verb = "is rightly" if node.parent == parent.key else "was moved"
    return Proposal(Move(site, {node.key: parent.key}), f"“{node.name}” {verb} under “{parent.name}”.")


def _reorder() -> Proposal:
    site, tree = named_tree()
    node, after = named_node(tree), named_node(tree, "after")
    if after is node or not node.parent or node.parent not in (after.key, after.parent):
        raise Refused(f"“{node.name}” and “{after.name}” do not stand side by side. Someone may have moved one.")
    where = "first under" if after.key == node.parent else "after"
    return Proposal(Reorder(site, node.key, after.key), f"“{node.name}” comes {where} “{after.name}”.")


def _rename() -> Proposal:
    site, tree = named_tree()
    node, title = named_node(tree), text("title")
    summary = f"“{node.title}” is called “{title}”." if title else f"“{node.title}” has its own title again."
    return Proposal(Rename(site, node.key, title), summary)


def _hide() -> Proposal:
    site, tree = named_tree()
    node, extent = named_node(tree), _EXTENTS.get(text("extent"))
    if not extent:
        return Proposal(Hide(site, node.key, False), f"“{node.name}” is shown in results again.")
    what = "and all pages below it are" if extent == "branch" else "is"
    return Proposal(Hide(site, node.key, extent), f"“{node.name}” {what} hidden from results.")


_FORMS: dict[str, Form] = {"move": _move, "reorder": _reorder, "rename": _rename, "hide": _hide}
