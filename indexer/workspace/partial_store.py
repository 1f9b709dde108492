"""Some pages of a site, to be read and replaced at a cost that does not depend on the others."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from msgspec import msgpack

from cala_core.search.indexing.amendment import Amendment
from indexer.config.decisions import Decisions
from indexer.digests import digest
from indexer.workspace.amendments import save_amendments
from indexer.workspace.records import Contents, SiteRecord, StoredCopy
from indexer.workspace.store import SiteStore

_DIGEST_LENGTH = len(digest())


class PartialStore(SiteStore):
    """`live` and `staged` hold only what has been included. Unused bytes and blocks wait for the next full run."""

    def include(self, urls: Iterable[str]) -> None:
        query = "SELECT id, run, record FROM copies INDEXED BY copies_of_url WHERE url=? AND site=? ORDER BY run, id"
        for url in set(urls) - self.live.keys():
            self._take(self._database.execute(query, (url, self.key)))

    def spread(self, count: int) -> list[str]:
        """The URLs of so many pages from all over the site, by the order in which they were fetched."""
        assert self.record
        run, of_site = self.record.run, "FROM copies INDEXED BY copies_of_site WHERE site=?"
        first, last = (
            self._database.execute(f"SELECT id {of_site} ORDER BY run {way}, id {way}", (self.key,)).fetchone()[0]
            for way in ("ASC", "DESC")
        )
        query = "SELECT url FROM copies NOT INDEXED WHERE id >= ? AND id < ? AND site=? AND run<=? LIMIT 1"
        step = 1 + abs(last - first) // count
        starts = range(min(first, last), max(first, last) + 1, step)
        return [url for at in starts for (url,) in self._database.execute(query, (at, at + step, self.key, run))]

    def amend(
        self,
        record: SiteRecord,
        amendment: Amendment,
        links: Mapping[str, Sequence[str]] = {},
        contents: Contents | None = None,
        decisions: Decisions | None = None,
    ) -> None:
        """All at once. `contents` take the place of what has been included."""
        database = self._writing()
        save_amendments(database, self.key, amendment.nodes, amendment.removed, links)
        if contents:
            for url in self.live.keys() | contents.copies.keys():
                if (copy := contents.copies.get(url)) != self.live.get(url):
                    self._replace(url, copy, record.run)
            self._save_mined(redirects=contents.redirects, hidden=sorted(contents.hidden))
            self._save_mined(missing=sorted(contents.missing))
        if decisions:
            self._save_decisions(decisions)
        self.save_record(record)

    def mined(self, name: str) -> bytes | None:
        return None if name == "leads" else super().mined(name)  # they list the whole sitemap

    def _replace(self, url: str, copy: StoredCopy | None, run: int) -> None:
        kept, execute = self._ids[url, copy.digest] if copy else -1, self._database.execute
        execute("DELETE FROM copies INDEXED BY copies_of_url WHERE url=? AND site=? AND id!=?", (url, self.key, kept))
        execute("UPDATE copies SET run=min(run, ?), record=? WHERE id=?", (run, msgpack.encode(copy), kept))

    def _read_copies(self) -> None:
        """None, until some are included."""

    def _sweep_bodies(self, kept: Iterable[StoredCopy]) -> None:
        """Only all the copies together tell which are unused."""

    @cached_property
    def _blocks(self) -> dict[bytes, bytes]:
        return _Blocks(self._database, self.key)


class _Blocks(dict[bytes, bytes]):
    """Each is read when it is first asked for."""

    def __init__(self, database: sqlite3.Connection, site: str) -> None:
        self._database, self._site = database, site

    def __contains__(self, name: object) -> bool:
        if isinstance(name, bytes) and len(name) == _DIGEST_LENGTH and not super().__contains__(name):
            query = "SELECT digest, packed FROM blocks WHERE site=? AND digest=?"
            self.update(self._database.execute(query, (self._site, name)))
        return super().__contains__(name)

    def get(self, name: bytes) -> bytes | None:  # type: ignore[override]
        return super().get(name) if name in self else None
