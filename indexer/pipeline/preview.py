"""Mines a site with an edit that has not been saved, and writes nothing."""

from pathlib import Path

from cala_core.errors import CalaError
from cala_core.overrides.shifts import Shift, shifts_between
from cala_core.site import assemble
from indexer.edits import Edit
from indexer.edits.history import History
from indexer.pipeline.mining import mine_site
from indexer.pipeline.version import SiteVersion
from indexer.workspace import decode_hierarchy
from indexer.workspace.database import connect
from indexer.workspace.store import SiteStore


def preview_edit(data: Path, site: str, edit: Edit) -> list[Shift]:
    """The pages that would get another parent."""
    with connect(data) as database:
        database.execute("BEGIN")
        store = SiteStore(database, site)
        if not (store.record and (decisions := store.decisions()) and (packed := store.mined("hierarchy"))):
            raise CalaError(f"{site} is no longer in {data}.")
        decisions = decisions.edited(site, [*History(data).in_force().values(), edit])
        version = SiteVersion(store.record, store.contents(), decisions, store.given_classes())
        pages = version.pages(store)
    mined = mine_site(assemble(pages, version.contents.redirects, version.record.start), version)
    return shifts_between(decode_hierarchy(packed), mined.tree)
