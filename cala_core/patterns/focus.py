"""What a crawl that wants only some classes has to fetch."""

from collections.abc import Collection

from cala_core.errors import CalaError
from cala_core.patterns.classes import UrlClass, UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.urls import path_key


class Focus:
    """Wants the classes in `only`, or else all, less those in `skip`. Each is given by its name or a pattern."""

    def __init__(self, site: UrlClasses, only: Collection[str] = (), skip: Collection[str] = ()) -> None:
        keys = {word: entry.key for entry in site.classes for word in _ways_to_name(entry)}
        if unknown := [word for word in (*only, *skip) if word not in keys]:
            names = ", ".join(entry.name for entry in site.classes) or "not known"
            raise CalaError(f"There is no URL class {unknown[0]!r}; the classes are {names}.")
        routes = {entry.key: [keys[name] for name in entry.reached_from if name in keys] for entry in site.classes}
        self._classify = Classifier(site)
        self._seen = {page for entry in site.classes for page in entry.pages}
        self._sharing = {(self._classify.by_pattern(page), entry.key) for entry in site.classes for page in entry.pages}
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
        return not self._needed.isdisjoint(self._possible(url))

    def wants(self, url: str) -> bool:
        return not self._wanted.isdisjoint(self._possible(url))

    def _possible(self, url: str) -> set[str | None]:
        """A new page may be of any class that was seen with its pattern."""
        key = self._classify(url)
        others = {other for keeper, other in self._sharing if keeper == key}
        return {key, *others} if others and path_key(url) not in self._seen else {key}


def _ways_to_name(entry: UrlClass) -> list[str]:
    return [entry.name, entry.key, *(() if entry.template else entry.patterns)]
