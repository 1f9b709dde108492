"""Knowing a log that a study has read before, under any name and compressed or not, and where to go on in it."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

_HEAD = 1 << 16  # bytes
_W3C_HEADER = re.compile(rb"#Fields:[^\n]*\n")


class ReadLog(Struct, frozen=True):
    digest: str  # of its head
    size: int  # in bytes, once decompressed


class Bookmark:
    """A log only grows, so one that begins as an earlier one did is that log."""

    def __init__(self, earlier: Sequence[ReadLog], on_reaching: Callable[[], None]) -> None:
        self.size = 0  # as far as is known yet
        self.read_before = 0
        self._earlier = earlier
        self._on_reaching = on_reaching
        self._digest = ""

    def recognise(self, first_bytes: bytes) -> None:
        head = first_bytes[:_HEAD]
        self._digest = xxh3_64_hexdigest(head)
        sizes = (log.size for log in self._earlier if log.digest == xxh3_64_hexdigest(head[: log.size]))
        self.read_before = max(sizes, default=0)

    def reach(self, size: int) -> None:
        self.size = size
        self._on_reaching()

    @property
    def is_at_end(self) -> bool:
        return 0 < self.size <= self.read_before

    @property
    def log(self) -> ReadLog:
        return ReadLog(self._digest, self.size)

    def unread(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """What the log has gained, after as much of its start as it takes to read that."""
        header, left = b"", self.read_before
        for chunk in chunks:
            if left == self.read_before and chunk.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
                header = chunk[:2]
            header = [header, *_W3C_HEADER.findall(chunk, 0, left)][-1]
            if left < len(chunk):
                yield header + chunk[left:]
                header = b""
            left = max(0, left - len(chunk))
