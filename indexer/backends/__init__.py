"""Where published sites live. A back end stores and translates; what to store and ask is `cala_core.search`'s."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from cala_core.model.mined_site import MinedSite
from cala_core.search.snapshot import Snapshot


class Backend(Protocol):
    def publish(self, site: MinedSite) -> None:
        """Add or replace one site, all at once: whenever this fails or is killed, the earlier index still serves."""

    def remove(self, site: str) -> bool:
        """Remove a site and its learnt links. Return whether it was there."""

    def set_learnt_links(self, site: str, links: Mapping[str, Sequence[str]]) -> None:
        """Replace the links to show under pages (URL to URLs, best first). They outlive `publish`."""

    def snapshot(self) -> Snapshot:
        """The current state: the same object until something changes. Raises `CalaError` if there is no index."""
