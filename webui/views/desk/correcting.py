"""The forms that correct one page of the tree: move, reorder, rename and hide."""

from flask import abort, request
from werkzeug.wrappers import Response

from cala_core.overrides import Hidden
from indexer.edits.tree import Hide, Move, Rename, Reorder
from webui.views.desk.forms import Form, Proposal, Refused, save, text
from webui.views.desk.nodes import (
    HOME_STAYS,
    named_node,
    named_tree,
    node_of_any_site,
    why_not_movable,
)
from webui.web.access import OwnerPages
from webui.web.service import current

pages = OwnerPages("correct", __name__)

_EXTENTS: dict[str, Hidden] = {"page": "page", "branch": "branch"}


@pages.post("/correct/<kind>", endpoint="save")
def save_correction(kind: str) -> Response:
    return save(_FORMS.get(kind) or abort(404))


def _move() -> Proposal:
    site, node = node_of_any_site("page")
    if not request.form.get("parent"):
        if node.key == current().searcher.sites()[site].home and not node.elsewhere:
            raise Refused(HOME_STAYS)
        return Proposal(Move(site, {node.key: ""}), f"“{node.name}” has no place in the tree.")
    its_site, parent = node_of_any_site("parent")
    if obstacle := why_not_movable(site, node, its_site, parent):
        raise Refused(obstacle)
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
