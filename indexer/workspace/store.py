"""Writes one site. What a run fetches is staged beside the published copies, and replaces them only at its end."""

import sqlite3
import time
from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import msgpack
from msgspec.structs import replace

from cala_core.page import Page
from indexer.packing import PageOnDisk, Unpacker, unpack_page
from indexer.workspace import read_blocks, read_mined, read_sites
from indexer.workspace.records import Contents, Copy, SiteRecord

_SAVE_EVERY = 1.0  # seconds of work that a kill can cost
_TEXT_IN_MEMORY = 20_000_000  # characters; that of further pages is read again when it is needed


class SiteStore:
    def __init__(self, database: sqlite3.Connection, key: str) -> None:
        self.key = key
        self.record = next((site for site in read_sites(database) if site.key == key), None)
        self.live: dict[str, Copy] = {}
        self.staged: dict[str, Copy] = {}
        self._database = database
        self._run = (self.record.run if self.record else 0) + 1
        self._ids: dict[tuple[str, bytes], int] = {}  # by URL and digest
        self._written: dict[int, Copy] = {}
        self._pages: dict[int, Page] = {}
        self._text_held = 0
        self._saved = time.monotonic()
        self._is_whole = True  # false within a copy, and for good if Ctrl-C or an error strikes there
        decode = msgpack.Decoder(Copy).decode
        for number, run, record in database.execute(
            "SELECT id, run, record FROM copies WHERE site=? ORDER BY run, id", (key,)
        ):
            copy = decode(record)
            (self.staged if run == self._run else self.live)[copy.url] = copy
            self._ids[copy.url, copy.digest] = number
            self._written[number] = copy

    def contents(self) -> Contents:
        """As last published."""
        redirects, hidden = self.mined("redirects"), self.mined("hidden")
        if not (redirects and hidden):
            return Contents()
        leads = msgpack.decode(stored) if (stored := self.mined("leads")) else {}
        return Contents(dict(self.live), msgpack.decode(redirects), set(msgpack.decode(hidden)), leads)

    def mined(self, name: str) -> bytes | None:
        return read_mined(self._database, self.key, name)

    def page(self, copy: Copy) -> Page:
        """A stored page is not kept, so that an unchanged site is never all in memory."""
        number = self._ids[copy.url, copy.digest]
        return self._pages.get(number) or unpack_page(self._load(number), self._blocks)

    def pages(self, contents: Contents) -> list[Page]:
        """All of them, by URL. The means of sharing their blocks are then let go."""
        numbers = [self._ids[url, contents.copies[url].digest] for url in sorted(contents.copies)]
        for number in numbers:
            if number not in self._pages:
                self._hold(number, self._load(number))
        self._unpack.forget()
        return [self._pages[number] for number in numbers]

    def stage(self, copy: Copy, page: bytes = b"", shared: Mapping[bytes, bytes] = {}) -> None:
        """Store a copy. If its URL and digest are known no `page` is needed, and `commit` renews its record."""
        if (copy.url, copy.digest) not in self._ids:
            execute = self._writing().execute
            self._is_whole = False
            row = (self.key, self._run, copy.url, msgpack.encode(copy))
            number = execute("INSERT INTO copies VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
            execute("INSERT INTO pages VALUES (?, ?)", (number, page))
            for name, packed in shared.items():
                if name not in self._blocks:
                    self._blocks[name] = packed
                    execute("INSERT INTO blocks VALUES (?, ?, ?)", (self.key, name, packed))
            self._is_whole = True
            self._ids[copy.url, copy.digest] = number
            self._written[number] = copy
            self._hold(number, page)
        self.save_if_due()

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved > _SAVE_EVERY:
            self.save()

    def save(self) -> None:
        """Make what is staged outlast this process. Half a copy is not kept, since the next run would trust it."""
        if self._is_whole:
            self._database.commit()
        else:
            self._database.rollback()
        self._saved = time.monotonic()

    def discard_staged(self, among: Iterable[Copy] | None = None) -> None:
        """All that is staged, or only that `among` the copies that an earlier run staged. Published ones stay."""
        if among is None:
            numbers = list(self._ids.values())
        else:
            numbers = [self._ids.pop((copy.url, self.staged.pop(copy.url).digest)) for copy in among]
        rows = [(number, self._run) for number in numbers]
        self._writing().executemany("DELETE FROM copies WHERE id=? AND run=?", rows)
        self.save()

    def save_record(self, record: SiteRecord) -> None:
        statement = "INSERT INTO sites VALUES (?, ?) ON CONFLICT DO UPDATE SET record=excluded.record"
        self._writing().execute(statement, (self.key, msgpack.encode(record)))
        self.save()
        self.record = record

    def commit(self, record: SiteRecord, contents: Contents, mined: Mapping[str, bytes]) -> None:
        """Make `contents` the site, all at once. If anything was `mined`, every page has been loaded for it."""
        database = self._writing()
        kept = {self._ids[url, copy.digest]: copy for url, copy in contents.copies.items()}
        renewed = [(msgpack.encode(copy), number) for number, copy in kept.items() if copy != self._written[number]]
        database.executemany("UPDATE copies SET record=? WHERE id=?", renewed)
        gone = [(number,) for number in self._ids.values() if number not in kept]
        database.executemany("DELETE FROM copies WHERE id=?", gone)
        if mined:
            unused = [(self.key, name) for name in self._blocks.keys() - self._unpack.used]
            database.executemany("DELETE FROM blocks WHERE site=? AND digest=?", unused)
            lists = {"redirects": msgpack.encode(contents.redirects), "hidden": msgpack.encode(sorted(contents.hidden))}
            rows = [(self.key, *row) for row in {**mined, **lists}.items()]
            database.executemany("REPLACE INTO mined VALUES (?, ?, ?)", rows)
        if (leads := msgpack.encode(contents.leads)) != self.mined("leads"):
            database.execute("REPLACE INTO mined VALUES (?, 'leads', ?)", (self.key, leads))
        self.save_record(replace(record, run=self._run))

    def delete(self) -> None:
        for table in ("sites", "mined", "copies", "blocks"):
            self._writing().execute(f"DELETE FROM {table} WHERE site=?", (self.key,))
        self.save()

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

    def _hold(self, number: int, packed: bytes) -> None:
        page = self._unpack(packed)
        self._text_held += len(page.text)
        self._pages[number] = page if self._text_held <= _TEXT_IN_MEMORY else PageOnDisk.of(page, number, self._load)

    def _writing(self) -> sqlite3.Connection:
        if not self._database.in_transaction:
            self._database.execute("BEGIN IMMEDIATE")
        return self._database


def find_copy(database: sqlite3.Connection, url: str) -> Copy | None:
    """The newest copy of `url` in any site."""
    row = database.execute("SELECT record FROM copies WHERE url=? ORDER BY id DESC", (url,)).fetchone()
    return msgpack.decode(row[0], type=Copy) if row else None
