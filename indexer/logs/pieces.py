"""A log file as plain files that DuckDB can read, each in one format."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from msgspec import Struct

from cala_core.errors import CalaError
from indexer.logs.files import LogFile, open_log
from indexer.logs.formats.keyed import W3C_HEADER, w3c_layout
from indexer.logs.formats.layout import Layout
from indexer.logs.formats.recognition import recognise
from indexer.logs.masking import masked

LONGEST_LINE = 256_000
SAMPLE = 100  # lines that a format is recognised from
_SAMPLES = 10  # a server may say much else before its first request
_HEAD = 1 << 20
_BLOCK = 8 << 20


class NotALog(CalaError):
    pass


class Piece(Struct, frozen=True):
    layouts: tuple[Layout, ...]  # to be tried in turn
    content: Path | bytes  # the file itself, where it can be read as it lies


def pieces(file: LogFile, given: tuple[Layout, ...]) -> Iterator[Piece]:
    """An empty file has none."""
    with open_log(file) as (stream, plain_path):
        head = _block(stream, _HEAD)
        blocks = chain([head], iter(lambda: _block(stream, _BLOCK), b""))
        if not given and (header := W3C_HEADER.search(head)):
            yield from _w3c_pieces(file, header[1], blocks)
        elif layouts := _layouts(file, head, given):
            yield from [Piece(layouts, plain_path)] if plain_path else (Piece(layouts, block) for block in blocks)


def _block(stream: IO[bytes], size: int) -> bytes:
    return stream.read(size) + stream.readline(LONGEST_LINE)


def _layouts(file: LogFile, head: bytes, given: tuple[Layout, ...]) -> tuple[Layout, ...]:
    text = head.decode("utf-8-sig", errors="replace")
    trimmed = (line.lstrip(" \t\0") for line in re.findall("[^\r\n]+", text))
    lines = [line for line in trimmed if line and not line.startswith("#")]
    for start in range(0, min(len(lines), SAMPLE * _SAMPLES), SAMPLE):
        if layouts := recognise(lines[start : start + SAMPLE], given=given):
            return layouts
    if not lines and len(head) < _HEAD:
        return ()
    beginning = f" It begins: {masked(lines[0])[:80]}" if lines else ""
    raise NotALog(f"{file.name} is not an access log in UTF-8 and in a known format.{beginning}")


def _w3c_pieces(file: LogFile, header: bytes, blocks: Iterator[bytes]) -> Iterator[Piece]:
    """The server repeats its header whenever it restarts, and the fields may then differ."""

    def piece(content: bytes) -> Piece:
        return Piece((w3c_layout(file.name, header.decode(errors="replace")),), content)

    for block in blocks:
        start = 0
        for found in W3C_HEADER.finditer(block):
            if found[1] != header:
                yield piece(block[start : found.start()])
                header, start = found[1], found.start()
        yield piece(block[start:])
