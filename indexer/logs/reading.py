"""Reads log files into the table `requests`, a row for each line."""

import glob
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from indexer.logs.database import Database
from indexer.logs.files import LogFile, TooLarge
from indexer.logs.formats.format_strings import layouts_of
from indexer.logs.formats.layout import Layout, literal
from indexer.logs.formats.recognition import recognise
from indexer.logs.parsing import SCHEMA, insert_requests
from indexer.logs.pieces import LONGEST_LINE, SAMPLE, NotALog, Piece, pieces

_MOST_COPIED = 64 << 20  # bytes of decompressed lines that wait in the scratch folder
_AS_LINES = f"""columns = {{line: 'TEXT'}}, delim = '\n', quote = '', escape = '', header = false, auto_detect = false,
    compression = 'none', hive_partitioning = false, strict_mode = false, buffer_size = 16000000,
    max_line_size = {LONGEST_LINE}, store_rejects = true, rejects_line_size_limit = 1000"""
_FORMATS_IN_A_FILE = 20
_LINES_OF_A_FORMAT = 5  # fewer lines that differ from the rest of their file are damage, not another format


class LogReader:
    """Files are numbered as given. Those of one format are read together: a query costs more than a small file."""

    def __init__(
        self, db: Database, files: Sequence[LogFile], asset_endings: Iterable[str], format: str | None
    ) -> None:
        self.formats: list[dict[str, None]] = [{} for _ in files]  # the names of each file's, in order
        self.refusals: dict[str, NotALog] = {}  # by the name of the file
        self._db = db
        self._files = files
        self._asset_endings = sorted(asset_endings)
        self._given = layouts_of(format) if format else ()
        self._waiting: dict[Layout, list[tuple[int, Path]]] = defaultdict(list)
        self._second_tries: dict[Layout, set[int]] = defaultdict(set)
        self._copies: list[Path] = []

    def read(self, limit_mb: int | None, progress: Callable[[str], None]) -> None:
        # Keeping the order costs a tenth of the time, and only the search for duplicates needs each file's first line.
        self._db.run(f"{SCHEMA}; SET preserve_insertion_order = {len(self._files) > 1}")
        size = copied = 0
        for number, file in enumerate(self._files):
            progress(f"Reading {file.name}")
            try:
                for piece in pieces(file, self._given):
                    size += piece.content.stat().st_size if isinstance(piece.content, Path) else len(piece.content)
                    if limit_mb and size > limit_mb * 1_000_000:
                        raise TooLarge(f"The logs come to more than {limit_mb:,} MB once decompressed.")
                    copied += self._add(number, piece)
                    if copied > _MOST_COPIED:
                        self._read_waiting()
                        copied = 0
            except NotALog as refusal:
                self.refusals[file.name] = refusal
        self._read_waiting()
        for layout, numbers in self._second_tries.items():
            self._try_again(numbers, layout)
        if not self._given:
            mixed = f"FROM requests WHERE fate = 'skipped' GROUP BY file HAVING count(*) >= {_LINES_OF_A_FORMAT}"
            for (number,) in self._db.rows(f"SELECT file {mixed}"):
                self._read_other_formats(number)

    def _add(self, number: int, piece: Piece) -> int:
        """Return the number of bytes copied."""
        first, *others = piece.layouts
        self.formats[number][first.name] = None
        for layout in others:
            self._second_tries[layout].add(number)
        if isinstance(piece.content, Path):
            self._waiting[first].append((number, piece.content))
            return 0
        copy = self._db.scratch / f"{len(self._copies)}.log"
        copy.write_bytes(piece.content)
        self._copies.append(copy)
        self._waiting[first].append((number, copy))
        return len(piece.content)

    def _read_waiting(self) -> None:
        for layout, waiting in self._waiting.items():
            numbers = [number for number, _ in waiting]
            paths = ", ".join(literal(glob.escape(str(path.absolute()))) for _, path in waiting)
            source = f"read_csv([{paths}], {_AS_LINES})"
            self._insert(f"SELECT {numbers}[file_index::INT + 1] AS file, line FROM {source}", layout)
            self._db.run(
                f"""INSERT INTO requests (file, fate, fingerprint, line)
                SELECT DISTINCT ON (file_id, line) {numbers}[file_id::INT + 1], 'unreadable', hash(csv_line), csv_line
                FROM reject_errors;
                DROP TABLE reject_errors; DROP TABLE reject_scans"""
            )
        self._waiting.clear()
        while self._copies:
            self._copies.pop().unlink()

    def _insert(self, lines: str, layout: Layout) -> None:
        self._db.run(insert_requests(lines, layout, self._asset_endings, fingerprints=len(self._files) > 1))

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
