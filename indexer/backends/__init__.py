"""Where published sites live. A back end stores and translates; what to store and ask is `cala_core.search`'s."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from cala_core.model.mined_site import MinedSite
from cala_core.search.snapshot import Snapshot

if TYPE_CHECKING:  # a search starts faster without it
    from cala_core.search.indexing.amendment import Amendment


class Backend(Protocol):
    def publish(self, site: MinedSite) -> None:
        """Add or replace one site, all at once: whenever this fails or is killed, the earlier index still serves."""

    def update(self, site: MinedSite) -> None:
        """As `publish`, but where little has changed only that is written, as a layer over what is there."""

    def amend(self, amendment: "Amendment") -> None:
        """Change some pages of a site, all at once, at a cost that depends on those pages and not on the site."""

    def remove(self, site: str) -> bool:
        """Remove a site and its learnt links. Return whether it was there."""

    def set_learnt_links(self, site: str, links: Mapping[str, Sequence[str]]) -> None:
        """Replace the links to show under pages (URL to URLs, best first). They outlive `publish`."""

    def snapshot(self) -> Snapshot:
        """The current state: the same object until something changes. Raises `CalaError` if there is no index."""
