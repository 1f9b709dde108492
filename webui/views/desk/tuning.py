"""Tuning the search: synonyms, promoted results, the links under a result, and names, each tried before it is saved."""

import re
from contextlib import suppress

from flask import abort, request
from werkzeug.wrappers import Response

from cala_core.search.results import Placement
from cala_core.search.settings import Promoted
from cala_core.search.text.analysis import words
from cala_core.urls import normalize, resolve
from indexer.edits import Edit, edited
from indexer.edits.search import ChildLinks, Promotion, Synonyms
from webui.views.desk import naming
from webui.views.desk.forms import LONGEST_ADDRESS, Form, Proposal, Refused, save, text
from webui.web.access import OwnerPages
from webui.web.parameters import search_request
from webui.web.rendering import render
from webui.web.service import current

pages = OwnerPages("tune", __name__)

_PREVIEWED = 5  # results
_MOST_LINKS = 10
_LONGEST_LIST = 2000  # characters of synonyms
_MOST_COMPARED = 5  # synonyms, of which the rarest is previewed


@pages.get("/tune")
def index() -> str:
    """The fields of a form, given in the address, show its results before and after."""
    if (kind := request.args.get("kind", "synonyms")) not in _FORMS:
        abort(404)
    searcher = current().searcher
    settings, values = searcher.settings, dict[str, object]()
    if request.args.keys() - {"kind", "saved", "locale"}:
        try:
            proposal = _FORMS[kind]()
        except Refused as refusal:
            values = {"refusal": str(refusal)}
        else:
            assert isinstance(proposal.change, Edit)
            asked = {**proposal.search, "limit": _PREVIEWED, **({"q": q} if (q := request.args.get("q")) else {})}
            tried = searcher.trying(edited("search", settings, [proposal.change]))
            before, after = (one.search(search_request(asked)) for one in (searcher, tried))
            values = {"proposal": proposal, "before": before, "after": proposal.foreseen(after)}
    values |= {"sites": searcher.sites(), "kinds": naming.kinds, "find_page": _find_page}
    return render(f"desk/{kind}.html", kind=kind, tuned=settings, **values)


@pages.post("/tune/<kind>", endpoint="save")
def save_tuning(kind: str) -> Response:
    return save(_FORMS.get(kind) or abort(404))


def _synonyms() -> Proposal:
    """`words` holds them with commas between, or is given once for each."""
    typed = re.split("[,;，、]", ",".join(request.values.getlist("words")))
    phrases = list({words(phrase): " ".join(phrase.split()) for phrase in typed if words(phrase)}.values())
    if sum(map(len, phrases)) > _LONGEST_LIST:
        raise Refused(f"That is too long: a list of synonyms takes {_LONGEST_LIST:,} characters.")
    listed = " and ".join(f"“{phrase}”" for phrase in phrases)
    if phrases and "remove" in request.values:
        return Proposal(Synonyms(phrases, is_removal=True), f"{listed} are no longer synonyms.", {"q": phrases[0]})
    if len(phrases) < 2:
        raise Refused("Give two or more different words or phrases, with commas between them.")
    rarest = min(phrases[:_MOST_COMPARED], key=_pages_with)
    return Proposal(Synonyms(phrases), f"{listed} mean the same.", {"q": rarest})


def _pages_with(phrase: str) -> int:
    asked = search_request({"q": phrase, "limit": 1, "links": "none", "correct": False})
    return current().searcher.search(asked).complete


def _promotion() -> Proposal:
    query, address = text("words"), text("url", "Give the address of the page to promote.", LONGEST_ADDRESS)
    if not words(query):
        raise Refused("Give the words that visitors search for.")
    if "remove" in request.values:
        with suppress(ValueError):
            edit = Promotion(query, Promoted(address), is_removal=True)
            return Proposal(edit, f"{address} is no longer promoted for “{query}”.", {"q": query})
    page, title = _find_page(address), text("title")
    if not page and not normalize(address):
        raise Refused(f"No page has the address {address}. For another site, give the whole address, with https://.")
    if not page and not title:
        raise Refused("That page is not in the index, so it needs a title.")
    result = Promoted(page.url if page else address, title, text("text"), while_indexed=page is not None)
    summary = f"“{title or (page and page.title)}” comes first for “{query}”."
    return Proposal(Promotion(query, result), summary, {"q": query})


def _links() -> Proposal:
    address = text("page", "Give the address of the result.", LONGEST_ADDRESS)
    if "remove" in request.values:
        return Proposal(ChildLinks(address), f"cala chooses the links under {address} again.")
    page, addresses = _page(address), request.values.get("links", "").split()
    if not 1 <= len(addresses) <= _MOST_LINKS:
        raise Refused(f"Give the addresses of 1 to {_MOST_LINKS} pages to link under “{page.title}”, one on each line.")
    links = [_page(resolve(page.url, link) or link) for link in addresses]
    if wrong := [link for link in links if link.site != page.site or link.url == page.url]:
        raise Refused(f"{wrong[0].url} cannot be linked there: choose other pages of the same site.")
    summary = f"The links under “{page.title}” are {', '.join(f'“{link.title}”' for link in links)}."
    return Proposal(ChildLinks(page.url, [link.url for link in links]), summary, {"q": page.title, "section": page.url})


def _find_page(address: str) -> Placement | None:
    searcher = current().searcher
    urls = [url for site in searcher.sites().values() if (url := resolve(site.home, address))]
    return next(filter(None, searcher.locate(urls)), None)


def _page(address: str) -> Placement:
    if page := _find_page(address):
        return page
    raise Refused(f"No page has the address {address}.")


_FORMS: dict[str, Form] = {
    "synonyms": _synonyms,
    "promotion": _promotion,
    "links": _links,
    "kind": naming.kind_name,
    "site": naming.site_name,
}
