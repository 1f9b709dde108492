"""The edits that are in force but no longer apply, since a site has changed under them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

from cala_core.errors import CalaError
from cala_core.model.tree import Node
from cala_core.overrides import Overrides
from cala_core.overrides.names import stands_in_for
from cala_core.overrides.unmet import NO_SUCH_KIND, NO_SUCH_PAGE, Unmet, unmet
from indexer.edits import Edit, edited
from indexer.edits.search import ChildLinks, Promotion
from indexer.edits.tree import KindName, TreeEdit, concerns
from indexer.searcher import Searcher
from indexer.workspace import Workspace

_NO_SUCH_SITE = "this site is no longer indexed"


def stale_edits(searcher: Searcher, data: Path, edits: Mapping[int, Edit]) -> dict[int, list[str]]:
    """The reasons, by id. Of several edits of one thing, only the last is in force."""
    last = {(_site_of(edit), edit.setting, key): number for number, edit in edits.items() for key in edit.entries()}
    sites = searcher.sites()
    holders = {number: [site for site in sites if concerns(edit, site)] for number, edit in edits.items()}
    faults = {
        site: {(fault.setting, fault.name): fault.reason for fault in _unmet(searcher, data, site, edits)}
        for site in set(chain(*holders.values()))
    }
    stale: dict[int, list[str]] = {}
    for (_, setting, key), number in last.items():
        if (edit := edits[number]).entries()[key] is None:
            continue
        if isinstance(edit, TreeEdit):
            reasons = [faults[site].get((setting, key)) for site in holders[number]]
            absent = NO_SUCH_KIND if isinstance(edit, KindName) else NO_SUCH_PAGE
            reason = next((one for one in reasons if one != absent), absent) if reasons else _NO_SUCH_SITE
            found = [f"{key}: {reason}"] if reason else []
        else:
            found = list(_why_not_in_search(searcher, edit))
        if found:
            stale.setdefault(number, []).extend(found)
    return stale


def _site_of(edit: Edit) -> str:
    return edit.site if isinstance(edit, TreeEdit) else ""


def _unmet(searcher: Searcher, data: Path, site: str, edits: Mapping[int, Edit]) -> Iterator[Unmet]:
    overrides = edited("hierarchy", Overrides(), (edit for edit in edits.values() if concerns(edit, site)))
    yield from unmet(searcher.hierarchy(site), overrides, {})
    with suppress(CalaError):  # a server may have only the index
        yield from (
            fault for record in Workspace(data).sites() if record.key == site for fault in record.outline.unused
        )


def _why_not_in_search(searcher: Searcher, edit: Edit) -> Iterator[str]:
    def lost(*urls: str) -> Iterator[str]:
        for url in urls:
            if not (node := _page_at(searcher, url)):
                yield f"{url}: {NO_SUCH_PAGE}"
            elif not node.indexed:
                yield f"{url}: it is kept out of results"

    match edit:
        case Promotion(result=result) if result.while_indexed:
            yield from lost(result.url)
        case ChildLinks(page=page, links=links):
            yield from lost(page, *links or ())


def _page_at(searcher: Searcher, url: str) -> Node | None:
    for site, info in searcher.sites().items():
        if (node := searcher.node(site, [url])) and not stands_in_for(url, node.key, info.home):
            return node
    return None
