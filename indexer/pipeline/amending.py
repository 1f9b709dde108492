"""Brings published sites up to date with the owner's edits: in place where that is possible, or else by mining."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.model.tree import Node
from cala_core.overrides.applying import as_shown, overrule
from cala_core.search.indexing.amendment import Amendment
from cala_core.search.indexing.stored_site import StoredSite
from indexer.config import Config
from indexer.config.decisions import Decisions
from indexer.edits import Edit
from indexer.edits.history import History
from indexer.edits.tree import concerns
from indexer.pipeline.crossing_pins import with_parents_elsewhere
from indexer.pipeline.embedding import embedding_of_pages
from indexer.pipeline.publishing import NO_CLUSTERS, NamedClusters, Publisher, as_overruled
from indexer.pipeline.republishing import changing, decisions_for, mine_again
from indexer.workspace import SiteRecord, Workspace, decode_hierarchy
from indexer.workspace.cluster_ledger import ClusterLedger
from indexer.workspace.database import FILE_NAME, applying_edits
from indexer.workspace.partial_store import PartialStore

_PATIENCE = 2  # seconds to wait for another writer, which may be only another edit
_MOST_READ_AGAIN = 100  # pages, each of which brings a sample of its own


def apply_edits(
    data: Path,
    config: Config,
    earlier_config: Config | None = None,
    clusters: NamedClusters = NO_CLUSTERS,
    *,
    resend: bool = False,
    on_mining: Callable[[], object] = lambda: None,
) -> list[str]:
    """Return a sentence for each cluster that is left behind. Raises `Busy` while a run is writing.

    The edits lie over the settings that a site was last published with, since `config` may be another file. It counts
    only where it differs from `earlier_config`. With `resend`, a cluster that has missed a change gets the site again.
    """
    if not (data / FILE_NAME).is_file():
        return []
    workspace = Workspace(data)

    def due() -> dict[str, Decisions]:
        edits, behind = History(data).in_force().values(), _left_behind(workspace) if resend else {}
        stored = ((site, workspace.decisions(site.key)) for site in workspace.sites())
        wanted = ((site.key, now, _wanted(site, now, edits, config, earlier_config)) for site, now in stored)
        return {key: decisions for key, now, decisions in wanted if decisions and (decisions != now or key in behind)}

    if not due() and not _left_behind(workspace):  # without the lock, which would keep a nightly run from starting
        return []
    with changing(data, clusters, _PATIENCE) as publisher, applying_edits(data):
        for key, decisions in due().items():  # another process may have done some meanwhile
            needs_sending = resend and key in _left_behind(workspace)
            if needs_sending or not _amend(publisher, PartialStore(publisher.database, key), decisions):
                on_mining()
                mine_again(publisher, key, decisions)
        behind = _left_behind(workspace).items()
        return publisher.finish() or [f"{address} has missed a change to {site}." for site, address in behind]


def _left_behind(workspace: Workspace) -> dict[str, str]:
    """Each site that a cluster lacks in its latest version, and that cluster's address."""
    return {
        site.key: address
        for address, cluster in ClusterLedger(workspace.folder).clusters.items()
        for site in workspace.sites()
        if (sent := cluster.sites.get(site.key)) and sent.fingerprint != site.fingerprint
    }


def _wanted(
    site: SiteRecord, stored: Decisions | None, edits: Collection[Edit], config: Config, earlier: Config | None
) -> Decisions | None:
    """None for a site that an earlier cala published, and that nobody has decided on since."""
    has_changed = earlier and decisions_for(site, earlier) != decisions_for(site, config)
    if has_changed or (not stored and any(concerns(edit, site.key) for edit in edits)):
        stored = decisions_for(site, config)
    return stored and stored.edited(site.key, edits)


def _amend(publisher: Publisher, store: PartialStore, decisions: Decisions) -> bool:
    """Change only the nodes that differ. Returns False, with nothing changed, if the site has to be mined."""
    stored, packed = store.decisions(), store.mined("hierarchy")
    if not (stored and packed and store.record and store.record.fingerprint) or decisions.need_mining_after(stored):
        return False
    before, decisions = decode_hierarchy(packed), with_parents_elsewhere(decisions, store.record, publisher)
    tree = overrule(before, decisions.overrides, decisions.imported, decisions.parents_elsewhere)
    nodes = {key: node for key, node in tree.nodes.items() if node != before.nodes[key]}
    outline = as_overruled(store.record.outline, store.key, tree, decisions)
    try:
        amendment = _amendment(StoredSite(publisher.embedded.snapshot(), store.key), store, decisions, nodes)
        publisher.amend(
            store,
            amendment,
            lambda record: store.amend(replace(record, outline=outline), amendment, decisions=decisions),
        )
    except CalaError:  # the index is damaged or of an older format, or too many pages come back
        return False
    return True


def _amendment(site: StoredSite, store: PartialStore, decisions: Decisions, nodes: dict[str, Node]) -> Amendment:
    """`nodes`, with the texts of those that are renamed or shown again."""
    site.prefetch(nodes)
    renamed = (key for key, node in nodes.items() if node.overruled.title and node.title != site[key].title)
    documents, embedding = list(filter(None, map(site.document, renamed))), None
    if back := {key for key, node in nodes.items() if node.indexed and not site[key].indexed}:
        if len(back) > _MOST_READ_AGAIN:
            raise CalaError("Too many pages come back to read them one by one.")
        from indexer.pipeline.sample import read_again  # other edits are done sooner without the miners

        documents += read_again(store, decisions, site, back)
        embedding = embedding_of_pages(site.info, decisions.semantic, documents)
    elif documents:
        with suppress(CalaError):  # without the model, a renamed page keeps its vectors
            embedding = embedding_of_pages(site.info, decisions.semantic, documents)
    shown = filter(None, (as_shown(document, nodes[document.url]) for document in documents))
    return Amendment(store.key, nodes, documents={document.url: document for document in shown}, embedding=embedding)
