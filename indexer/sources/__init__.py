"""Where pages come from: a crawl, a folder or a WARC file."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from indexer.sources.harvest import Harvest
    from indexer.sources.scope import Scope


class Source(Protocol):
    @property
    def scope(self) -> "Scope":
        """In public URLs, as is `start`."""

    @property
    def start(self) -> str: ...

    @property
    def move(self) -> tuple[str, str] | None:
        """The root that the pages are read under, and the public one, where the two differ."""

    def gather(self, harvest: "Harvest") -> None: ...
