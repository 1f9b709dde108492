"""Adding our object to the documents of someone else's index, and taking it out again.

The only write to a document is an update of that one field, addressed as the document was found.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from cala_core.errors import CalaError
from indexer.augmenting.documents import FIELD, Addressing, addition_in, text_at
from indexer.augmenting.matching import Matcher, Mismatch, start_of
from indexer.augmenting.write_aliases import WriteAliases
from indexer.backends.elastic.layout import ABOUT, RECORD
from indexer.elastic import bulk
from indexer.elastic.connection import Connection, Json, checked_index_name
from indexer.elastic.failures import ClusterError
from indexer.elastic.mappings import INTEGER, PLACE, SEMANTIC_TEXT, UNINDEXED, flattened

# No number is indexed: the owner's search over all fields would find every document by "1".
_PROPERTIES = {name: mapping for name, mapping in PLACE.items() if mapping != INTEGER}
_MAPPING: Json = {"dynamic": False, "properties": {**_PROPERTIES, "format": UNINDEXED}}
_REMOVAL: Json = {"script": {"source": "ctx._source.remove(params.field)", "params": {"field": FIELD}}}
_BLANKING: Json = {"doc": {FIELD: None}}
_LISTED_FAILURES = 10
_SAMPLE = 50  # documents
_OTHER_WAYS = (
    "Leave the index as it is, and join at query time with POST /api/augment or `cala_search.augment`, "
    "or search it with `cala serve --to`."
)


class Outcome(Struct):
    """Counts of documents. After a dry run, of what would have happened."""

    documents: int = 0  # that were read
    updated: int = 0
    unchanged: int = 0
    cleared: int = 0  # our object was taken out
    unmatched: list[Mismatch] = []
    marked_private: int = 0  # which have no place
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
        fields = {name: field for mapping in self._mappings for name, field in flattened(mapping).items()}
        semantic = {name for name, field in fields.items() if field.get("type") == SEMANTIC_TEXT}
        self._check_copies_into(semantic & {name for field in fields.values() for name in field.get("copy_to", ())})
        # Elasticsearch refuses every script in a bulk request to an index that has such a field.
        self._removal = _BLANKING if semantic else _REMOVAL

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
        matcher, outcome = (
            Matcher(Path(data), self._addressing, lambda: self._hits([self._addressing.field])),
            Outcome(),
        )
        cleared: set[str] = set()
        marked: set[str] = set()

        def changes() -> Iterator[tuple[Json, Json]]:
            for hit in self._hits([self._addressing.field, FIELD]):
                outcome.documents += 1
                progress(outcome.documents)
                source = hit.get("_source", {})
                old = addition_in(source)
                is_page, new = matcher.is_page(hit), matcher.addition(hit, old)
                if new == old:
                    outcome.unchanged += is_page
                elif new is None:
                    cleared.add(hit["_id"])
                    yield hit, self._removal
                elif old is None and source.get(FIELD) is not None:
                    outcome.fail(hit["_id"], f"it has a field {FIELD!r} that cala did not write")
                else:
                    if new.site:
                        outcome.updated += 1
                    else:
                        marked.add(hit["_id"])
                    yield hit, {"doc": {FIELD: new}}

        refused = self._apply(changes(), outcome, dry_run)
        outcome.cleared, outcome.marked_private = len(cleared.difference(refused)), len(marked.difference(refused))
        outcome.updated -= sum(document not in cleared and document not in marked for document in refused)
        outcome.unmatched = matcher.mismatches()
        return outcome

    def undo(self, *, dry_run: bool = False, progress: Callable[[int], None] = lambda read: None) -> Outcome:
        """Take our object out of every document. Its mapping stays: no cluster can drop one."""
        outcome = Outcome()

        def changes() -> Iterator[tuple[Json, Json]]:
            for read, hit in enumerate(self._hits([FIELD]), 1):
                progress(read)
                if addition_in(hit.get("_source", {})):
                    outcome.documents += 1
                    yield hit, self._removal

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
                + _OTHER_WAYS
            )
        if FIELD in fields and not self._is_ours(fields[FIELD]):
            raise CalaError(f"{self.address} has a field {FIELD!r} of its own.")

    def _check_copies_into(self, semantic: set[str]) -> None:
        """In the format of Elasticsearch 8.15 to 8.17, which `_source` gives away, an update must repeat the texts."""
        marks = {f"{name}.inference.inference_id": name for name in semantic}
        body = {"size": _SAMPLE, "_source": list(marks)}
        sample = self._connection.search([self._index], body, hurried=False)["hits"]["hits"] if marks else []
        if older := [name for mark, name in marks.items() if any(text_at(hit.get("_source"), mark) for hit in sample)]:
            raise CalaError(
                f"{self.address} copies text into {older[0]!r}, a {SEMANTIC_TEXT} field in the format of before "
                f"Elasticsearch 8.18, so it refuses any update that does not embed that text again. {_OTHER_WAYS}"
            )

    def _is_ours(self, mapping: Json) -> bool:
        """Reads one document's object too, which refuses that of a newer cala before anything is written."""
        body = {"query": {"exists": {"field": FIELD}}, "size": 1, "_source": [FIELD]}
        sample = self._connection.search([self._index], body, hurried=False)["hits"]["hits"]
        return all(addition_in(hit.get("_source", {})) for hit in sample) and "format" in mapping.get("properties", {})

    def _hits(self, fields: list[str]) -> Iterator[Json]:
        self._refresh()  # the crawler's last writes may not be visible yet
        return self._connection.scroll(self._index, {"_source": fields})

    def _apply(self, changes: Iterable[tuple[Json, Json]], outcome: Outcome, dry_run: bool) -> list[str]:
        """Return the ids of the documents that did not take their change."""
        refused = []
        with self._while_it_exists(), closing(WriteAliases(self._connection)) as aliases:
            if dry_run:
                for _ in changes:
                    pass
                return []
            for rejection in bulk.send(self._connection, "/_bulk", self._operations(changes, aliases)):
                if rejection.reason.startswith("index_not_found_exception"):
                    raise ClusterError(rejection.reason, rejection.status)
                refused.append(rejection.id)
                if rejection.status == 404:
                    outcome.vanished += 1
                else:
                    outcome.fail(rejection.id, rejection.reason)
            self._refresh()
        return refused

    @contextmanager
    def _while_it_exists(self) -> Iterator[None]:
        try:
            yield
        except ClusterError as error:
            if error.status != 404:
                raise
            raise CalaError(
                f"{self.address} was deleted or replaced meanwhile. Run this again when your crawler has finished."
            ) from error

    def _operations(self, changes: Iterable[tuple[Json, Json]], aliases: WriteAliases) -> Iterator[bytes]:
        is_mapped = all(FIELD in mapping.get("properties", {}) for mapping in self._mappings)
        for hit, change in changes:
            if not is_mapped:  # not before there is something to write, since a mapping is for good
                self._connection.request("PUT", f"/{self._index}/_mapping", {"properties": {FIELD: _MAPPING}})
                is_mapped = True
            target = {**aliases.target(hit["_index"]), "_id": hit["_id"], "retry_on_conflict": 3}
            yield bulk.operation(
                "update", target | {"routing": hit["_routing"]} if "_routing" in hit else target, change
            )

    def _refresh(self) -> None:
        try:
            self._connection.request("POST", f"/{self._index}/_refresh")
        except ClusterError as error:
            if error.status != 403:  # a role that may only read can still make a dry run
                raise
