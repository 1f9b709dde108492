"""What the workspace has sent to which cluster. It is a file of its own, so it outlasts a damaged database."""

from pathlib import Path

import msgspec
from msgspec import Struct

from cala_core.errors import CalaError
from indexer.disk import Versioned, read_versioned, replace_durably

FILE_NAME = "clusters.json"
FORMAT = 1


class SentSite(Struct, omit_defaults=True):
    """What is empty is not known, as after a run that broke off."""

    fingerprint: bytes = b""  # of all that went into it
    index: str = ""  # that holds it; another name there means that someone else has published it since
    links: bytes = b""  # a digest of its learnt links, if it was sent any
    is_withdrawn: bool = False  # it has yet to be taken out


class KnownCluster(Struct, omit_defaults=True):
    """No secret is kept."""

    sites: dict[str, SentSite] = {}
    ca: str | None = None
    needs_credentials: bool = True


class _LedgerFile(Versioned):
    clusters: dict[str, KnownCluster] = {}  # by address


class ClusterLedger:
    def __init__(self, data: Path) -> None:
        self._path = data / FILE_NAME
        try:
            self._content = read_versioned(self._path, _LedgerFile, FORMAT) or _LedgerFile(FORMAT)
        except msgspec.DecodeError as error:
            raise CalaError(f"{self._path} is damaged; delete it, and publish to each cluster with --to.") from error
        self.clusters = self._content.clusters
        self._written = msgspec.json.encode(self._content)

    def save(self) -> None:
        if (text := msgspec.json.encode(self._content)) != self._written:
            replace_durably(self._path, text)
            self._written = text
