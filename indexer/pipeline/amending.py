"""Changes to a published site's tree that show at once. Nothing is fetched or mined."""

from collections.abc import Callable
from pathlib import Path

from cala_core.errors import CalaError
from cala_core.model.tree_edit import TreeEdit
from cala_core.search.indexing.amendment import Amendment
from cala_core.search.indexing.stored_site import StoredSite
from indexer.config.decisions import Decisions
from indexer.pipeline.publishing import NO_CLUSTERS, NamedClusters
from indexer.pipeline.republishing import changing
from indexer.workspace.partial_store import PartialStore

_PATIENCE = 5  # seconds to wait for another writer, which may be only another edit


def edit_tree(
    data: Path,
    site: str,
    edit: Callable[[TreeEdit], None],
    decisions: Decisions | None = None,
    clusters: NamedClusters = NO_CLUSTERS,
) -> list[str]:
    """Let `edit` move, rename, reorder, hide or show pages, in the workspace and in every back end.

    The tree is read only where `edit` looks: `walk` and `find` would read all of it. The cost is that of the changed
    pages, their siblings, and the branches that move; in a cluster also of those below a renamed page.

    The next full run mines the site again, and keeps only what the owner's `decisions` say. Give those, if the edit
    is now among them. Raises `Busy` while a run is writing. Returns a sentence for each cluster that is left behind.
    """
    with changing(data, clusters, _PATIENCE) as publisher:
        store = PartialStore(publisher.database, site)
        if not (store.record and store.record.fingerprint):
            raise CalaError(f"{site} is not published as {data} has it; run `cala publish` first.")
        published = StoredSite(publisher.embedded.snapshot(), site)
        edit(tree := TreeEdit(published.tree))
        amendment = Amendment(site, tree.changed, tree.removed)
        publisher.amend(store, amendment, lambda record: store.amend(record, amendment, decisions=decisions))
        return publisher.finish()
