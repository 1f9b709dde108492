"""Where a site's links lead, as its last run found."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import unquote

from cala_core.audit.links import Route
from cala_core.model.page import Page
from cala_core.model.tree import Hierarchy
from indexer.sources.fetch_log import NOT_FOUND
from indexer.sources.scope import Scope
from indexer.workspace import SiteRecord, Workspace

_INDEX_FILES = ("index.*", "default.*")


class Routes:
    """A crawl or a recording has asked for each link. For a folder, only the disk can tell."""

    def __init__(self, workspace: Workspace, site: SiteRecord, tree: Hierarchy, pages: Iterable[Page]) -> None:
        self._site, self._tree, self._scope = site, tree, Scope(site.root)
        self._folder = Path(site.source) if Path(site.source).is_dir() else None
        self._dead_ends = workspace.dead_ends(site.key)
        self._refreshes = {page.url: page.refresh for page in pages if page.refresh}
        # A folder has no redirects: it records as such that `a` serves `a.html`.
        self._redirects: Mapping[str, str] = {} if self._folder else workspace.redirects(site.key)

    @property
    def notes(self) -> list[str]:
        """Why broken links may have been missed."""
        site = self._site
        if "://" not in site.source and not Path(site.source).exists():
            return [f"{site.source} is no longer there. If it was a folder, its broken links cannot be found."]
        if self._dead_ends is None and not self._folder:
            return [f"The broken links of {site.key} are known once it has been indexed again."]
        return []

    def follow(self, url: str) -> Route:
        passed = [self._as_fetched(url)]
        while not (fault := self._fault(passed[-1])) and (target := self._next(passed[-1])):
            if target in passed:  # a page may well refresh to itself, or to the next slide
                return Route(passed[1:], "redirect loop" if passed[-1] in self._redirects else "")
            passed.append(target)
        return Route(passed[1:], fault)

    def _as_fetched(self, url: str) -> str:
        """A link may have the other scheme, or a `www.`."""
        return url if url in self._redirects else self._scope.own(url) or url

    def _next(self, url: str) -> str | None:
        target = self._redirects.get(url) or self._refreshes.get(url)
        return target and self._as_fetched(target)

    def _fault(self, url: str) -> str:
        if not (self._folder and self._scope.own(url)):
            return self._dead_ends.get(url, "") if self._dead_ends else ""
        name = unquote(url[len(self._scope.root) :].partition("?")[0]).strip("/")
        return "" if self._tree.find(url) or _is_served(self._folder / name) else NOT_FOUND


def _is_served(path: Path) -> bool:
    try:
        has_index = path.is_dir() and any(file for pattern in _INDEX_FILES for file in path.glob(pattern))
        return has_index or path.is_file() or Path(f"{path}.html").is_file()
    except OSError:  # no file can have so long a name
        return False
