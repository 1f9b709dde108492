"""Reads log files into the table `requests`, a row for each line."""

import glob
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from uuid import uuid4

import duckdb
from msgspec.structs import replace

from cala_core.errors import CalaError
from indexer.logs.bookmarks import Bookmark, ReadLog
from indexer.logs.database import Database
from indexer.logs.files import LogFile, TooLarge
from indexer.logs.formats.format_strings import layouts_of
from indexer.logs.formats.layout import Layout, literal
from indexer.logs.formats.recognition import recognise
from indexer.logs.parsing import SCHEMA, TRUST_FORWARDING, cut_lines, cut_rows, insert_requests
from indexer.logs.pieces import CHUNK, SAMPLE, NotALog, Piece, pieces
from indexer.logs.settings import LogSettings
from indexer.logs.tables import page_views
from indexer.logs.tables.containers import Table

_MOST_COPIED = 64 << 20  # characters of decoded lines that wait in the scratch folder
# Decoding may treble a chunk, which then joins the start of its first line. A larger buffer is slower to allocate.
_AS_LINES = f"""columns = {{line: 'TEXT'}}, delim = '\n', quote = '', escape = '', header = false, auto_detect = false,
    compression = 'none', hive_partitioning = false, strict_mode = false, buffer_size = {4 * CHUNK},
    max_line_size = {4 * CHUNK}"""
_FORMATS_IN_A_FILE = 20
_LINES_OF_A_FORMAT = 5  # fewer lines that differ from the rest of their file are damage, not another format

_Batches = dict[Layout, dict[int, Path]]  # what waits to be read, by the number of its file


