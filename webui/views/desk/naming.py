"""The forms that name sites and kinds of page."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from cala_core.search.results import Results
from indexer.edits.tree import KindName, SiteName
from webui.views.desk.forms import LONGEST_ADDRESS, Proposal, Refused, text
from webui.web.service import current

_FEWEST_TO_NAME = 3  # pages of a class
_LONGEST_NAME = 60  # characters


class Kind(Struct):
    """The pages of one mined kind, or those of one URL class that have none."""

    name: str | None  # that visitors see
    is_class: bool
    example: str  # a page's title
    pages: int = 0


def kinds() -> dict[str, Kind]:
    """Of all sites, by mined kind or by the key of the class, the commonest first."""
    searcher, found, sizes = current().searcher, dict[str, Kind](), Counter[str]()
    for node in (node for site in searcher.sites() for node in searcher.hierarchy(site).nodes.values()):
        if node.indexed and (key := node.mined_kind or node.url_class):
            sizes[key] += 1
            if key not in found:
                found[key] = Kind(node.kind, not node.mined_kind, node.title)
    named = (key for key, size in sizes.most_common() if size >= _FEWEST_TO_NAME or found[key].name)
    return {key: replace(found[key], pages=sizes[key]) for key in named}


def kind_name() -> Proposal:
    key, name = text("of", "Choose a kind of page.", LONGEST_ADDRESS), text("name", longest=_LONGEST_NAME)
    if not (kind := kinds().get(key)):
        raise Refused("No page is of that kind any more.")
    pages = f"Pages like “{kind.example}”" if kind.is_class else f"Pages of the kind “{key}”"

    def renamed(results: Results) -> Results:
        return replace(results, hits=[replace(hit, kind=name or None) for hit in results.hits])

    # Pages whose kind has been taken away are found again by their example.
    asked = {"class": key} if kind.is_class else {"kind": kind.name} if kind.name else {"q": kind.example}
    summary = f"{pages} are called “{name}”." if name else f"{pages} have no label."
    return Proposal(KindName("", key, name), summary, asked, renamed)


def site_name() -> Proposal:
    site, name = text("of", longest=LONGEST_ADDRESS), text("name", longest=_LONGEST_NAME)
    if not (info := current().searcher.sites().get(site)):
        raise Refused("The index has no such site.")
    summary = f"The site {site} is called “{name}”." if name else f"The site {site} has its own name again."

    def renamed(results: Results) -> Results:
        for hit in results.hits if name else ():
            hit.ancestors = [replace(step, title=name) if step.key == info.home else step for step in hit.ancestors]
        return results

    return Proposal(SiteName(site, name), summary, {"site": site, "section": info.home}, renamed)
