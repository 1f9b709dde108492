"""The records of a WARC file, plain or compressed, or of the WARC files in a WACZ. A damaged file is refused."""

import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, TypeVar
from zipfile import BadZipFile, ZipFile

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from cala_core.errors import CalaError
from indexer.sources.http.decompression import GZIP_MAGIC

_END_OF_RECORD = b"\r\n\r\n"
_ZIP_MAGIC, _XZ_MAGIC = b"PK\x03\x04", b"\xfd7zXZ\0"

T = TypeVar("T")


def read_records(path: Path, read: Callable[[Any], T]) -> Iterator[T]:
    """What `read` makes of each of warcio's records, once that is known to be whole."""
    with path.open("rb") as file:
        if not file.peek().startswith(_ZIP_MAGIC):
            yield from _read_warc(file, str(path), read)
            return
        try:
            with ZipFile(file) as archive:
                names = sorted(name for name in archive.namelist() if name.endswith((".warc", ".warc.gz")))
                if not names:
                    raise CalaError(f"{path} is a ZIP file, but not a WACZ: it holds no WARC files.")
                for name in names:
                    with archive.open(name) as member:
                        yield from _read_warc(member, f"{name} in {path}", read)
        except (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
            raise CalaError(f"{path} is a truncated, damaged or locked ZIP file, so it was not indexed.") from error


def _read_warc(file: IO[bytes], name: str, read: Callable[[Any], T]) -> Iterator[T]:
    magic = file.read(len(_XZ_MAGIC))
    file.seek(0)
    opener: Any = gzip.open if magic.startswith(GZIP_MAGIC) else lzma.open if magic == _XZ_MAGIC else None
    stream = _Watched(opener(file) if opener else file)
    whole = 0
    try:
        records = WARCIterator(stream)
        for record in records:
            result = read(record)
            while record.raw_stream.read(2**20):
                pass
            if not record.length and record.rec_headers.get_header("Content-Length") != "0":
                raise _Truncated
            if record.raw_stream.limit:
                raise _Truncated
            whole += 1
            yield result
        if records.offset < stream.size or (whole and not stream.tail.endswith(_END_OF_RECORD)):
            raise _Truncated
    except (_Truncated, ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError) as error:
        if not stream.head.startswith(b"WARC/") and (stream.head or not opener):
            raise CalaError(f"{name} is not a WARC file, nor is it a folder or a URL.") from error
        raise CalaError(f"{name} is truncated or damaged after {whole} records, so it was not indexed.") from error


class _Truncated(Exception):
    """In place of `EOFError`, which warcio takes for the proper end of a file."""


class _Watched:
    """A stream that remembers its size and both ends."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.head = self.tail = b""
        self.size = 0

    def read(self, size: int = -1) -> bytes:
        try:
            data: bytes = self._stream.read(size)
        except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
            raise _Truncated from error
        self.head = self.head or data[:8]
        self.tail = (self.tail + data[-8:])[-8:]
        self.size += len(data)
        return data

    def tell(self) -> int:
        return self.size
