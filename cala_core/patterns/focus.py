"""What a crawl that wants only some classes has to fetch."""

from collections.abc import Collection

from cala_core.errors import CalaError
from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import Classifier


class Focus:
    """Wants the classes in `only`, or else all, less those in `skip`."""

    def __init__(self, site: UrlClasses, only: Collection[str] = (), skip: Collection[str] = ()) -> None:
        routes = {entry.name: entry.reached_from for entry in site.classes}
        for name in (*only, *skip):
            if name not in routes:
                raise CalaError(f"There is no URL class {name!r}; the classes are {', '.join(routes) or 'not known'}.")
        self._classify = Classifier(site)
        every: list[str | None] = [*routes, None]
        self._wanted = {name for name in every if (name in only or not only) and name not in skip}
        # A URL of no class may be a list that is new to the site.
        self._needed = self._wanted | {None}
        waiting = [name for name in self._wanted if name]
        while waiting:
            lists = set(routes.get(waiting.pop(), ())) - self._needed
            self._needed |= lists
            waiting += lists

    def fetches(self, url: str) -> bool:
        """Whether the page is wanted, or may lead to pages that are."""
        return self._classify(url) in self._needed

    def wants(self, url: str) -> bool:
        return self._classify(url) in self._wanted
