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
_GONE = "That page is no longer in the index."
_HOME_STAYS = "The home page stays at the top of its site."


def corrections_for(site: str, key: str) -> dict[str, object]:
    """What the explorer needs to show the owner why a node stands where it does, and the forms to change that."""
    tree = current().searcher.hierarchy(site)
    page, moving = tree.nodes.get(key), _find(request.args.get("moving", ""))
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
        "obstacle": moving and _obstacle(*moving, site, page),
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
    raise Refused(_GONE)


def _move() -> Proposal:
    site, node = _anywhere("page")
    if not request.form.get("parent"):
        if node.key == current().searcher.sites()[site].home and not node.elsewhere:
            raise Refused(_HOME_STAYS)
        return Proposal(Move(site, {node.key: ""}), f"“{node.name}” has no place in the tree.")
    its_site, parent = _anywhere("parent")
    if obstacle := _obstacle(site, node, its_site, parent):
        raise Refused(obstacle)
    verb = "is rightly" if node.parent == parent.key else "was moved"
    return Proposal(Move(site, {node.key: parent.key}), f"“{node.name}” {verb} under “{parent.name}”.")


def _obstacle(site: str, node: Node, its_site: str, parent: Node) -> str:
    """Why `node` cannot go under `parent`; empty if it can."""
    sites, joined = current().searcher.sites(), current().searcher.estate(its_site)
    if site == its_site and node.key == sites[site].home:
        return _HOME_STAYS
    if not joined.can_adopt(parent.key, node):
        return "A page cannot go under itself, or under a page that is below it."
    if site != its_site and sites[its_site].private and not sites[site].private:
        return "A public page cannot go under a page of a private site."
    if site != its_site and not (parent.url and node.url):
        return "Only pages can be joined across sites, and not menu headings."
    return ""


def _anywhere(field: str) -> tuple[str, Node]:
    if found := _find(request.form.get(field, "")):
        return found
    raise Refused(_GONE)


def _find(key: str) -> tuple[str, Node] | None:
    """With its site. Sites can hang in each other, so that need not be the one on show."""
    searcher = current().searcher
    for site in sorted(searcher.sites() if key else (), key=lambda site: site != request.values.get("site")):
        if node := searcher.node(site, [key]):
            return site, searcher.hierarchy(site).nodes[node.continues or node.key]
    return None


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
