"""The site explorer."""

from flask import request
from werkzeug.exceptions import NotFound

from cala_core.model.tree import Node
from cala_core.urls import resolve
from webui.views.desk.details import corrections_for
from webui.views.tree_window import UNPLACED, WINDOW, TreeView, view_of
from webui.web.access import VisitorPages, is_owner, sees_private_sites, visible_sites
from webui.web.parameters import page_number, search_request
from webui.web.rendering import render
from webui.web.service import current

pages = VisitorPages("explorer", __name__)

_MOST_MATCHES = 12
_LONGEST_NAME = 300  # characters
_ALIKE = 90  # percent, for a mistyped address


@pages.get("/explore")
def index() -> tuple[str, int]:
    """`at` is a page's address, or else words of its title."""
    at = request.args.get("at", "").strip()
    site, view, node = _place(at)
    matches = None if node else _matches(site, view, at[:_LONGEST_NAME])
    named = [match for match in matches or () if at.casefold() in view.names[match.key].split("\n")]
    if len(named) == 1:
        (site, view, node), matches = _place(named[0].key), None  # it may be in a site that hangs in this one
    node = view.tree.nodes[(node.continues or node.key) if node else view.tree.home]
    values = {"sites": visible_sites(), "site": site, "tree": view.tree, "sizes": view.sizes, "matches": matches}
    if is_owner():
        values |= corrections_for(site, node.key)
    twigs = view.opened(node, (page_number() - 1) * WINDOW)
    page = render("explorer.html", **values, node=node, twigs=twigs, window=WINDOW, unplaced=UNPLACED)
    return page, 404 if matches == [] else 200


def _place(at: str) -> tuple[str, TreeView, Node | None]:
    """The site that is asked for, unless `at` is the whole address of another's page, and the node `at` in it."""
    sites = visible_sites()
    if (asked := request.args.get("site") or next(iter(sites), "")) not in sites:
        raise NotFound("The index has no such page.")
    others = sites if "://" in at or "site" not in request.args else ()
    for site in dict.fromkeys([asked, *others]):
        urls = [at or sites[site].home, *filter(None, [resolve(sites[site].home, at)])]
        stored = current().searcher.node(site, urls)
        if (stored or at == UNPLACED) and (node := _view(site).tree.nodes.get(stored.key if stored else at)):
            return site, _view(site), node
    return asked, _view(asked), None


def _view(site: str) -> TreeView:
    return view_of(current().searcher.estate(site, sees_private_sites()), for_owner=is_owner())


def _matches(site: str, view: TreeView, typed: str) -> list[Node]:
    """Those with the words in their names, the shortest first; failing that, what a search or a like address finds."""
    from rapidfuzz import fuzz, process

    names = view.names
    for word in dict.fromkeys(typed.casefold().split()):
        names = {key: name for key, name in names.items() if word in name}
    keys = sorted(names, key=lambda key: len(view.tree.nodes[key].title))[:_MOST_MATCHES]
    if not keys and "/" in typed:
        url = resolve(view.tree.home, typed) or typed
        alike = process.extract(url, list(view.names), scorer=fuzz.ratio, limit=3, score_cutoff=_ALIKE)
        keys = [key for key, _, _ in alike]
    elif not keys:
        asked = search_request({"q": typed, "site": site, "limit": _MOST_MATCHES, "links": "none"})
        keys = [hit.url for hit in current().searcher.search(asked, sees_private_sites()).hits]
    return [view.tree.nodes[key] for key in keys if key in view.names]
