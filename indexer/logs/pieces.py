"""A log file as pieces that DuckDB can read, each in one format, or as one table."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from cala_core.errors import CalaError
from indexer.logs.bookmarks import Bookmark
from indexer.logs.files import LogFile, open_log
from indexer.logs.formats.keyed import W3C_HEADER, w3c_layout
from indexer.logs.formats.layout import Layout
from indexer.logs.formats.recognition import recognise
from indexer.logs.masking import masked
from indexer.logs.tables.containers import Table, candidates, stored, table_in
from indexer.logs.tables.headings import why_unfit
from indexer.text_blocks import LONGEST_LINE, blocks_of_lines

SAMPLE = 100  # lines that a format is recognised from
CHUNK = 1 << 20
_SAMPLES = 10  # a server may say much else before its first request
_ARCHIVE = re.compile(rb"PK\x03\x04|.{257}ustar[\0 ]", re.DOTALL)


class NotALog(CalaError):
    pass


class Piece(Struct, frozen=True):
    layouts: tuple[Layout, ...]  # to be tried in turn
    content: Path | str  # the file itself, where it is read in place


def pieces(
    file: LogFile, given: tuple[Layout, ...], in_place: bool, scratch: Path, bookmark: Bookmark
) -> Iterator[Piece | Table]:
    """An empty file has none, and nor has one that the study has read to its end."""
    with open_log(file) as (stream, plain_path):
        later = _chunks(stream, bookmark.reach)
        chunks = chain([first := next(later, b"")], later)
        bookmark.recognise(first)
        if _ARCHIVE.match(first):
            is_workbook = b"xl/" in first
            advice = "a spreadsheet: save it as CSV" if is_workbook else "a zip or tar archive: unpack it"
            raise NotALog(f"{file.name} is {advice} first.")
        if not given and (table := table_in(file.name, first)):
            if in_place and plain_path and not first.startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)):
                bookmark.reach(plain_path.stat().st_size)
                table = replace(table, path=plain_path)
            else:
                table = stored(table, chunks, scratch / "table")
            if not bookmark.is_at_end:
                yield table
            return
        if bookmark.read_before:
            chunks, in_place = chain(bookmark.unread(chunks)), False
        rest = blocks_of_lines(chunks)
        head = next(rest, "")
        blocks = chain([head], rest)
        if not given and (header := W3C_HEADER.search(head)):
            yield from _w3c_pieces(file, header[1], blocks)
        elif layouts := _layouts(file, head, given):
            if in_place and plain_path and not _ends_in_a_long_line(plain_path):
                bookmark.reach(plain_path.stat().st_size)
                yield Piece(layouts, plain_path)
            else:
                yield from (Piece(layouts, block) for block in blocks)


def _ends_in_a_long_line(path: Path) -> bool:
    """DuckDB refuses a line that outgrows its buffer, but drops it without a word if it is the last."""
    with path.open("rb") as file:
        start = file.seek(max(0, path.stat().st_size - 2 * LONGEST_LINE))
        return bool(start) and b"\n" not in file.read().rstrip(b"\r\n")


def _chunks(stream: IO[bytes], reached: Callable[[int], None]) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(CHUNK):
        reached(size := size + len(chunk))
        yield chunk


def _layouts(file: LogFile, head: str, given: tuple[Layout, ...]) -> tuple[Layout, ...]:
    trimmed = (line.lstrip(" \t\0") for line in re.findall("[^\r\n]+", head))
    lines = [line for line in trimmed if line and not line.startswith("#")]
    for start in range(0, min(len(lines), SAMPLE * _SAMPLES), SAMPLE):
        if layouts := recognise(lines[start : start + SAMPLE], given=given):
            return layouts
    if not lines and len(head) < CHUNK / 8:
        return ()
    if not lines or "\0" in lines[0]:
        raise NotALog(f"{file.name} is not an access log: it is no text in UTF-8, or in UTF-16 with a byte-order mark.")
    if reason := next(filter(None, (why_unfit(table.columns) for table in candidates(file.name, head))), None):
        raise NotALog(f"{file.name} {reason}")
    if "<actionDetails>" in head:
        raise NotALog(f"{file.name} is a visit log of Matomo in XML. Export it as JSON or CSV.")
    raise NotALog(
        f"{file.name} is not an access log in a known format, nor a table of page views. "
        f"It begins: {masked(lines[0])[:80]}\nIf it is a log, give its Apache or nginx format string with --format."
    )


def _w3c_pieces(file: LogFile, header: str, blocks: Iterator[str]) -> Iterator[Piece]:
    """The server repeats its header whenever it restarts, and the fields may then differ."""
    for block in blocks:
        start = 0
        for found in W3C_HEADER.finditer(block):
            if found[1] != header:
                yield Piece((w3c_layout(file.name, header),), block[start : found.start()])
                header, start = found[1], found.start()
        yield Piece((w3c_layout(file.name, header),), block[start:])
