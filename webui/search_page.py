"""The search page, its results alone for live updates, the dialog, and the owner's side-by-side view."""

from flask import abort, request

from webui.access import OwnerPages, VisitorPages, sees_private_sites, visible_sites
from webui.listing import LAST_PAGE, PAGE_SIZE, Listing
from webui.parameters import FILTERS, page_number, search_request
from webui.rendering import render
from webui.service import current

pages = VisitorPages("search", __name__)
comparison = OwnerPages("compare", __name__)


@pages.get("/", strict_slashes=False)
def index() -> str:
    return render("search.html", listing=_listing())


@pages.get("/results")
def results() -> str:
    return render("results.html", listing=_listing())


@pages.get("/dialog")
def dialog() -> str:
    return render("dialog.html", listing=_listing())


@pages.post("/count")
def count() -> tuple[str, int]:
    """The browser reports a search once typing has settled, and then each click on its links."""
    if not (counts := current().counts):
        abort(404)
    if "clicked" in request.args:
        counts.clicked(request.args["clicked"])
    else:
        counts.searched(_listing().results)
    return "", 204


@comparison.get("/compare", endpoint="index")
def compare() -> str:
    return render("compare.html", listing=_listing(links="both"))


def _listing(links: str = "") -> Listing:
    searcher, counts = current().searcher, current().counts
    links = links or request.args.get("links") or (counts and counts.links_to_try()) or ""
    parameters = {
        **{name: request.args.get(name, "") for name in ("q", *FILTERS)},
        "offset": (page_number(LAST_PAGE) - 1) * PAGE_SIZE,
        "limit": PAGE_SIZE,
        "links": links,
        "tree": request.args.get("view") == "tree",
    }
    results = searcher.search(search_request(parameters), sees_private_sites())
    if results.query.strip():
        return Listing(results, links, homes=[], is_counted=counts is not None)
    homes = searcher.locate([site.home for site in visible_sites().values()])
    return Listing(results, links, homes=[home for home in homes if home], is_counted=False)
