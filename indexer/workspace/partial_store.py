"""Some pages of a site, to be read and replaced at a cost that does not depend on the others."""

import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.search.indexing.amendment import Amendment
from cala_core.urls import host_key, origin
from indexer.config.decisions import Decisions
from indexer.digests import digest
from indexer.extraction.messages import Extraction
from indexer.sources.scope import Scope
from indexer.workspace.amendments import save_amendments
from indexer.workspace.records import Contents, SiteRecord, StoredCopy
from indexer.workspace.store import SiteStore

_DIGEST_LENGTH = len(digest())
_TEMPLATE_SAMPLE = 30  # pages


class PartialStore(SiteStore):
    """`live` and `staged` hold only what has been included. Unused bytes and blocks wait for the next full run."""

    def __init__(self, database: sqlite3.Connection, key: str) -> None:
        super().__init__(database, key)
        self._included: set[str] = set()

    def contents(self) -> Contents:
        """Its redirects and what its sitemaps list grow with the site, so they are read once. Change none of it."""
        return replace(self._stored_contents, copies=dict(self.live))

    def include(self, urls: Iterable[str]) -> None:
        query = "SELECT id, run, record FROM copies INDEXED BY copies_of_url WHERE url=? AND site=? ORDER BY run, id"
        for url in set(urls) - self._included:
            self._take(self._database.execute(query, (url, self.key)))
            self._included.add(url)

    def include_around(self, urls: Collection[str]) -> None:
        """With what it takes to judge their answers: the pages that they led to, and some that show the template."""
        redirects = self.contents().redirects
        self.include([*urls, *filter(None, map(redirects.get, urls))])
        blocks = {block.packed: block for copy in self.live.values() for block in self.page(copy).blocks}
        self.include([*(link.url for block in blocks.values() for link in block.links), *self.spread(_TEMPLATE_SAMPLE)])

    def keep(self, new: Iterable[tuple[StoredCopy, Extraction]]) -> None:
        fetched = list(new)
        self.include(copy.url for copy, _ in fetched)  # a redirect may have led to a stored page
        super().keep(fetched)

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

    def next_to(self, url: str, count: int) -> list[str]:
        """So many of the site's URLs on either side of `url`, in alphabetical order, on its origin."""
        query = "SELECT url FROM copies INDEXED BY copies_of_url WHERE url > ? AND url < ? AND site=? ORDER BY url"
        sides = ((f"{origin(url)}/", url, "DESC"), (url, f"{origin(url)}0", "ASC"))  # "0" follows "/"
        rows = (self._database.execute(f"{query} {way} LIMIT ?", (*ends, self.key, count)) for *ends, way in sides)
        return [found for side in rows for (found,) in side]

    def amend(
        self,
        record: SiteRecord,
        amendment: Amendment | None = None,
        links: Mapping[str, Sequence[str]] = {},
        *,
        contents: Contents | None = None,
        copies: Mapping[str, StoredCopy | None] = {},
        decisions: Decisions | None = None,
    ) -> None:
        """All at once. `copies` are those that have changed or, as None, gone. Of `contents` it takes all else."""
        database, self._is_whole = self._writing(), False
        if amendment:
            save_amendments(database, self.key, amendment.nodes, amendment.removed, links)
        for url, copy in copies.items():
            self._replace(url, copy, record.run)
        if contents and replace(contents, copies={}) != self._stored_contents:
            del self._stored_contents
            self._save_mined(redirects=contents.redirects, hidden=sorted(contents.hidden))
            self._save_mined(leads=contents.leads, dead_ends=contents.dead_ends)
        if decisions:
            self._save_decisions(decisions)
        self._is_whole = True
        self.save_record(record)

    def _replace(self, url: str, copy: StoredCopy | None, run: int) -> None:
        kept, execute = self._ids[url, copy.digest] if copy else -1, self._database.execute
        execute("DELETE FROM copies INDEXED BY copies_of_url WHERE url=? AND site=? AND id!=?", (url, self.key, kept))
        execute("UPDATE copies SET run=min(run, ?), record=? WHERE id=?", (run, msgpack.encode(copy), kept))

    def _read_copies(self) -> None:
        """None, until some are included."""

    def _sweep_bodies(self, kept: Iterable[StoredCopy]) -> None:
        """Only all the copies together tell which are unused."""

    @cached_property
    def _stored_contents(self) -> Contents:
        return replace(super().contents(), copies={})

    @cached_property
    def _blocks(self) -> dict[bytes, bytes]:
        return _Blocks(self._database, self.key)


def urls_in(database: sqlite3.Connection, site: SiteRecord, scope: Scope, most: int) -> list[str]:
    """Of the site's stored pages in that folder, under any spelling of the host."""
    query = "SELECT url FROM copies INDEXED BY copies_of_url WHERE url >= ? AND url < ? AND site=? AND run<=?"
    folder = host_key(scope.root) + scope.root.removeprefix(scope.origin).removesuffix("/")
    starts = (f"{scheme}://{www}{folder}" for scheme in ("https", "http") for www in ("", "www."))
    rows = (row for start in starts for row in database.execute(query, (start, f"{start}0", site.key, site.run)))
    return list(islice((url for (url,) in rows if scope.own(url)), most))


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