class LogReader:
    """Files are numbered as given. Those of one format are read together: a query costs more than a small file."""

    def __init__(
        self,
        db: Database,
        files: Sequence[LogFile],
        asset_endings: Iterable[str],
        settings: LogSettings,
        limit_mb: int | None,
        read_before: Sequence[ReadLog] = (),
    ) -> None:
        self.formats: list[dict[str, None]] = [{} for _ in files]  # the names of each file's, in order
        self.refusals: dict[str, NotALog] = {}  # by the name of the file
        self.not_utf8: dict[str, None] = {}  # the names of files that have such bytes
        self.tables: set[int] = set()  # the files that are tables of page views
        self.bookmarks = [Bookmark(read_before, self._check_size) for _ in files]
        self._db = db
        self.files = files
        self._asset_endings = sorted(asset_endings)
        self._given = layouts_of(settings.format) if settings.format else ()
        self._date_order = settings.date_order
        self._limit_mb = limit_mb
        self._in_place: _Batches = defaultdict(dict)
        self._copies: _Batches = defaultdict(dict)
        self._copied = 0
        self._second_tries: dict[Layout, set[int]] = defaultdict(set)

    def read(self, progress: Callable[[str], None]) -> None:
        # Keeping the order costs a tenth of the time, and only the search for duplicates needs each file's first line.
        self._db.run(f"{SCHEMA}; SET preserve_insertion_order = {len(self.files) > 1}")
        for number, file in enumerate(self.files):
            progress(f"Reading {file.name}")
            self._open(number, in_place=True)
        for layout, paths in self._in_place.items():
            try:
                self._read(layout, paths)
            except (duckdb.InvalidInputException, duckdb.NotImplementedException):
                # DuckDB reads only UTF-8, in lines shorter than its buffer. It has inserted nothing.
                for number in paths:
                    self._open(number, in_place=False)
        self._read_copies()
        for layout, numbers in self._second_tries.items():
            self._try_again(numbers, layout)
        if not self._given:
            mixed = f"FROM requests WHERE fate = 'skipped' GROUP BY file HAVING count(*) >= {_LINES_OF_A_FORMAT}"
            for (number,) in self._db.rows(f"SELECT file {mixed}"):
                self._read_other_formats(number)
        self._db.run(TRUST_FORWARDING)

    def _open(self, number: int, in_place: bool) -> None:
        file = self.files[number]
        try:
            for piece in pieces(file, self._given, in_place, self._db.scratch, self.bookmarks[number]):
                if isinstance(piece, Table):
                    self._read_table(number, piece)
                else:
                    self._add(number, piece)
        except NotALog as refusal:
            self.refusals[file.name] = refusal

    def _read_table(self, number: int, table: Table) -> None:
        try:
            views = page_views(self._db, table, self._date_order)
            self._insert_cut(cut_rows(views.rows, number), views.layout)
        except (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.BinderException) as error:
            # The quick ways take only UTF-8, and only whole rows. They have inserted nothing.
            if table.path == self.files[number].path:
                return self._open(number, in_place=False)
            if table.container == "CSV" and not table.is_ragged:
                return self._read_table(number, replace(table, is_ragged=True))
            # DuckDB's message may quote a row, with its visitor.
            raise CalaError(f"{table.name} is damaged or cut short: it is no whole {table.container}.") from error
        self.formats[number][views.layout.name] = None
        self.tables.add(number)
        if table.path != self.files[number].path and self._db.value(
            f"SELECT bool_or(contains(request, chr(65533))) FROM requests WHERE file = {number}"
        ):
            self.not_utf8[table.name] = None
        return None

    def _check_size(self) -> None:
        if self._limit_mb and sum(bookmark.size for bookmark in self.bookmarks) > self._limit_mb * 1_000_000:
            raise TooLarge(f"The logs come to more than {self._limit_mb:,} MB once decompressed.")

    def _add(self, number: int, piece: Piece) -> None:
        first, *others = piece.layouts
        self.formats[number][first.name] = None
        for layout in others:
            self._second_tries[layout].add(number)
        if isinstance(piece.content, Path):
            self._in_place[first][number] = piece.content
            return
        if "\N{REPLACEMENT CHARACTER}" in piece.content:
            self.not_utf8[self.files[number].name] = None
        copy = self._copies[first].setdefault(number, self._db.scratch / f"{uuid4()}.log")
        with copy.open("a", encoding="utf-8", newline="") as file:
            self._copied += file.write(piece.content)
        if self._copied > _MOST_COPIED:
            self._read_copies()

    def _read_copies(self) -> None:
        for layout, paths in self._copies.items():
            self._read(layout, paths)
            for path in paths.values():
                path.unlink()
        self._copies.clear()
        self._copied = 0

    def _read(self, layout: Layout, paths: dict[int, Path]) -> None:
        names = ", ".join(literal(glob.escape(str(path.absolute()))) for path in paths.values())
        source = f"read_csv([{names}], {_AS_LINES})"
        self._insert(f"SELECT {[*paths]}[file_index::INT + 1] AS file, line FROM {source}", layout)

    def _insert(self, lines: str, layout: Layout) -> None:
        self._insert_cut(cut_lines(lines, layout), layout)

    def _insert_cut(self, cut: str, layout: Layout) -> None:
        self._db.run(insert_requests(cut, layout, self._asset_endings, fingerprints=len(self.files) > 1))

    def _try_again(self, numbers: Iterable[int], layout: Layout) -> None:
        skipped = f"requests WHERE fate = 'skipped' AND file IN ({', '.join(map(str, numbers))})"
        if self._db.value(f"CREATE OR REPLACE TABLE again AS SELECT file, line FROM {skipped}"):
            self._db.run(f"DELETE FROM {skipped}")
            self._insert("FROM again", layout)

    def _read_other_formats(self, number: int) -> None:
        """A server's format may have been changed, or several servers' logs joined in one file."""
        for _ in range(_FORMATS_IN_A_FILE):
            sample = self._db.rows(
                f"SELECT line FROM requests WHERE fate = 'skipped' AND file = {number} LIMIT {SAMPLE}"
            )
            layouts = recognise([line for (line,) in sample], at_least=max(_LINES_OF_A_FORMAT, len(sample) // 3))
            if not layouts or layouts[0].name in self.formats[number]:
                return
            self.formats[number][layouts[0].name] = None
            for layout in layouts:
                self._try_again([number], layout)
