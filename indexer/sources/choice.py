"""The owner's choice of pages, by pattern and by URL class."""

from pathlib import Path

from cala_core.errors import CalaError
from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.focus import Focus
from indexer.sources.scope import Filter
from indexer.sources.settings import CrawlSettings
from indexer.workspace.store import SiteStore


class PageChoice:
    def __init__(self, settings: CrawlSettings, store: SiteStore) -> None:
        has_hosts = bool(settings.host_patterns(store.record.hosts if store.record else ()))
        self._filter = Filter(settings.include, settings.exclude, by_host=has_hosts)
        self._focus = None
        self.classes: bytes | None = None  # that the choice is made by, as JSON
        if settings.only_class or settings.skip_class:
            self.classes = Path(settings.patterns).read_bytes() if settings.patterns else store.mined("url_classes")
            if not self.classes:
                raise CalaError(f"The URL classes of {store.key} are not known: index it whole, or give --patterns.")
            classes = UrlClasses.from_json(self.classes, settings.patterns or "The stored set of URL classes")
            self._focus = Focus(classes, settings.only_class, settings.skip_class)

    def admits(self, url: str) -> bool:
        """Whether to fetch the page: it is wanted, or may lead to pages that are."""
        return self._filter.admits(url) and (self._focus is None or self._focus.fetches(url))

    def excludes_host(self, url: str) -> bool:
        return self._filter.excludes_host(url)

    def wants(self, url: str) -> bool:
        return self._filter.admits(url) and (self._focus is None or self._focus.wants(url))
