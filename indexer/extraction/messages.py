"""What passes between the pool and its workers."""

from typing import IO

from msgspec import Struct

from cala_core.extract.directives import Directives
from cala_core.extract.selectors import ContentSelectors


class Task(Struct, array_like=True, gc=False):
    url: str
    content_type: str
    selectors: ContentSelectors
    body: bytes = b""
    path: bytes = b""  # a file that the worker opens itself, in place of `body`
    directives: Directives = Directives()
    move: tuple[str, str] | None = None  # the root of a staging site, and the public one that replaces it
    checksum: bytes = b""  # of the stored copy: an equal body is not parsed again


class Extraction(Struct, array_like=True, gc=False):
    checksum: bytes = b""
    body: bytes = b""  # compressed, to be kept
    page: bytes = b""  # from a `Packer`; empty if the page was refused or has not changed
    shared: dict[bytes, bytes] = {}  # the page's long blocks, by digest
    digest: bytes = b""
    needs_script: bool = False
    content_type: str = ""
    directives: Directives = Directives()
    refusal: str = ""


def send(pipe: IO[bytes], message: bytes) -> None:
    """With its length, so that one that was cut short is known."""
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    header = pipe.read(8)
    message = pipe.read(size := int.from_bytes(header))
    if len(header) < 8 or len(message) < size:
        raise EOFError
    return message
