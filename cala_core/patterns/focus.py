"""What a crawl that wants only some classes has to fetch."""

from collections.abc import Collection

from cala_core.errors import CalaError
from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import Classifier


class Focus:
    """Wants the classes in `only`, or else all, less those in `skip`. Each is given by its name or a pattern."""

    def __init__(self, site: UrlClasses, only: Collection[str] = (), skip: Collection[str] = ()) -> None:
        keys = {word: entry.key for entry in site.classes for word in (entry.name, *entry.patterns)}
        if unknown := [word for word in (*only, *skip) if word not in keys]:
            names = ", ".join(entry.name for entry in site.classes) or "not known"
            raise CalaError(f"There is no URL class {unknown[0]!r}; the classes are {names}.")
        routes = {entry.key: [keys[name] for name in entry.reached_from if name in keys] for entry in site.classes}
        self._classify = Classifier(site)
        self._wanted = (set(map(keys.get, only)) or {*routes, None}) - set(map(keys.get, skip))
        # A URL of no class may be a list that is new to the site.
        self._needed = self._wanted | {None}
        waiting = [key for key in self._wanted if key]
        while waiting:
            lists = set(routes.get(waiting.pop(), ())) - self._needed
            self._needed |= lists
            waiting += lists

    def fetches(self, url: str) -> bool:
        """Whether the page is wanted, or may lead to pages that are."""
        return self._classify(url) in self._needed

    def wants(self, url: str) -> bool:
        return self._classify(url) in self._wanted
