"""Writes a site's indices, and puts them in force.

A site is written to a fresh index. One request then moves the alias to it from the site's earlier index, and that is
the only change that a reader can see, so a writer may die at any moment. Writers of different sites never meet.
A layer is put in force in the same way, but the alias goes on naming the indices below it.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import count

from cala_core.errors import CalaError
from indexer.backends.elastic import vector_fields
from indexer.backends.elastic.layout import (
    ONLY_PUBLIC_PAGES,
    Kind,
    Names,
    VectorField,
)
from indexer.elastic import bulk
from indexer.elastic.connection import Connection, Json
from indexer.elastic.failures import ClusterError


class IndexWriter:
    def __init__(
        self, connection: Connection, url: str, alias: str, check: Callable[[], None], on_switch: Callable[[], None]
    ) -> None:
        """`check` raises if the alias must not be written to. `on_switch` is called whenever it may have moved."""
        self._connection, self._url, self._alias = connection, url, alias
        self._check, self._on_switch = check, on_switch
        self._names = Names(alias)

    def replace(
        self,
        site: str,
        kind: Kind,
        operations: Callable[[VectorField], Iterable[bytes]],
        dimensions: int = 0,
        below: Mapping[str, Json] = {},
    ) -> None:
        """The indices `below` stay, each without the documents that its query finds."""
        self._check()
        index = self._names.fresh(site, kind)
        try:
            self._fill(index, site, operations(self._create(index, dimensions)))
        except BaseException:
            with suppress(ClusterError):  # the site's next publication deletes it otherwise
                self._connection.request("DELETE", f"/{index}", hurried=True)
            raise
        if not self.switch(self._names.pattern(site, kind), index, below):
            raise self.overtaken(site)

    def _create(self, index: str, dimensions: int) -> VectorField:
        """With the first definition that the server accepts. Returns its type of field for vectors."""
        for field, definition in vector_fields.definitions(dimensions):
            try:
                # Writes go through an alias: were the index deleted meanwhile, one to its name would create it anew.
                self._connection.request("PUT", f"/{index}", {**definition, "aliases": {_draft(index): {}}})
            except ClusterError as error:
                if error.status != 400:
                    raise
                if not self.indices(index):  # else it was made by a try whose answer was lost
                    refusal = error
                    continue
            return field
        raise refusal

    def _fill(self, index: str, site: str, operations: Iterable[bytes]) -> None:
        sent = count()
        counted = (item for item, _ in zip(operations, sent, strict=False))
        for rejection in bulk.send(self._connection, f"/{_draft(index)}/_bulk", counted, require_alias="true"):
            if rejection.status == 404:
                raise self.overtaken(site)
            raise ClusterError(
                f"The cluster at {self._url} rejected a document of {site} ({rejection.reason}); "
                f"{self._alias} is as it was."
            )
        self._confirm(index, site, next(sent))

    def _confirm(self, index: str, site: str, sent: int) -> None:
        try:
            self._connection.request("POST", f"/{index}/_refresh")
            held = self._connection.search([index], {"size": 0, "track_total_hits": True}, hurried=False)
        except ClusterError as error:
            if error.status == 404:
                raise self.overtaken(site) from error
            raise
        if missing := sent - held["hits"]["total"]["value"]:
            raise ClusterError(
                f"The cluster at {self._url} accepted but did not keep {missing} of the documents of {site}, "
                f"perhaps because of an ingest pipeline; {self._alias} is as it was."
            )

    def switch(self, pattern: str, successor: str | None, below: Mapping[str, Json] = {}) -> bool:
        """Of the indices that fit `pattern`, leave live only `successor` and those `below`. False if one has gone."""
        tried = None
        while indices := self.indices(pattern):
            live = {index for index, about in indices.items() if self._alias in about["aliases"]}
            if (successor and successor not in indices) or not live.issuperset(below):
                break
            try:
                if actions := self._switching(indices, successor, below):
                    self._connection.request("POST", "/_aliases", {"actions": actions})
            except ClusterError as error:
                # 404: another run changed one of them, or an earlier try did, whose answer was lost.
                if error.status != 404 or indices == tried:
                    raise
                tried = indices
                continue
            finally:
                self._on_switch()
            # Only now, so that a reader whose index has gone finds the alias moved.
            try:
                if earlier := indices.keys() - {successor, *below}:
                    self._connection.request("DELETE", f"/{','.join(earlier)}", ignore_unavailable="true")
            except ClusterError:  # as while a backup is being taken
                if not successor:  # otherwise the site is published, and its next publication deletes them
                    raise
            return True
        return False

    def _switching(self, indices: Json, successor: str | None, below: Mapping[str, Json]) -> list[Json]:
        actions: list[Json] = []
        for index, about in indices.items():
            is_live = self._alias in about["aliases"]
            if index in below:
                rest = {"bool": {"filter": ONLY_PUBLIC_PAGES, "must_not": below[index]}}
                actions.append({"add": {"index": index, "alias": self._alias, "filter": rest}})
            elif index != successor:
                # Deleting a rival's draft in the same step means that of two runs for one site, only one goes live.
                actions.append(
                    {"remove": {"index": index, "alias": self._alias}}
                    if is_live
                    else {"remove_index": {"index": index}}
                )
            elif not is_live:
                actions.append({"add": {"index": index, "alias": self._alias, "filter": ONLY_PUBLIC_PAGES}})
                actions.append({"remove": {"index": index, "alias": _draft(index)}})
        return actions

    def indices(self, pattern: str) -> Json:
        """Those that are ours, live or not, each with its aliases."""
        found = self._connection.get(f"/{pattern}/_alias") or {}
        return {index: aliases for index, aliases in found.items() if self._names.is_own(index)}

    def overtaken(self, site: str) -> CalaError:
        return CalaError(
            f"Another run published or removed {site} in {self._url}/{self._alias} meanwhile; its result stands."
        )


def _draft(index: str) -> str:
    return f"{index}-draft"
