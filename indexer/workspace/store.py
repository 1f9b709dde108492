"""Writes one site. What a run fetches is staged beside the published copies, and replaces them only at its end."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.model.mined_site import MinedSite
from cala_core.model.page import Page
from indexer.compression import zstd
from indexer.config.decisions import Decisions
from indexer.extraction.messages import Extraction
from indexer.extraction.packing import PageOnDisk, Unpacker, unpack_page
from indexer.workspace import encode_hierarchy, read_blocks, read_decisions, read_mined, read_sites
from indexer.workspace.amendments import clear_amendments
from indexer.workspace.records import Contents, SiteRecord, StoredCopy

_SAVE_EVERY = 1.0  # seconds of work that a kill can cost
_TEXT_IN_MEMORY = 20_000_000  # characters; that of further pages is read again when it is needed

_decode_copy = msgpack.Decoder(StoredCopy).decode


class SiteStore:
    def __init__(self, database: sqlite3.Connection, key: str) -> None:
        self.key = key
        self.record = next((site for site in read_sites(database) if site.key == key), None)
        self.live: dict[str, StoredCopy] = {}
        self.staged: dict[str, StoredCopy] = {}
        self._database = database
        self._run = (self.record.run if self.record else 0) + 1
        self._ids: dict[tuple[str, bytes], int] = {}  # by URL and digest
        self._written: dict[int, StoredCopy] = {}
        self._pages: dict[int, Page] = {}
        self._text_held = 0
        self._saved = time.monotonic()
        self._is_whole = True  # false while a copy is half written, and for good if that is interrupted
        self._read_copies()

    def contents(self) -> Contents:
        """As last published."""
        redirects, hidden = self.mined("redirects"), self.mined("hidden")
        if not (redirects and hidden):
            return Contents()
        leads = msgpack.decode(stored) if (stored := self.mined("leads")) else {}
        dead_ends = msgpack.decode(stored) if (stored := self.mined("dead_ends")) else {}
        return Contents(dict(self.live), msgpack.decode(redirects), set(msgpack.decode(hidden)), leads, dead_ends)

    def mined(self, name: str) -> bytes | None:
        return read_mined(self._database, self.key, name)

    def page(self, copy: StoredCopy) -> Page:
        """A stored page is not kept, so that an unchanged site is never all in memory."""
        number = self._ids[copy.url, copy.digest]
        return self._pages.get(number) or unpack_page(self._load(number), self._blocks)

    def pages(self, contents: Contents) -> list[Page]:
        """All of them, by URL. Then drops the cache by which their equal blocks are one object."""
        numbers = [self._ids[url, contents.copies[url].digest] for url in sorted(contents.copies)]
        for number in numbers:
            if number not in self._pages:
                self._remember(number, self._load(number))
        self._unpack.forget()
        return [self._pages[number] for number in numbers]

    def body(self, copy: StoredCopy) -> bytes:
        """As it was fetched."""
        query = "SELECT body FROM bodies WHERE site=? AND checksum=?"
        return zstd.decompress(self._database.execute(query, (self.key, copy.checksum)).fetchone()[0])

    def decisions(self) -> Decisions | None:
        """Those that it was last published with."""
        return read_decisions(self._database, self.key)

    def lastmods(self) -> dict[str, float]:
        """What the sitemaps said of each URL when it was last asked for: when it had changed, or 0."""
        return msgpack.decode(stored, type=dict[str, float]) if (stored := self.mined("lastmods")) else {}

    def save_lastmods(self, lastmods: dict[str, float]) -> None:
        self._writing()
        self._save_mined(lastmods=lastmods)
        self.save()

    def given_classes(self) -> bytes | None:
        """A site that was fetched only in part keeps the URL classes that it was fetched by."""
        return self.mined("url_classes") if self.record and self.record.focused else None

    def keep(self, new: Iterable[tuple[StoredCopy, Extraction]]) -> None:
        """Stage pages with their bytes. Where URL and digest are known, `commit` only renews the record."""
        for copy, extraction in new:
            execute = self._writing().execute
            self._is_whole = False
            execute("INSERT OR IGNORE INTO bodies VALUES (?, ?, ?)", (self.key, copy.checksum, extraction.body))
            if (copy.url, copy.digest) not in self._ids:
                row = (self.key, self._run, copy.url, msgpack.encode(copy))
                number = execute("INSERT INTO copies VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
                execute("INSERT INTO pages VALUES (?, ?)", (number, extraction.page))
                for name in (name for name in extraction.shared if name not in self._blocks):
                    self._blocks[name] = extraction.shared[name]
                    execute("INSERT INTO blocks VALUES (?, ?, ?)", (self.key, name, self._blocks[name]))
                self._ids[copy.url, copy.digest] = number
                self._written[number] = copy
                self._remember(number, extraction.page)
            self._is_whole = True
        if time.monotonic() - self._saved > _SAVE_EVERY:
            self.save()

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Save what has been kept, however the block ends."""
        try:
            yield
        finally:
            self.save()

    def save(self) -> None:
        """Make what is staged outlast this process. Half a copy is not kept, since the next run would trust it."""
        if self._is_whole:
            self._database.commit()
        else:
            self._database.rollback()
        self._saved = time.monotonic()

    def discard_staged(self, among: Iterable[StoredCopy] | None = None) -> None:
        """All that is staged, or only that `among` the copies that an earlier run staged. Published ones stay."""
        if among is None:
            numbers = list(self._ids.values())
        else:
            numbers = [self._ids.pop((copy.url, self.staged.pop(copy.url).digest)) for copy in among]
        rows = [(number, self._run) for number in numbers]
        self._writing().executemany("DELETE FROM copies WHERE id=? AND run=?", rows)
        if among is None:
            self._sweep_bodies(self.live.values())
        self.save()

    def save_record(self, record: SiteRecord) -> None:
        statement = "INSERT INTO sites VALUES (?, ?) ON CONFLICT DO UPDATE SET record=excluded.record"
        self._writing().execute(statement, (self.key, msgpack.encode(record)))
        self.save()
        self.record = record

    def commit(self, record: SiteRecord, contents: Contents, decisions: Decisions, site: MinedSite | None) -> None:
        """Make `contents` the site, all at once. If it was mined, as `site`, every page has been loaded for that."""
        database = self._writing()
        kept = {self._ids[url, copy.digest]: copy for url, copy in contents.copies.items()}
        renewed = [(msgpack.encode(copy), number) for number, copy in kept.items() if copy != self._written[number]]
        database.executemany("UPDATE copies SET record=? WHERE id=?", renewed)
        gone = [(number,) for number in self._ids.values() if number not in kept]
        database.executemany("DELETE FROM copies WHERE id=?", gone)
        self._sweep_bodies(kept.values())
        if site:
            unused = [(self.key, name) for name in self._blocks.keys() - self._unpack.used]
            database.executemany("DELETE FROM blocks WHERE site=? AND digest=?", unused)
            mined = {
                "hierarchy": encode_hierarchy(site.tree),
                "link_graph": msgpack.encode(site.links),
                "url_classes": site.classes.to_json(),
                "roles": msgpack.encode(site.roles),
            }
            database.executemany("REPLACE INTO mined VALUES (?, ?, ?)", [(self.key, *row) for row in mined.items()])
            clear_amendments(database, self.key)
            self._save_mined(redirects=contents.redirects, hidden=sorted(contents.hidden))
            self._save_decisions(decisions)
        self._save_mined(leads=contents.leads, dead_ends=contents.dead_ends)
        self.save_record(replace(record, run=self._run))

    def delete(self) -> None:
        for table in ("sites", "mined", "copies", "blocks", "bodies", "decisions"):
            self._writing().execute(f"DELETE FROM {table} WHERE site=?", (self.key,))
        self.save()

    def _read_copies(self) -> None:
        self._take(
            self._database.execute("SELECT id, run, record FROM copies WHERE site=? ORDER BY run, id", (self.key,))
        )

    def _take(self, rows: Iterable[tuple[int, int, bytes]]) -> None:
        for number, run, record in rows:
            copy = _decode_copy(record)
            (self.staged if run == self._run else self.live)[copy.url] = copy
            self._ids[copy.url, copy.digest] = number
            self._written[number] = copy

    def _save_mined(self, **values: object) -> None:
        for name, value in values.items():
            if (packed := msgpack.encode(value)) != self.mined(name):
                self._database.execute("REPLACE INTO mined VALUES (?, ?, ?)", (self.key, name, packed))

    def _save_decisions(self, decisions: Decisions) -> None:
        self._database.execute("REPLACE INTO decisions VALUES (?, ?)", (self.key, msgpack.encode(decisions)))

    def _sweep_bodies(self, kept: Iterable[StoredCopy]) -> None:
        used = {copy.checksum for copy in kept}
        stored = self._database.execute("SELECT site, checksum FROM bodies WHERE site=?", (self.key,))
        unused = [row for row in stored if row[1] not in used]
        self._database.executemany("DELETE FROM bodies WHERE site=? AND checksum=?", unused)

    @cached_property
    def _blocks(self) -> dict[bytes, bytes]:
        return read_blocks(self._database, self.key)

    @cached_property
    def _unpack(self) -> Unpacker:
        return Unpacker(self._blocks)

    def _load(self, number: int) -> bytes:
        if not self._database.in_transaction:
            # Or the file is locked anew for every page. `save` ends this; no other writer can come between.
            self._database.execute("BEGIN")
        packed: bytes = self._database.execute("SELECT page FROM pages WHERE id=?", (number,)).fetchone()[0]
        return packed

    def _remember(self, number: int, packed: bytes) -> None:
        page = self._unpack(packed)
        self._text_held += len(page.text)
        self._pages[number] = page if self._text_held <= _TEXT_IN_MEMORY else PageOnDisk.of(page, number, self._load)

    def _writing(self) -> sqlite3.Connection:
        if not self._database.in_transaction:
            self._database.execute("BEGIN IMMEDIATE")
        return self._database


def find_copy(database: sqlite3.Connection, url: str) -> StoredCopy | None:
    """The newest copy of `url` in any site."""
    row = database.execute("SELECT record FROM copies WHERE url=? ORDER BY id DESC", (url,)).fetchone()
    return msgpack.decode(row[0], type=StoredCopy) if row else None
