"""Writing to an index that its owner may delete at any moment.

A cluster answers a write to a missing index by creating it. An alias goes with its index, and a write that has
`require_alias` creates nothing.
"""

from contextlib import suppress
from secrets import token_hex

from indexer.elastic.connection import Connection, Json
from indexer.elastic.failures import ClusterError


class WriteAliases:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._aliases: dict[str, str | None] = {}

    def target(self, index: str) -> Json:
        """What names `index` in a bulk operation."""
        if index not in self._aliases:
            alias = self._aliases[index] = f"{index}-cala-{token_hex(4)}"
            try:
                self._change("add", index, alias)
            except ClusterError as error:
                if error.status != 403:  # a role may cover the index's own name alone
                    raise
                self._aliases[index] = None
        return {"_index": name, "require_alias": True} if (name := self._aliases[index]) else {"_index": index}

    def close(self) -> None:
        for index, alias in self._aliases.items():
            if alias:
                with suppress(ClusterError):  # it has gone with its index, or another error is on its way
                    self._change("remove", index, alias)

    def _change(self, action: str, index: str, alias: str) -> None:
        self._connection.request("POST", "/_aliases", {"actions": [{action: {"index": index, "alias": alias}}]})
