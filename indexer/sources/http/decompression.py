"""Content codings, undone within a size limit. A stream that stops early is an error, not a short page."""

import re
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import brotli  # type: ignore[import-untyped]

from indexer.compression import zstd
from indexer.extraction.file_types import sniff
from indexer.sources.limits import MAX_BYTES, TOO_LARGE

GZIP_MAGIC = b"\x1f\x8b"
_MOST_MEMBERS = 1000  # each costs a copy of the rest of the body
_DOCUMENT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[a-zA-Z!?]|%PDF-)")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Undecodable(Exception):
    """Its message is the reason."""

    def __init__(self, reason: str, intact: bytes = b"") -> None:
        super().__init__(reason)
        self.intact = intact  # what came before the stream stopped


def decompress(body: bytes, content_encoding: str) -> bytes:
    for coding in reversed(content_encoding.lower().split(",")):
        if body and (coding := coding.strip()) not in ("", "identity"):
            body = _undo(coding, body)
    return body


def _undo(coding: str, body: bytes) -> bytes:
    if coding not in _DECODERS:
        if sniff(body):  # servers put all sorts in this header, such as "none" or "UTF-8"
            return body
        raise Undecodable(f"unknown content encoding {coding[:40]!r}")
    try:
        decoded, is_whole = _DECODERS[coding](body)
    except (zlib.error, brotli.error, zstd.ZstdError):
        if _DOCUMENT.match(body):  # a recorder or a proxy has decoded it and left the header
            return body
        raise Undecodable(f"damaged {coding} body") from None
    if len(decoded) > MAX_BYTES:
        raise Undecodable(TOO_LARGE)
    if not is_whole:
        raise Undecodable(f"{coding} body cut short", decoded)
    return decoded


def _members(start: Callable[[], Any], magic: bytes, body: bytes) -> tuple[bytes, bool]:
    """Decode streams that follow one another. Anything else after a whole stream is ignored, as browsers do."""
    decoded = bytearray()
    for _ in range(_MOST_MEMBERS):
        decoder = start()
        decoded += decoder.decompress(body, MAX_BYTES + 1 - len(decoded))
        body = decoder.unused_data
        if not (decoder.eof and body.startswith(magic) and len(decoded) <= MAX_BYTES):
            return bytes(decoded), decoder.eof
    return bytes(decoded), False


def _deflate(body: bytes) -> tuple[bytes, bool]:
    """The standard asks for zlib's header (RFC 1950), which some servers leave out."""
    has_header = body[0] & 15 == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
    decoder = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    return decoder.decompress(body, MAX_BYTES + 1), decoder.eof


def _brotli(body: bytes) -> tuple[bytes, bool]:
    decoder = brotli.Decompressor()
    return decoder.process(body, output_buffer_limit=MAX_BYTES + 1), decoder.is_finished()


_gzip = partial(_members, partial(zlib.decompressobj, 16 + zlib.MAX_WBITS), GZIP_MAGIC)
_DECODERS: dict[str, Callable[[bytes], tuple[bytes, bool]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": partial(_members, zstd.ZstdDecompressor, _ZSTD_MAGIC),
}
