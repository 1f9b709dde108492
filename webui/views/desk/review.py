"""Places to review, one by one or all with one cause, and the readings of the template behind them."""

from collections import Counter
from concurrent.futures import Future, wait
from functools import partial
from math import ceil

from flask import abort, request
from werkzeug.wrappers import Response

from cala_core.model.tree import Hierarchy
from cala_core.overrides.doubts import Doubt, doubtful, movable, placed_by, unplaced
from cala_core.overrides.shifts import Shift, shifts
from indexer.edits.tree import Misreading, Move
from indexer.workspace import Workspace
from webui.views.desk.forms import Proposal, Refused, save
from webui.views.desk.nodes import named_node, named_tree
from webui.views.listing import Pager
from webui.views.tree_window import view_of
from webui.web.access import OwnerPages, chosen_site, visible_sites
from webui.web.background import kept
from webui.web.parameters import page_number
from webui.web.rendering import render
from webui.web.service import current

pages = OwnerPages("review", __name__)

_ROWS = 50  # on one page
_MOST_CAUSES = 8
_PATIENCE = 5  # seconds to wait for a preview


@pages.get("/review")
def index() -> str:
    tree = current().searcher.hierarchy(site := chosen_site())
    sizes = view_of(tree, for_owner=True).sizes
    lists = {"unplaced": sorted(unplaced(tree), key=lambda node: -sizes[node.key]), "doubtful": doubtful(tree)}
    shown = request.args.get("list") or ("doubtful" if lists["doubtful"] and not lists["unplaced"] else "unplaced")
    doubts = [Doubt.of(tree, node) for node in lists.get(shown, ())]
    causes = Counter(doubt.cause for doubt in doubts if doubt.cause)
    if cause := request.args.get("cause"):
        doubts, groups = [doubt for doubt in doubts if doubt.cause == cause], [(cause, causes[cause])]
    else:
        groups = [(name, count) for name, count in causes.most_common(_MOST_CAUSES) if count > 1]
    pager = Pager.within(page_number(), ceil(len(doubts) / _ROWS))
    values = {"lists": lists, "shown": shown, "groups": groups, "sizes": sizes, "pager": pager}
    return render("review.html", sites=visible_sites(), site=site, tree=tree, doubts=pager.of(doubts, _ROWS), **values)


@pages.get("/review/reading")
def reading() -> str:
    """The pages that go by one reading, and where they would go without it."""
    tree = current().searcher.hierarchy(site := chosen_site())
    name = request.args.get("name") or abort(404)
    nodes, shown = placed_by(tree, name), tree.nodes.get(request.args.get("at", ""))
    pager = Pager.within(page_number(), ceil(len(nodes) / _ROWS))
    siblings = movable(tree, name, shown.parent) if shown else []
    next_best = {doubt.node.key: doubt.parent_if(accepted=False) for doubt in siblings}
    values = {"name": name, "total": len(nodes), "nodes": pager.of(nodes, _ROWS), "siblings": siblings}
    values |= {"sibling_shifts": shifts(tree, next_best, tree), "preview": _without(site, name) if nodes else None}
    return render("desk/reading.html", site=site, tree=tree, pager=pager, **values)


def _without(site: str, name: str) -> Future[list[Shift]] | None:
    """What would move without a reading. None if the server lacks the site's workspace."""
    from indexer.pipeline.preview import preview_edit  # a server that only searches needs no miner

    if not (workspace := Workspace(current().data)).holds(site):
        return None
    work = partial(preview_edit, workspace.folder, site, Misreading(site, name))
    wait([preview := kept(("reading", site, name), workspace.one_site(site).fingerprint, work)], _PATIENCE)
    return preview


@pages.post("/review/places")
def decide() -> Response:
    return save(_decision)


@pages.post("/review/reading")
def judge() -> Response:
    return save(_misreading)


def _decision() -> Proposal:
    """On one `page`, or on a group with one `cause`. They must still be as the editor saw them."""
    (site, tree), form = named_tree(), request.form
    if "page" in form:
        doubts = [Doubt.of(tree, named_node(tree))]
        is_as_seen = doubts[0].parent_if(accepted=True) == form.get("proposed")
    else:
        doubts = _group(tree, form.get("cause", ""))
        is_as_seen = len(doubts) == form.get("count", type=int)
    if not doubts or not is_as_seen:
        raise Refused("The list has changed since it was shown. Look at it again.")
    accepted = form.get("answer") == "accept"
    parents = {doubt.node.key: doubt.parent_if(accepted=accepted) for doubt in doubts}
    if len(doubts) > 1:
        summary = f"{len(doubts):,} places were {'accepted' if accepted else 'rejected'} that go by {doubts[0].cause}."
    else:
        node, parent = doubts[0].node, tree.nodes.get(*parents.values())
        summary = f"“{node.name}” " + (f"belongs under “{parent.name}”." if parent else "has no place in the tree.")
    return Proposal(Move(site, parents), summary)


def _group(tree: Hierarchy, cause: str) -> list[Doubt]:
    """Those `under` one parent, or else those of a `list`."""
    if parent := request.form.get("under"):
        return movable(tree, cause, parent)
    nodes = doubtful(tree) if request.form.get("list") == "doubtful" else unplaced(tree)
    return [doubt for node in nodes if (doubt := Doubt.of(tree, node)).cause == cause]


def _misreading() -> Proposal:
    (site, tree), name = named_tree(), request.form.get("name")
    if not name or not placed_by(tree, name):
        raise Refused("No page goes by that any more.")
    return Proposal(Misreading(site, name), f"No page of {site} goes by {name} any more.")
