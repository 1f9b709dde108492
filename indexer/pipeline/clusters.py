"""The clusters that a workspace has published to. Each run brings them up to date, or says which it could not."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import msgpack

from cala_core.errors import CalaError
from cala_core.model.mined_site import MinedSite
from indexer.backends.elastic import ClusterBackend
from indexer.digests import digest
from indexer.elastic import Cluster
from indexer.workspace.cluster_ledger import ClusterLedger, KnownCluster, SentSite
from indexer.workspace.records import SiteRecord

if TYPE_CHECKING:
    from cala_core.search.indexing.amendment import Amendment

_UNKNOWN = b"?"  # in place of a digest


class Clusters:
    """`named` are those that this command was given. The others are reached with credentials from the environment."""

    def __init__(self, data: Path, named: Mapping[str, "ClusterBackend"]) -> None:
        self._named = {backend.address: backend for backend in named.values()}
        self._backends = dict(self._named)
        self._faults: dict[str, str] = {}
        self._ledger = ClusterLedger(data)
        self._clusters = self._ledger.clusters
        for address, backend in self._named.items():
            cluster = self._clusters.setdefault(address, KnownCluster())
            cluster.ca = str(backend.cluster.ca) if backend.cluster.ca else None
            cluster.needs_credentials = bool(backend.cluster.headers)
        self._ledger.save()

    def named(self) -> list["ClusterBackend"]:
        return list(self._named.values())

    def add(self, site: str, predecessors: Sequence[str] = ()) -> None:
        """Have `site` sent to the named clusters, and to those that hold a site whose pages it takes over."""
        for address, cluster in self._clusters.items():
            sent = (cluster.sites.get(key) for key in (site, *predecessors))
            if address in self._named or any(entry and not entry.is_withdrawn for entry in sent):
                cluster.sites.setdefault(site, SentSite()).is_withdrawn = False
        self._ledger.save()

    def claim(self, site: str) -> None:
        """Take charge of `site` in the named clusters that have it, whoever put it there."""
        for address, backend in self._named.items():
            with self._reaching(address, site):
                if index := backend.index_of(site):
                    self._clusters[address].sites.setdefault(site, SentSite()).index = index
        self._ledger.save()

    def sent_of(self, site: str) -> dict[str, SentSite]:
        """What the clusters that are to have `site` were sent, by address."""
        sent = {address: cluster.sites.get(site) for address, cluster in self._clusters.items()}
        return {address: entry for address, entry in sent.items() if entry and not entry.is_withdrawn}

    def due(self, site: str, fingerprint: bytes, *, private: bool, force: bool) -> list[str]:
        """The site's clusters that are behind, and with `force` the named ones."""
        due = []
        for address, sent in self.sent_of(site).items():
            if (is_named := address in self._named) or sent.fingerprint != fingerprint:
                with self._reaching(address, site):
                    backend = self._backend(address)
                    if private and not (is_named or backend.holds_as_private(site)):
                        self._keep_out(address, site)
                    elif force and is_named:
                        due.append(address)
                        sent.links = _UNKNOWN
                    elif (sent.fingerprint, sent.index) != (fingerprint, backend.index_of(site)):
                        due.append(address)
        self._ledger.save()
        return due

    def send(self, site: MinedSite, fingerprint: bytes, addresses: Sequence[str], *, whole: bool) -> None:
        for address in addresses:
            with self._reaching(address, site.key), self._sending(address, site.key, fingerprint) as backend:
                (backend.publish if whole else backend.update)(site)

    def amend(self, amendment: "Amendment", before: bytes, after: bytes) -> None:
        """In those that hold the version `before`. Any other stays behind until the next full run."""
        site = amendment.site
        for address, sent in self.sent_of(site).items():
            if address in self._faults:
                continue
            with self._reaching(address, site):
                if (sent.fingerprint, sent.index) != (before, self._backend(address).index_of(site)):
                    raise CalaError("It has missed an earlier change.")
                with self._sending(address, site, after) as backend:
                    backend.amend(amendment)

    @contextmanager
    def _sending(self, address: str, site: str, fingerprint: bytes) -> Iterator["ClusterBackend"]:
        sent, backend = self._clusters[address].sites[site], self._backend(address)
        sent.fingerprint, sent.index, sent.links = b"", "", sent.links and _UNKNOWN
        self._ledger.save()
        yield backend
        sent.fingerprint, sent.index = fingerprint, backend.index_of(site) or ""
        self._ledger.save()

    def send_links(self, site: str, links: Mapping[str, Sequence[str]]) -> None:
        summary = digest(msgpack.encode(sorted(links.items()))) if links else b""
        for address, sent in self.sent_of(site).items():
            if sent.links != summary and address not in self._faults:
                with self._reaching(address, site):
                    self._backend(address).set_learnt_links(site, links)
                    sent.links = summary
        self._ledger.save()

    def are_behind(self, record: SiteRecord) -> bool:
        return any(sent.fingerprint != record.fingerprint for sent in self.sent_of(record.key).values())

    def withdraw(self, site: str) -> None:
        """`clear` then takes it out, in this run or a later one."""
        for cluster in self._clusters.values():
            if site in cluster.sites:
                cluster.sites[site].is_withdrawn = True
        self._ledger.save()

    def sites(self) -> set[str]:
        return {site for cluster in self._clusters.values() for site in cluster.sites}

    def clear(self) -> None:
        for address, cluster in self._clusters.items():
            for site in [site for site, sent in cluster.sites.items() if sent.is_withdrawn]:
                with self._reaching(address, site):
                    backend = self._backend(address)
                    if cluster.sites[site].index in ("", backend.index_of(site)):
                        backend.remove(site)
                    del cluster.sites[site]
        self._ledger.save()

    def forget(self, address: str) -> None:
        """`address` is a cluster's URL, alone or with an index."""
        known = [name for name in self._clusters if address.rstrip("/") in (name, name.rpartition("/")[0])]
        if not known:
            others = ", ".join(self._clusters) or "none"
            raise CalaError(f"This workspace has not published to {address.rpartition('@')[2]}; it knows {others}.")
        for name in known:
            del self._clusters[name]
        self._ledger.save()

    def take_faults(self) -> list[str]:
        """A sentence for each cluster that is not as it should be, since the last call."""
        faults, self._faults = self._faults, {}
        return list(faults.values())

    def _keep_out(self, address: str, site: str) -> None:
        """Whoever may read a cluster can read its private sites, so one goes there only when that is asked for."""
        self._backend(address).remove(site)
        del self._clusters[address].sites[site]
        self._faults[address] = (
            f"{site} is private now, so it is no longer in {address}. Give that with --to to publish it there."
        )

    def _backend(self, address: str) -> "ClusterBackend":
        if address not in self._backends:
            known, (url, _, index) = self._clusters[address], address.rpartition("/")
            cluster = Cluster(url, ca=known.ca)
            # With another server on the command line, the environment's credentials are that one's.
            if not known.needs_credentials or any(backend.cluster.url != url for backend in self._named.values()):
                cluster.headers = {}
            self._backends[address] = ClusterBackend(cluster, index)
        return self._backends[address]

    @contextmanager
    def _reaching(self, address: str, site: str) -> Iterator[None]:
        try:
            yield
        except CalaError as error:
            url, _, index = address.rpartition("/")
            self._faults[address] = (
                f"{address} may still show {site} as it was. {error} Run `cala publish --to {url} --index {index}`, "
                f"or `cala publish --forget {address}` if that cluster is no more."
            )
