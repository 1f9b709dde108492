"""The search page, its results alone for live updates, the dialog, and the owner's side-by-side view."""

from flask import abort, redirect, request, url_for
from werkzeug.wrappers import Response

from cala_core.search.query.request import SearchRequest
from cala_core.search.results import Placement
from webui.views.applied_filters import applied_filters
from webui.views.counting import count_report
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
    return _render("search.html")


@pages.get("/results")
def results() -> str:
    return _render("results.html", suggestions=current().searcher.suggest(_request(), sees_private_sites()))


@pages.get("/dialog")
def dialog() -> str:
    return _render("dialog.html")


@pages.post("/count")
def count() -> tuple[str, int]:
    """The browser reports a search once typing has settled, and then each click on its links."""
    count_report(current().counts or abort(404))
    return "", 204


@comparison.get("/compare", endpoint="index")
def compare() -> str:
    searcher = current().searcher
    values = {"other_links": searcher.other_links, "most": searcher.settings.links_shown, "counts": current().counts}
    return render("compare.html", listing=_listing(links="children"), **values)


@comparison.post("/compare/restart")
def restart() -> Response:
    (current().counts or abort(404)).restart_experiment()
    return redirect(url_for("cala.compare.index", _anchor="experiment"), 303)


def _render(template: str, **values: object) -> str:
    listing, unfiltered = _listing(), None
    if listing.filters and listing.results.query.strip():
        parameters = {"q": listing.results.query, "correct": request.args.get("correct", ""), "links": "none"}
        unfiltered = current().searcher.search(search_request({**parameters, "limit": 1}), sees_private_sites())
    applied = applied_filters(listing.filters, listing.results, unfiltered)
    return render(template, listing=listing, applied=applied, **values)


def _listing(links: str = "") -> Listing:
    searcher, counts = current().searcher, current().counts
    links = links or request.args.get("links") or (counts and counts.links_to_try()) or ""
    asked = _request(links)
    results, has_words = searcher.search(asked, sees_private_sites()), bool(asked.query.strip())
    if has_words or asked.is_listing:
        return Listing(results, links, chosen_filters(), is_counted=has_words and counts is not None)
    return Listing(results, links, chosen_filters(), starts=_starts())


def _request(links: str = "") -> SearchRequest:
    filters = chosen_filters()
    if request.origin and filters.get("section", "").startswith("/"):  # several sites may have this path
        [own] = current().searcher.locate([request.origin + filters["section"]], sees_private_sites())
        filters["section"] = own.url if own else filters["section"]
    parameters = {
        **{name: request.args.get(name, "") for name in ("q", "correct", "sort")},
        **filters,
        "offset": (page_number(LAST_PAGE) - 1) * PAGE_SIZE,
        "limit": PAGE_SIZE,
        "links": links,
        "tree": request.args.get("view") == "tree",
    }
    return search_request(parameters)


def _starts() -> list[Placement]:
    """The sites, or the sections of the only one."""
    searcher, named, include_private = current().searcher, request.args.get("site"), sees_private_sites()
    chosen = named and searcher.site_named(named)
    homes = [site.home for key, site in visible_sites().items() if (chosen or key) == key]
    if len(homes) == 1 and (home := searcher.locate(homes, include_private)[0]):  # which may be `noindex`
        below = searcher.places([child.url for child in home.children], include_private)
        if sections := [page for page in below if page and page.children]:
            return sections[:MAX_STARTS]
    return list(filter(None, searcher.places(homes[:MAX_STARTS], include_private)))
