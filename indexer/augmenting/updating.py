"""Adding our object to the documents of someone else's index, and taking it out again.

The only write is an update of that one field, addressed as the document was found.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from cala_core.errors import CalaError
from indexer.augmenting.documents import FIELD, FORMAT, Addressing, addition_in
from indexer.augmenting.matching import Matcher, Mismatch, start_of
from indexer.backends.cluster.layout import ABOUT, RECORD
from indexer.cluster import bulk
from indexer.cluster.connection import Connection, Json, checked_index_name
from indexer.cluster.failures import ClusterError
from indexer.cluster.mappings import INTEGER, PLACE
from indexer.workspace import Workspace

_MAPPING: Json = {"dynamic": False, "properties": {**PLACE, "format": INTEGER}}
_REMOVAL: Json = {"script": {"source": "ctx._source.remove(params.field)", "params": {"field": FIELD}}}
_OUR_OBJECT: Json = {"exists": {"field": f"{FIELD}.format"}}
_LISTED_FAILURES = 10


class Outcome(Struct):
    """Counts of documents. After a dry run, of what would have happened."""

    documents: int = 0  # that were read
    updated: int = 0
    unchanged: int = 0
    cleared: int = 0  # our object was taken out
    unmatched: list[Mismatch] = []
    vanished: int = 0  # deleted by someone else meanwhile
    failed: int = 0
    failures: list[str] = []  # the first few, each with its reason

    def fail(self, document: str, reason: str) -> None:
        self.failed += 1
        if len(self.failures) < _LISTED_FAILURES:
            self.failures.append(f"{document}: {reason}")


class ForeignIndex:
    """An index or alias of someone else's. Raises `CalaError` unless updating it is safe."""

    def __init__(self, connection: Connection, index: str, addressing: Addressing | None = None) -> None:
        self._connection = connection
        self._index = checked_index_name(index)
        self._addressing = addressing or Addressing()
        self.address = f"{connection.url}/{index}"
        found = connection.get(f"/{index}/_mapping")
        if not found:
            raise CalaError(f"There is no index {self.address}.")
        self._mappings = [concrete["mappings"] for concrete in found.values()]
        for mapping in self._mappings:
            self._check(mapping)

    def start_url(self) -> str:
        """Where to crawl the site that the documents point to."""
        written = filter(None, map(self._addressing.written, self._hits([self._addressing.field])))
        if start := start_of(filter(None, map(self._addressing.meant, written))):
            return start
        raise CalaError(
            f"No document in {self.address} has the URL of a web page in the field {self._addressing.field!r}; "
            "see --url-field and --map."
        )

    def augment(
        self, data: Path | str, *, dry_run: bool = False, progress: Callable[[int], None] = lambda read: None
    ) -> Outcome:
        """Give each document the place that the workspace `data` has for its URL."""
        matcher, outcome = Matcher(Workspace(data), self._addressing), Outcome()
        cleared: set[str] = set()

        def changes() -> Iterator[tuple[Json, Json]]:
            for hit in self._hits([self._addressing.field, FIELD]):
                outcome.documents += 1
                progress(outcome.documents)
                source = hit.get("_source", {})
                old, new = addition_in(source), matcher.addition(self._addressing.written(hit), hit["_id"])
                if new is None:
                    if old and matcher.has_left(old):
                        cleared.add(hit["_id"])
                        yield hit, _REMOVAL
                elif new == old:
                    outcome.unchanged += 1
                elif old is None and FIELD in source:
                    outcome.fail(hit["_id"], f"it has a field {FIELD!r} that cala did not write")
                else:
                    outcome.updated += 1
                    yield hit, {"doc": {FIELD: new}}

        refused = self._apply(changes(), outcome, dry_run)
        outcome.cleared = len(cleared) - sum(document in cleared for document in refused)
        outcome.updated -= sum(document not in cleared for document in refused)
        outcome.unmatched = matcher.mismatches()
        return outcome

    def undo(self, *, dry_run: bool = False, progress: Callable[[int], None] = lambda read: None) -> Outcome:
        """Take our object out of every document. Its mapping stays: no cluster can drop one."""
        outcome = Outcome()

        def changes() -> Iterator[tuple[Json, Json]]:
            for hit in self._hits(False, _OUR_OBJECT):
                outcome.documents += 1
                progress(outcome.documents)
                yield hit, _REMOVAL

        refused = len(self._apply(changes(), outcome, dry_run))
        outcome.cleared = outcome.documents - refused
        return outcome

    def _check(self, mapping: Json) -> None:
        fields, source = mapping.get("properties", {}), mapping.get("_source", {})
        if {ABOUT, RECORD, "words"} <= fields.keys():
            raise CalaError(f"{self.address} was published by cala, so its documents have their places already.")
        if source.get("enabled") is False or source.get("includes") or source.get("excludes"):
            raise CalaError(
                f"{self.address} does not keep the whole `_source` of its documents, so an update would lose fields. "
                "Join at query time instead, with POST /api/augment."
            )
        if FIELD in fields and "format" not in fields[FIELD].get("properties", {}):
            raise CalaError(f"{self.address} has a field {FIELD!r} of its own.")
        if FIELD in fields:
            newer = {"query": {"range": {f"{FIELD}.format": {"gt": FORMAT}}}, "size": 1, "_source": [FIELD]}
            for hit in self._connection.search([self._index], newer, hurried=False)["hits"]["hits"]:
                addition_in(hit["_source"])  # refuses it, before anything is written

    def _hits(self, fields: list[str] | bool, query: Json | None = None) -> Iterator[Json]:
        self._refresh()  # the crawler's last writes may not be visible yet
        return self._connection.scroll(self._index, {"query": query or {"match_all": {}}, "_source": fields})

    def _apply(self, changes: Iterable[tuple[Json, Json]], outcome: Outcome, dry_run: bool) -> list[str]:
        """Return the ids of the documents that did not take their change."""
        if dry_run:
            for _ in changes:
                pass
            return []
        rejections = list(bulk.send(self._connection, "/_bulk", self._operations(changes)))
        for rejection in rejections:
            if rejection.status == 404:
                outcome.vanished += 1
            else:
                outcome.fail(rejection.id, rejection.reason)
        self._refresh()
        return [rejection.id for rejection in rejections]

    def _operations(self, changes: Iterable[tuple[Json, Json]]) -> Iterator[bytes]:
        is_mapped = all(FIELD in mapping.get("properties", {}) for mapping in self._mappings)
        for hit, change in changes:
            if not is_mapped:  # not before there is something to write, since a mapping is for good
                self._connection.request("PUT", f"/{self._index}/_mapping", {"properties": {FIELD: _MAPPING}})
                is_mapped = True
            target = {"_index": hit["_index"], "_id": hit["_id"], "retry_on_conflict": 3}
            yield bulk.operation(
                "update", target | {"routing": hit["_routing"]} if "_routing" in hit else target, change
            )

    def _refresh(self) -> None:
        try:
            self._connection.request("POST", f"/{self._index}/_refresh")
        except ClusterError as error:
            if error.status != 403:  # a role that may only read can still make a dry run
                raise
