"""Where pages come from: a crawl, a folder or a WARC file."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from indexer.sources.fetch_log import FetchLog, FetchStep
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

    def fetch(self, log: "FetchLog") -> Generator["FetchStep", None, None]:
        """Enter each answer in `log`. A step's new pages must be in the workspace before the next is asked for."""
