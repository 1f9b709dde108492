"""Our search page over someone else's index: that index finds and ranks, and we place what it finds."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.model.place import Place
from cala_core.search.query.request import SearchRequest
from cala_core.search.results import PageLink, Placement, Results
from cala_core.search.results.foreign import ForeignPage, Passage, arrange
from cala_core.search.results.links import MOST_CHILDREN
from cala_core.search.results.passages import LENGTH
from cala_core.search.snapshot import SiteInfo
from indexer.augmenting import highlights
from indexer.augmenting.documents import FIELD, PERMISSION_FIELDS, Addressing, addition_in, is_restricted, text_at
from indexer.augmenting.queries import ForeignQueries
from indexer.augmenting.visibility import Visibility, privacy_of_sites
from indexer.backends.embedded import EmbeddedBackend
from indexer.config import Config
from indexer.elastic.connection import Connection, Json
from indexer.searcher import Searcher
from indexer.workspace.database import explained
from indexer.workspace.withheld import read_withheld

WINDOW = 1000  # the best documents: these are placed, counted by section and paged through


class ForeignFields(Struct, frozen=True):
    addressing: Addressing = Addressing()
    title: str = "title"
    text: str | None = None  # None takes the first of the usual ones that the index has


class ForeignSearcher(Searcher):
    """Places come from the workspace `data`, or else from what `cala augment` put in the documents."""

    def __init__(
        self, connection: Connection, index: str, fields: ForeignFields, data: Path, config: Config | None = None
    ) -> None:
        super().__init__(EmbeddedBackend(data), config)
        self._connection = connection
        self._index = index
        self._addressing = fields.addressing
        mappings = [each["mappings"] for each in connection.request("GET", f"/{index}/_mapping", hurried=True).values()]
        self._queries = ForeignQueries(f"{connection.url}/{index}", mappings, fields.title, fields.text)
        self._title, self._text = self._queries.title, self._queries.text
        self._data = data
        self._had_workspace = False
        self._last_visibility: tuple[object, Visibility] | None = None

    def sites(self) -> Mapping[str, SiteInfo]:
        return super().sites() if self._has_workspace() else {}

    def locate(self, urls: Sequence[str], include_private: bool = True) -> list[Placement | None]:
        return super().locate(urls, include_private) if self._has_workspace() else [None] * len(urls)

    def places(self, urls: Sequence[str], include_private: bool) -> list[Placement | None]:
        return super().places(urls, include_private) if self._has_workspace() else [None] * len(urls)

    def other_links(self, site: str, url: str, shown: int) -> tuple[list[PageLink], list[PageLink]]:
        return super().other_links(site, url, shown) if self._has_workspace() else ([], [])

    def site_named(self, name: str) -> str | None:
        return super().site_named(name) if self._has_workspace() else None

    def suggest(self, request: SearchRequest, include_private: bool = True) -> list[str]:
        """None: the workspace's titles need not be in this index."""
        return []

    def search(self, request: SearchRequest, include_private: bool = True) -> Results:
        query = {"match_all": {}} if request.is_listing else self._queries.query(request.query)
        # A document that another workspace augmented may be private, for all that this one knows.
        of_ours = {"terms": {f"{FIELD}.site": list(self.sites())}}
        of_others = {"bool": {"filter": {"exists": {"field": f"{FIELD}.site"}}, "must_not": of_ours}}
        fields = [self._addressing.field, FIELD, *PERMISSION_FIELDS]
        body = {"query": query, "size": WINDOW, "_source": fields, "track_total_hits": True}
        response = self._connection.search([self._index], body | {"aggs": {"of_others": {"filter": of_others}}})
        hits, visibility = response["hits"]["hits"], self._visibility()
        shown = self._placed(hits, visibility, include_private)
        documents: dict[str, Json] = {}  # each page once, where its best document stood
        found = [page for hit, page in shown if documents.setdefault(page.url, hit) is hit]
        # What lies beyond the window is not looked at, so it counts only where none of it is likely to be hidden.
        is_open = visibility.hides_nothing and not response["aggregations"]["of_others"]["doc_count"]
        sees_all = len(shown) == len(hits) and (is_open or (include_private and not visibility.has_removals))
        beyond = response["hits"]["total"]["value"] - len(hits) if sees_all else 0
        class_names = {key: name for site in self.sites().values() for key, name in site.classes.items()}
        return arrange(
            found,
            beyond,
            request,
            self.settings,
            class_names,
            lambda urls: self._passages(request.query, [documents[url] for url in urls]),
        )

    def _has_workspace(self) -> bool:
        """It may appear while we serve. If it then goes or cannot be read, searches fail rather than show all."""
        if not self._had_workspace:
            with explained(self._data):
                if (self._data / "index").exists() or privacy_of_sites(self._data):
                    self._had_workspace = True
        return self._had_workspace

    def _visibility(self) -> Visibility:
        sites, stored = self.sites(), privacy_of_sites(self._data)
        if missing := [site for site, private in stored.items() if private and site not in sites]:
            raise CalaError(f"The index in {self._data} lacks the private site {missing[0]}; run `cala publish`.")
        is_private = {key: site.private or stored.get(key, False) for key, site in sites.items()}
        removed = read_withheld(self._data)  # after the sites, since it is written before one goes
        trees = {key: self.hierarchy(key) for key in sites}
        state, last = (is_private, trees, removed), self._last_visibility
        if not last or last[0] != state:
            last = self._last_visibility = state, Visibility(*state)
        return last[1]

    def _placed(
        self, hits: list[Json], visibility: Visibility, include_private: bool
    ) -> list[tuple[Json, ForeignPage]]:
        """The documents that may be shown, each with its page."""
        shown = []
        for hit in hits:
            readings, source = self._addressing.readings(hit), hit.get("_source", {})
            match, restriction = visibility.of_document(readings, stored := addition_in(source))
            if (
                not readings
                or restriction.removed
                or ((restriction.private or is_restricted(source)) and not include_private)
            ):
                continue
            if match:
                site, page = match
                if page.indexed:
                    tree = visibility.trees[site]
                    shown.append(
                        (hit, ForeignPage(page.key, Place.within(site, tree, page, MOST_CHILDREN), tree.nodes))
                    )
            elif stored and stored.site and stored.site not in visibility.trees:
                shown.append((hit, ForeignPage(stored.url, stored)))
            else:
                shown.append((hit, ForeignPage(readings[0], None)))
        return shown

    def _passages(self, typed: str, hits: list[Json]) -> list[tuple[Passage, Passage]]:
        """The title and the snippet of each. Only the index knows which words its analysis matched."""
        if not hits:
            return []
        body = {
            "query": {"ids": {"values": [hit["_id"] for hit in hits]}},
            "size": WINDOW,
            "_source": [self._title, self._text],
            "highlight": {
                "highlight_query": self._queries.any_word(typed),
                "pre_tags": [highlights.START],
                "post_tags": [highlights.END],
                self._connection.client.highlight_limit: highlights.LONGEST_HIGHLIGHTED,
                "fields": {
                    self._title: {"number_of_fragments": 0},
                    self._text: {"number_of_fragments": 1, "fragment_size": LENGTH, "no_match_size": LENGTH},
                },
            },
        }
        read = {
            (hit["_index"], hit["_id"]): hit for hit in self._connection.search([self._index], body)["hits"]["hits"]
        }
        return [self._title_and_snippet(read.get((hit["_index"], hit["_id"]), {})) for hit in hits]

    def _title_and_snippet(self, hit: Json) -> tuple[Passage, Passage]:
        marked, source = hit.get("highlight"), hit.get("_source")
        title = text_at(marked, self._title) or text_at(source, self._title) or ""
        fragment, text = text_at(marked, self._text) or "", text_at(source, self._text) or ""
        if highlights.is_html(text):
            return highlights.passage(highlights.text_of(title)), highlights.passage_of_html(text, fragment)
        return highlights.passage(title), highlights.passage(fragment)
