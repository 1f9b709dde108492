"""The search page, its results alone for live updates, the dialog, and the owner's side-by-side view."""

from flask import abort, request

from cala_core.search.results import Placement
from webui.views.listing import LAST_PAGE, PAGE_SIZE, Listing
from webui.web.access import OwnerPages, VisitorPages, sees_private_sites, visible_sites
from webui.web.parameters import chosen_filters, page_number, search_request
from webui.web.rendering import render
from webui.web.service import current

MAX_STARTS = 12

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
        **{name: request.args.get(name, "") for name in ("q", "correct", "sort")},
        **chosen_filters(),
        "offset": (page_number(LAST_PAGE) - 1) * PAGE_SIZE,
        "limit": PAGE_SIZE,
        "links": links,
        "tree": request.args.get("view") == "tree",
    }
    asked = search_request(parameters)
    results, has_words = searcher.search(asked, sees_private_sites()), bool(asked.query.strip())
    if has_words or asked.is_listing:
        return Listing(results, links, chosen_filters(), is_counted=has_words and counts is not None)
    return Listing(results, links, chosen_filters(), starts=_starts())


def _starts() -> list[Placement]:
    """The sites, or the sections of the only one."""
    locate = current().searcher.locate
    sites = [site.home for key, site in visible_sites().items() if (request.args.get("site") or key) == key]
    homes = [home for home in locate(sites[:MAX_STARTS]) if home]
    if len(homes) != 1:
        return homes
    sections = [page for page in locate([child.url for child in homes[0].children]) if page and page.children]
    return sections[:MAX_STARTS] or homes
