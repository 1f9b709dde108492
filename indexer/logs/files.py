"""Finding log files and opening them, compressed or not."""

import bz2
import glob
import gzip
import lzma
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, cast

from msgspec import Struct

from cala_core.errors import CalaError
from indexer.compression import zstd


class TooLarge(CalaError):
    """Logs are past the limit on uploads."""


class LogFile(Struct, frozen=True):
    name: str  # for people
    path: Path | None  # None for standard input
    note: str = ""  # for the reader of a report


def find_logs(arguments: Iterable[str | Path]) -> list[LogFile]:
    """Each argument is a file, a folder (read with all below it), a glob, or `-` for standard input."""
    files = []
    for argument in map(str, arguments):
        if argument == "-":
            files.append(LogFile("standard input", None))
            continue
        matches = [argument] if Path(argument).exists() else sorted(glob.glob(argument, recursive=True))  # noqa: PTH207
        paths = [path for match in matches for path in _below(Path(match))]
        if not paths:
            raise CalaError(f"There are no files in {argument}." if matches else f"There is no file {argument}.")
        files += [LogFile(str(path), path) for path in paths]
    return files


@contextmanager
def open_log(file: LogFile) -> Iterator[tuple[IO[bytes], Path | None]]:
    """Give the file's decompressed bytes, and its path if those are just what lies there."""
    try:
        with open(file.path or sys.stdin.fileno(), "rb", closefd=bool(file.path)) as raw:
            stream = _decompressing(raw)
            yield stream, file.path if stream is raw and file.path and file.path.is_file() else None
    except (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise CalaError(f"{file.name} is damaged or cut short: {error}.") from error
    except OSError as error:
        raise CalaError(f"Cannot read {file.name}: {error.strerror or error}.") from error


def _below(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(inner for inner in path.rglob("*") if inner.is_file() and not inner.name.startswith("."))


def _decompressing(raw: BufferedReader) -> IO[bytes]:
    """The first bytes decide, since standard input has no name and a rotated log's can mislead."""
    magic = raw.peek(4)
    openers = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zX": lzma.open, b"\x28\xb5\x2f\xfd": zstd.open}
    opener: Any = next((opener for start, opener in openers.items() if magic.startswith(start)), None)
    return cast("IO[bytes]", opener(raw)) if opener else raw
