"""From a mined site to the workspace and the search back ends."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from sqlite3 import Connection
from types import MappingProxyType
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.model.mined_site import MinedSite
from cala_core.model.tree import Hierarchy
from cala_core.overrides.unmet import unmet, waiting_home
from cala_core.urls import host_key, page_key
from indexer.backends.elastic import ClusterBackend
from indexer.backends.embedded import EmbeddedBackend
from indexer.config.decisions import Decisions
from indexer.embedding.cache import forget_site
from indexer.pipeline.clusters import Clusters
from indexer.pipeline.version import SiteVersion
from indexer.workspace.records import SiteRecord, SiteSummary
from indexer.workspace.runs import RunLog
from indexer.workspace.store import SiteStore
from indexer.workspace.withheld import note_removed

if TYPE_CHECKING:
    from cala_core.search.indexing.amendment import Amendment

NamedClusters = Mapping[str, ClusterBackend]  # the clusters that a command was given, by address
NO_CLUSTERS: NamedClusters = MappingProxyType({})
_EMBEDDED = ""  # among the addresses of back ends


class Publisher:
    """The embedded index changes with the workspace. Clusters follow, and one that cannot holds up nothing else."""

    def __init__(self, data: Path, database: Connection, named: NamedClusters) -> None:
        self.database = database
        self.embedded = EmbeddedBackend(data)
        self.clusters = Clusters(data, named)
        self.runs = RunLog(data)
        self.data = data

    def due(self, version: SiteVersion, force: bool) -> list[str]:
        """The addresses of the back ends that lack this version."""
        site, fingerprint = version.record.key, version.fingerprint()
        is_stale = force or version.record.fingerprint != fingerprint or not self.embedded.holds(site)
        return [_EMBEDDED] * is_stale + self.clusters.due(site, fingerprint, private=version.is_private, force=force)

    def publish(
        self, store: SiteStore, version: SiteVersion, site: MinedSite | None, due: list[str], *, whole: bool
    ) -> SiteRecord:
        """Make `version` the site. It has been mined, as `site`, if any back end is `due`."""
        contents = version.contents
        record = replace(version.record, private=version.is_private, fingerprint=version.fingerprint())
        self.withhold_closed(store, store.live.keys() - contents.copies.keys())
        if site and _EMBEDDED in due:
            if store.record:  # if this process dies now, what the index holds is unknown
                store.save_record(replace(store.record, fingerprint=b""))
            store.save()
            (self.embedded.publish if whole else self.embedded.update)(site)
            record = replace(record, outline=_summary(site, version))
        store.commit(record, contents, version.decisions, site)
        if site:
            self.clusters.send(site, record.fingerprint, list(filter(None, due)), whole=whole)
        if self.clusters.sent_of(record.key):
            links = self.embedded.learnt_links(record.key, [*contents.copies, *contents.redirects])
            self.clusters.send_links(record.key, links)
        store.save()
        return record

    def amend(self, store: SiteStore, amendment: "Amendment", commit: Callable[[SiteRecord], None]) -> None:
        """Change some pages of a site that the embedded index has as the workspace does. `commit` stores them there."""
        assert store.record
        # No version has this fingerprint, so the next full run mines the site again.
        before, record = store.record, replace(store.record, fingerprint=os.urandom(16))
        store.save_record(replace(before, fingerprint=b""))  # if this process dies now, what the index holds is unknown
        try:
            self.embedded.amend(amendment)
        except CalaError:
            store.save_record(before)
            raise
        commit(record)
        self.clusters.amend(amendment, before.fingerprint, record.fingerprint)

    def withhold_closed(self, store: SiteStore, leaving: Iterable[str]) -> None:
        """A private page that leaves its site must stay hidden in someone else's index."""
        if closed := [url for url in leaving if store.live[url].private]:
            note_removed(self.data, store.key, closed, private=True)

    def withdraw(self, site: str) -> None:
        """Take a site out of the workspace and the embedded index. `finish` takes it out of the clusters."""
        store = SiteStore(self.database, site)
        self.clusters.withdraw(site)
        if store.record and store.record.private:
            note_removed(self.data, site, None, private=True)
        self.embedded.remove(site)
        forget_site(self.data, site)
        self.runs.forget_site(site)
        store.delete()

    def finish(self) -> list[str]:
        """Clear the clusters of withdrawn sites. Returns a sentence for each cluster that is not as it should be."""
        self.clusters.clear()
        return self.clusters.take_faults()


def _summary(site: MinedSite, version: SiteVersion) -> SiteSummary:
    tree = site.tree
    nodes = list(tree.walk())
    pages = [node for _, node in nodes if node.url]
    hosts, home = Counter(host_key(page.key) for page in pages), host_key(tree.home)
    summary = SiteSummary(
        pages=len(pages),
        main_menu=tuple(page.name for page in pages if page.main_menu and host_key(page.parent or page.key) == home),
        subsites=tuple(node.name for _, node in nodes if node.key == node.subsite != tree.home),
        further_hosts={host: count for host, count in hosts.most_common() if host != home},
        unused=site.unmet,
        unmatched_selectors=site.unmatched_selectors,
        classes=tuple(url_class.name for url_class in site.classes.classes),
    )
    return as_overruled(summary, site.key, tree, version.decisions)


def as_overruled(summary: SiteSummary, site: str, tree: Hierarchy, decisions: Decisions) -> SiteSummary:
    """With the figures that the owner's overrides can change."""
    faults = [*unmet(tree, decisions.overrides, decisions.imported), *summary.unused]
    faults += waiting_home(tree, decisions.parents_elsewhere)
    # A CMS may list the pages of many other sites.
    absent = (fault for fault in faults if fault.may_be_elsewhere)
    not_found = [one for one in absent if one.setting != "import" or page_key(one.name).startswith(("/", site))]
    unplaced = [root for root in tree.roots() if not (tree.is_placed(root) or root.elsewhere)]
    return replace(
        summary,
        depth=max(depth for depth, _ in tree.walk()),
        unmet_pins=tuple(str(fault) for fault in faults if not fault.may_be_elsewhere),
        not_found=tuple(not_found),
        hidden=sum(bool(node.url) and not node.indexed for node in tree.nodes.values()),
        unplaced=sum(bool(node.url) for root in unplaced for _, node in tree.walk(root)),
    )
