"""Our search page over someone else's index: that index finds and ranks, and we place what it finds."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from cala_core.errors import CalaError
from cala_core.place import Place
from cala_core.search import syntax
from cala_core.search.foreign import Found, Passage, arrange
from cala_core.search.request import SearchRequest
from cala_core.search.results import Placement, Results, Span
from cala_core.search.snapshot import SiteInfo
from cala_core.search.snippets import LENGTH
from cala_core.urls import host_key
from indexer.augmenting.documents import FIELD, Addressing, addition_in, text_at
from indexer.backends.embedded import EmbeddedBackend
from indexer.cluster.connection import Connection, Json
from indexer.config import Config
from indexer.searcher import Searcher

WINDOW = 1000  # the best documents: these are placed, counted by section and paged through
_USUAL_TEXT_FIELDS = ("body", "content", "body_content", "text")
_LONGEST_QUERY = 200  # characters; each may become a clause for each field
_HIGHLIGHTED = 100_000  # characters of a document
_START, _END = "\ufdd0", "\ufdd1"  # noncharacters, which Unicode keeps for such uses


class Fields(Struct, frozen=True):
    addressing: Addressing = Addressing()
    title: str = "title"
    text: str | None = None  # None takes the first of the usual ones that the index has


class ForeignSearcher(Searcher):
    """Places come from the workspace `data`, or else from what `cala augment` put in the documents."""

    def __init__(
        self, connection: Connection, index: str, fields: Fields, data: Path, config: Config | None = None
    ) -> None:
        super().__init__(EmbeddedBackend(data), config)
        self._connection = connection
        self._index = index
        self._addressing = fields.addressing
        self._title, self._text = fields.title, self._text_field(fields)
        self._has_workspace = (data / "index").is_dir()

    def sites(self) -> Mapping[str, SiteInfo]:
        return super().sites() if self._has_workspace else {}

    def locate(self, urls: Sequence[str], include_private: bool = True) -> list[Placement | None]:
        return super().locate(urls, include_private) if self._has_workspace else [None] * len(urls)

    def search(self, request: SearchRequest, include_private: bool = True) -> Results:
        query = self._query(request.query)
        body = {"query": query, "size": WINDOW, "_source": [self._addressing.field, FIELD], "track_total_hits": True}
        answer = self._connection.search([self._index], body)["hits"]
        documents: dict[str, Json] = {}
        found = self._placed(answer["hits"], include_private, documents)
        # What lies beyond the window cannot be told from private pages, so only those who may see all count it.
        sees_all = include_private or not any(site.private for site in self.sites().values())
        beyond = answer["total"]["value"] - len(answer["hits"]) if sees_all else 0
        class_names = {key: name for site in self.sites().values() for key, name in site.classes.items()}
        return arrange(
            found,
            beyond,
            request,
            self._settings,
            class_names,
            lambda urls: self._passages(query, [documents[url] for url in urls]),
        )

    def _text_field(self, fields: Fields) -> str:
        known = self._connection.request("GET", f"/{self._index}/_field_caps", hurried=True, fields="*")["fields"]
        text = fields.text or next((name for name in _USUAL_TEXT_FIELDS if name in known), _USUAL_TEXT_FIELDS[0])
        for option, name in (("--title-field", fields.title), ("--text-field", text)):
            if name not in known:
                texts = ", ".join(sorted(name for name, types in known.items() if "text" in types)) or "none"
                raise CalaError(
                    f"{self._connection.url}/{self._index} has no field {name!r}; choose one with {option}. "
                    f"Its text fields are: {texts}."
                )
        return text

    def _query(self, typed: str) -> Json:
        """What a visitor types reaches the engine only as words to match."""
        pieces = syntax.pieces(typed[:_LONGEST_QUERY].encode(errors="replace").decode())

        def match(text: str, kind: str) -> Json:
            fields = [f"{self._title}^3", self._text]
            return {"multi_match": {"query": text, "type": kind, "fields": fields, "operator": "and"}}

        must = [match(piece.text, "phrase") for piece in pieces if piece.quoted and not piece.negated]
        loose = " ".join(piece.text for piece in pieces if not piece.quoted and not piece.negated)
        if not must and not loose:
            return {"match_none": {}}
        return {
            "bool": {
                "must": [*must, match(loose, "cross_fields")] if loose else must,
                "should": [match(loose, "phrase")] if " " in loose else [],
                "must_not": [match(piece.text, "phrase") for piece in pieces if piece.negated],
            }
        }

    def _placed(self, hits: list[Json], include_private: bool, documents: dict[str, Json]) -> list[Found]:
        """Each page once, where its best document stood. That one goes into `documents`."""
        urls = [self._addressing.meant(self._addressing.written(hit) or "") for hit in hits]
        private = [site for site in self.sites().values() if site.private and not include_private]
        closed_hosts = {host_key(origin) for site in private for origin in site.origins}
        closed_sites = {site.key for site in private}
        found = []
        for hit, url, placement in zip(hits, urls, self.locate([url or "" for url in urls]), strict=True):
            stored = None if placement else addition_in(hit.get("_source", {}))
            place = Place.of(placement) if placement else stored
            if url is None or (stored and stored.private and not include_private):
                continue
            if place.site in closed_sites if place else host_key(url) in closed_hosts:
                continue
            url = place.url if place else url
            if documents.setdefault(url, hit) is hit:
                found.append(Found(url, place))
        return found

    def _passages(self, query: Json, hits: list[Json]) -> list[tuple[Passage, Passage]]:
        """The title and the snippet of each. Only the index knows which words its analysis matched."""
        if not hits:
            return []
        body = {
            "query": {"bool": {"must": query, "filter": {"ids": {"values": [hit["_id"] for hit in hits]}}}},
            "size": WINDOW,
            "_source": [self._title],
            "highlight": {
                "pre_tags": [_START],
                "post_tags": [_END],
                self._connection.client.highlight_limit: _HIGHLIGHTED,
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
        marked = hit.get("highlight")
        title = text_at(marked, self._title) or text_at(hit.get("_source"), self._title)
        return _passage(title or ""), _passage(text_at(marked, self._text) or "")


def _passage(marked: str) -> Passage:
    text = ""
    spans: list[Span] = []
    for number, part in enumerate(re.split(f"[{_START}{_END}]", " ".join(marked.split()))):
        if number % 2:
            spans.append((len(text), len(text) + len(part)))
        text += part
    return Passage(text, spans)
