"""Requests to a cluster: tried again where that can help, and never answered in part."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec import json

from cala_core.errors import CalaError
from indexer.elastic.access import Cluster
from indexer.elastic.failures import ClusterError, Passing, cause, refusal, retrying

if TYPE_CHECKING:
    from indexer.elastic.clients import Client

Json = dict[str, Any]

_JSON, _LINES = "application/json", "application/x-ndjson"
_PATIENT_SECONDS, _HURRIED_SECONDS = 120, 15
_SCROLL_SIZE = 2000
_SCROLL_LIFE = "10m"
_INDEX_NAME = re.compile(r"(?!\.+$)[a-z0-9.][a-z0-9._+-]{0,199}")


def checked_index_name(name: str) -> str:
    """One index or alias. A wildcard or a list would reach indices that the user did not mean."""
    if not _INDEX_NAME.fullmatch(name):
        raise CalaError(f"{name!r} cannot name an index: use small letters, digits, dots, hyphens and underscores.")
    return name


def _timeout(hurried: bool) -> float:
    return _HURRIED_SECONDS if hurried else _PATIENT_SECONDS


class Connection:
    """Connects on first use. Threads may share it. A `hurried` request is one that a visitor may be waiting for."""

    def __init__(self, cluster: Cluster) -> None:
        self.url = cluster.url
        self._cluster = cluster

    @cached_property
    def client(self) -> "Client":
        from indexer.elastic.clients import connect

        try:
            return retrying(lambda: connect(self._cluster), hurried=True)
        except Passing as error:
            if error.status:
                raise
            raise ClusterError(str(error)) from None  # it has never answered, so the address is the likelier fault

    def request(
        self, method: str, path: str, body: Json | None = None, *, hurried: bool = False, **parameters: str
    ) -> Any:
        data = None if body is None else json.encode(body)
        timeout = _timeout(hurried)
        return retrying(lambda: self.client.send(method, path, parameters, data, _JSON, timeout), hurried=hurried)

    def get(self, path: str, *, hurried: bool = False, **parameters: str) -> Json | None:
        """None if there is no such thing."""
        try:
            found: Json = self.request("GET", path, None, hurried=hurried, **parameters)
        except ClusterError as error:
            if error.status == 404:
                return None
            raise
        return found

    def send_lines(self, path: str, lines: bytes, **parameters: str) -> Any:
        """Try once."""
        return self.client.send("POST", path, parameters, lines, _LINES, _PATIENT_SECONDS)

    def search(
        self,
        indices: Sequence[str],
        body: Json,
        *,
        hurried: bool = True,
        search_type: str = "query_then_fetch",
        without: str = "",
    ) -> Json:
        """As a multi-search of one, which names the indices in its body: a URL has room for only a few dozen.

        `without` is the path of a part of the answer that the server need not send.
        """
        parameters = {"filter_path": f"-{without}"} if without else {}
        assert indices  # none would mean all
        lines = b"%b\n%b\n" % (json.encode({"index": indices, "search_type": search_type}), json.encode(body))

        def attempt() -> Json:
            [answer] = self.client.send("POST", "/_msearch", parameters, lines, _LINES, _timeout(hurried))["responses"]
            if "error" in answer:
                raise refusal(self.url, answer.get("status", 500), answer)
            return self._whole(answer)

        return retrying(attempt, hurried=hurried)

    def sources(self, index: str, ids: Sequence[str], field: str) -> dict[str, Any]:
        """One field of those documents that exist, by id."""
        if not ids:
            return {}
        body, parameters = json.encode({"ids": ids}), {"_source_includes": field}

        def attempt() -> dict[str, Any]:
            documents = self.client.send("POST", f"/{index}/_mget", parameters, body, _JSON, _HURRIED_SECONDS)["docs"]
            for document in documents:
                if error := document.get("error"):  # it has no status of its own
                    raise refusal(self.url, 404 if error["type"] == "index_not_found_exception" else 503, document)
            return {document["_id"]: document["_source"][field] for document in documents if document["found"]}

        return retrying(attempt, hurried=True)

    def scroll(self, index: str, body: Json) -> Iterator[Json]:
        """Every hit, as the index was at the start."""
        first = {**body, "size": _SCROLL_SIZE, "sort": ["_doc"]}
        answer = self.request("POST", f"/{index}/_search", first, scroll=_SCROLL_LIFE)
        unread = answer["hits"]["total"]["value"]
        try:
            while hits := self._whole(answer)["hits"]["hits"]:
                yield from hits
                unread -= len(hits)
                if not unread:
                    break
                further = {"scroll": _SCROLL_LIFE, "scroll_id": answer["_scroll_id"]}
                answer = self.request("POST", "/_search/scroll", further)
        finally:
            with suppress(ClusterError):  # it expires by itself
                self.request("DELETE", "/_search/scroll", {"scroll_id": answer.get("_scroll_id")}, hurried=True)
        if unread:  # a request that is tried again skips the answer that was lost
            raise ClusterError(f"{unread} documents of {index} were lost on their way from {self.url}; try again.")

    def _whole(self, answer: Json) -> Json:
        shards = answer["_shards"]
        if answer["timed_out"] or shards["successful"] < shards["total"]:
            reason = next((cause(failure.get("reason")) for failure in shards.get("failures", ())), "no reason given")
            raise Passing(f"The cluster at {self.url} searched only a part of the index ({reason}).")
        return answer
