"""The clusters that a workspace has published to. Each run brings them up to date, or says which it could not."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct, msgpack

from cala_core.errors import CalaError
from indexer.digests import digest
from indexer.disk import write_durably
from indexer.workspace.records import EMBEDDED, SiteRecord

if TYPE_CHECKING:
    from indexer.backends.cluster import ClusterBackend

FILE_NAME = "clusters.json"
FORMAT = 1

Links = Mapping[str, Sequence[str]]


class _Sent(Struct, omit_defaults=True):
    """A site in a cluster. What is empty is not known, as after a run that broke off."""

    fingerprint: bytes = b""  # of all that went into it
    index: str = ""  # that holds it; another name there means that someone else has published it since
    links: bytes = b""  # a digest of its learnt links, if it was sent any
    is_withdrawn: bool = False  # it has yet to be taken out


class _Cluster(Struct, omit_defaults=True):
    """No secret is kept."""

    sites: dict[str, _Sent] = {}
    ca: str | None = None
    needs_credentials: bool = True


class _Ledger(Struct):
    format: int
    clusters: dict[str, _Cluster] = {}  # by address


class Clusters:
    """`named` are those that this command was given. The others are reached with credentials from the environment."""

    def __init__(self, data: Path, sites: Sequence[SiteRecord], named: Mapping[str, "ClusterBackend"]) -> None:
        self._path = data / FILE_NAME
        self._named = {backend.address: backend for backend in named.values()}
        self._backends = dict(self._named)
        self._faults: dict[str, str] = {}
        self._ledger = self._read()
        self._written = msgspec.json.encode(self._ledger)
        self._clusters = self._ledger.clusters
        if not self._path.exists():  # format 1 of the workspace named them in its sites' records
            for site in sites:
                for address in site.published.keys() - {EMBEDDED}:
                    self._clusters.setdefault(address, _Cluster()).sites[site.key] = _Sent()
        for address, backend in self._named.items():
            cluster = self._clusters.setdefault(address, _Cluster())
            cluster.ca = str(backend.cluster.ca) if backend.cluster.ca else None
            cluster.needs_credentials = bool(backend.cluster.headers)
        self._save()

    def named(self) -> list["ClusterBackend"]:
        return list(self._named.values())

    def add(self, site: str, predecessors: Sequence[str] = ()) -> None:
        """Have `site` sent to the named clusters, and to those that hold a site whose pages it takes over."""
        for address, cluster in self._clusters.items():
            sent = (cluster.sites.get(key) for key in (site, *predecessors))
            if address in self._named or any(entry and not entry.is_withdrawn for entry in sent):
                cluster.sites.setdefault(site, _Sent()).is_withdrawn = False
        self._save()

    def claim(self, site: str) -> None:
        """Take charge of `site` in the named clusters that have it, whoever put it there."""
        for address, backend in self._named.items():
            with self._reaching(address, site):
                if index := backend.index_of(site):
                    self._clusters[address].sites.setdefault(site, _Sent()).index = index
        self._save()

    def update(
        self,
        record: SiteRecord,
        publish: Callable[["ClusterBackend"], None],
        links: Callable[[], Links],
        *,
        force: bool = False,
    ) -> bool:
        """Send the site to those of its clusters that are behind, and with `force` to the named ones. True if any."""
        site, fingerprint, has_sent = record.key, record.published[EMBEDDED], False
        for address, cluster in self._clusters.items():
            if not (sent := cluster.sites.get(site)) or sent.is_withdrawn:
                continue
            learnt, is_named = links(), address in self._named
            summary = digest(msgpack.encode(sorted(learnt.items()))) if learnt else b""
            if not is_named and (sent.fingerprint, sent.links) == (fingerprint, summary):
                continue
            with self._reaching(address, site):
                backend = self._backend(address)
                if record.private and not (is_named or backend.holds_as_private(site)):
                    self._keep_out(address, site)
                    continue
                is_due = (force and is_named) or (sent.fingerprint, sent.index) != (fingerprint, backend.index_of(site))
                if is_due:
                    sent.fingerprint, sent.index = b"", ""
                    self._save()
                    publish(backend)
                    sent.fingerprint, sent.index, has_sent = fingerprint, backend.index_of(site) or "", True
                if summary != sent.links or (is_due and (learnt or (force and is_named))):
                    backend.set_learnt_links(site, learnt)
                    sent.links = summary
        self._save()
        return has_sent

    def behind(self, record: SiteRecord) -> bool:
        sent = (cluster.sites.get(record.key) for cluster in self._clusters.values())
        return any(entry and entry.fingerprint != record.published.get(EMBEDDED) for entry in sent)

    def withdraw(self, site: str) -> None:
        """`clear` then takes it out, in this run or a later one."""
        for cluster in self._clusters.values():
            if site in cluster.sites:
                cluster.sites[site].is_withdrawn = True
        self._save()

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
        self._save()

    def forget(self, address: str) -> None:
        """`address` is a cluster's URL, alone or with an index."""
        known = [name for name in self._clusters if address.rstrip("/") in (name, name.rpartition("/")[0])]
        if not known:
            others = ", ".join(self._clusters) or "none"
            raise CalaError(f"This workspace has not published to {address.rpartition('@')[2]}; it knows {others}.")
        for name in known:
            del self._clusters[name]
        self._save()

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
            from indexer.backends.cluster import ClusterBackend
            from indexer.cluster import Cluster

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

    def _read(self) -> _Ledger:
        try:
            ledger = msgspec.json.decode(self._path.read_bytes(), type=_Ledger)
        except FileNotFoundError:
            return _Ledger(FORMAT)
        except msgspec.DecodeError as error:
            raise CalaError(f"{self._path} is damaged; delete it, and publish to each cluster with --to.") from error
        if ledger.format > FORMAT:
            raise CalaError(f"{self._path} was written by a newer cala: upgrade cala.")
        return ledger

    def _save(self) -> None:
        if (text := msgspec.json.encode(self._ledger)) != self._written:
            write_durably(draft := self._path.with_suffix(".draft"), text)
            draft.replace(self._path)
            self._written = text
