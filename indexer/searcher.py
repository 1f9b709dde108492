"""Searching a back end: the one object that the web UI, the command line and the Python API call."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from datetime import date
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy, Node
from cala_core.patterns.classes import UrlClasses
from cala_core.search.catalog import Catalog
from cala_core.search.query.addresses import site_named
from cala_core.search.query.filters import Filters
from cala_core.search.query.request import SearchRequest
from cala_core.search.results import PageLink, Placement, Results, answer, links, pages
from cala_core.search.semantic import SemanticSettings
from cala_core.search.settings import SearchSettings
from cala_core.search.snapshot import SiteInfo, Superseded
from cala_core.search.suggestions import suggest
from indexer.backends import Backend
from indexer.config import Config
from indexer.edits import edited
from indexer.edits.history import History, Row
from indexer.embedding import QueryEncoders

P = ParamSpec("P")
T = TypeVar("T")


def _reading(read: Callable[Concatenate["Searcher", P], T]) -> Callable[Concatenate["Searcher", P], T]:
    """Start again if the index is replaced meanwhile. If something unforeseen fails, see whether damage is why."""

    @wraps(read)
    def until_whole(searcher: "Searcher", /, *arguments: P.args, **options: P.kwargs) -> T:
        while True:
            try:
                return read(searcher, *arguments, **options)
            except Superseded:
                continue
            except (CalaError, KeyboardInterrupt, SystemExit):
                raise
            except BaseException:  # a panic in Tantivy is no Exception
                searcher.backend.snapshot().verify()
                raise

    return until_whole


class Searcher:
    """Can be shared by threads. Each call sees the newest index, and raises `CalaError` if there is none."""

    def __init__(self, backend: Backend, config: Config | None = None, data: Path | None = None) -> None:
        """The edits in the workspace `data` overrule `config`."""
        self.backend = backend
        self.history = History(data) if data else None
        self.file_settings = (config or Config()).table("search", SearchSettings)
        self._edited: tuple[SearchSettings, list[Row], SearchSettings] | None = None
        self._semantic = (config or Config()).table("semantic", SemanticSettings)
        self._encoders = QueryEncoders(self._semantic)
        self._latest: Catalog | None = None

    @classmethod
    def open(cls, data: Path | str, config: Config | None = None) -> "Searcher":
        """Search the embedded index of the workspace `data`."""
        from indexer.backends.embedded import EmbeddedBackend

        return cls(EmbeddedBackend(Path(data)), config, Path(data))

    @property
    def settings(self) -> SearchSettings:
        """Those of `cala.toml`, with the edits made until now."""
        if not self.history:
            return self.file_settings
        written, rows, known = self.file_settings, self.history.rows(), self._edited
        if not known or known[0] is not written or known[1] is not rows:
            known = self._edited = written, rows, edited("search", written, self.history.in_force().values())
        return known[2]

    def trying(self, settings: SearchSettings) -> "Searcher":
        """A searcher of the same index with other settings, and no edits."""
        other = copy(self)
        other.file_settings, other.history = settings, None
        return other

    @_reading
    def search(self, request: SearchRequest, include_private: bool = True) -> Results:
        catalog = self._catalog()
        return answer.search(catalog, request, self.settings, _visible(catalog, include_private), date.today())

    @_reading
    def suggest(self, request: SearchRequest, include_private: bool = True) -> list[str]:
        """Queries that go on from the request's, and find something within its filters."""
        catalog = self._catalog()
        return suggest(catalog, Filters(catalog, request, _visible(catalog, include_private)), request.query)

    @_reading
    def locate(self, urls: Sequence[str], include_private: bool = True) -> list[Placement | None]:
        """The place of each page, named by any of its URLs; None for one that is not known."""
        catalog = self._catalog()
        return answer.locate(catalog, urls, self.settings, _visible(catalog, include_private))

    @_reading
    def places(self, urls: Sequence[str], include_private: bool) -> list[Placement | None]:
        """As `locate`, but telling no more than a search would."""
        catalog = self._catalog()
        return pages.places(catalog, urls, _visible(catalog, include_private), self.settings.links_shown)

    @_reading
    def contents(self, urls: Sequence[str], include_private: bool, site: str = "") -> list[pages.Content | None]:
        """As `places`, with each page's own text. Two sites may have a page with one URL, and `site` chooses."""
        catalog = self._catalog()
        sites = sorted(_visible(catalog, include_private), key=lambda key: key != site)
        return pages.contents(catalog, urls, sites, self.settings.links_shown)

    @_reading
    def site_named(self, name: str) -> str | None:
        """The key of the site with this key or address."""
        catalog = self._catalog()
        return site_named(catalog, name, list(catalog.sites))

    @_reading
    def node(self, site: str, urls: Sequence[str]) -> Node | None:
        """The first of these that is a page of `site`, or a heading's key. It does not read the whole tree."""
        catalog = self._catalog_with(site)
        found = catalog.find(urls, [site])
        return next((catalog.nodes([found[url]])[0].node for url in urls if url in found), None)

    @_reading
    def other_links(self, site: str, url: str, shown: int) -> tuple[list[PageLink], list[PageLink]]:
        """What could stand under a page in place of its children: the top-ranked pages, and the learnt links."""
        catalog = self._catalog()
        if not (ref := catalog.find([url], catalog.sites.keys() & {site}).get(url)):
            return [], []
        return links.top_links(catalog, ref, shown), links.learnt_links(catalog, [ref], shown)[0]

    def sites(self) -> Mapping[str, SiteInfo]:
        return self._catalog().sites

    @_reading
    def hierarchy(self, site: str) -> Hierarchy:
        """A site's whole tree: the same object until the index changes."""
        return self._catalog_with(site).hierarchy(site)

    @_reading
    def estate(self, site: str, include_private: bool = True) -> Hierarchy:
        """As `hierarchy`, joined with the sites that it hangs in and that hang in it."""
        catalog = self._catalog_with(site)
        return catalog.estate(site, _visible(catalog, include_private))

    @_reading
    def url_classes(self, site: str) -> UrlClasses:
        return UrlClasses.from_json(self._catalog_with(site).site_record(site, "classes"))

    def _catalog_with(self, site: str) -> Catalog:
        catalog = self._catalog()
        if site not in catalog.sites:
            raise CalaError(f"There is no site {site!r} in the index.")
        return catalog

    def _catalog(self) -> Catalog:
        snapshot, catalog = self.backend.snapshot(), self._latest
        if catalog is None or catalog.snapshot is not snapshot:
            catalog = self._latest = Catalog(snapshot, self._encoders, self._semantic.least_similarity)
        return catalog


def _visible(catalog: Catalog, include_private: bool) -> list[str]:
    return [key for key, site in catalog.sites.items() if include_private or not site.private]
