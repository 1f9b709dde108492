"""A worker process: turns the bodies or files that it is sent into packed pages, until its input ends."""

import faulthandler
import os
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace
from xxhash import xxh3_128_digest

from cala_core.extract.limits import PageRefused
from cala_core.model.page import Page, pack, unpack_links
from cala_core.urls import moved
from indexer.compression import zstd
from indexer.extraction.file_types import sniff
from indexer.extraction.messages import Extraction, Task, receive, send
from indexer.extraction.packing import Packer
from indexer.sources.limits import MAX_BYTES, TOO_LARGE

_REMEMBERED_BYTES = 32 * 2**20  # of blocks that need not be sent again


class Extractor:
    def __init__(self) -> None:
        self._packer = Packer()
        self._compressor = zstd.ZstdCompressor(level=1)

    def extract(self, task: Task) -> Extraction:
        try:
            body = _read_file(Path(os.fsdecode(task.path))) if task.path else task.body
            checksum = xxh3_128_digest(xxh3_128_digest(body) + pack((task.content_type, task.directives)))
            if checksum == task.checksum:
                return Extraction(checksum)
            page = _page(task, body)
        except PageRefused as refusal:
            return Extraction(refusal=str(refusal))
        except OSError as error:
            return Extraction(refusal=str(error.strerror).lower())
        except Exception as error:  # one broken page never stops a run
            return Extraction(refusal=f"unreadable ({type(error).__name__})")
        if self._packer.remembered > _REMEMBERED_BYTES:
            self._packer = Packer()
        packed, shared = self._packer(page)
        kept = self._compressor.compress(body, self._compressor.FLUSH_FRAME)
        digest = xxh3_128_digest(pack(page))  # not that of `packed`, which depends on the pages that came before
        return Extraction(checksum, kept, packed, shared, digest, page.needs_script, task.content_type, task.directives)


def _page(task: Task, body: bytes) -> Page:
    if not (file_type := sniff(body, task.content_type)):
        claim = "is said to be HTML, but" if task.content_type else "has no content type, and"
        raise PageRefused(f"it {claim} is not text")
    page = file_type.extract(task.url, body, task.content_type, task.selectors)
    task.directives.apply_to(page)
    return _move_page(page, task.move) if task.move else page


def _read_file(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise PageRefused(TOO_LARGE)
    return path.read_bytes()


def _move_page(page: Page, move: tuple[str, str]) -> Page:
    return replace(
        page,
        url=moved(page.url, move),
        canonical=page.canonical and moved(page.canonical, move),
        refresh=page.refresh and moved(page.refresh, move),
        declared_trail=tuple(moved(url, move) for url in page.declared_trail),
        metadata=replace(page.metadata, image=moved(page.metadata.image, move)),
        pictures=tuple(replace(picture, url=moved(picture.url, move)) for picture in page.pictures),
        tagged=tuple(moved(url, move) for url in page.tagged),
        translations=tuple(moved(url, move) for url in page.translations),
        relations=tuple((rel, moved(url, move)) for rel, url in page.relations),
        blocks=tuple(replace(block, packed=_move_links(block.packed, move)) for block in page.blocks),
    )


@lru_cache(maxsize=64)
def _move_links(packed: bytes, move: tuple[str, str]) -> bytes:
    return pack([replace(link, url=moved(link.url, move)) for link in unpack_links(packed)])


def serve(seconds: float) -> None:
    """A batch that takes longer ends the process, even from inside a parser. The pool then starts another."""
    requests, replies, extractor = sys.stdin.buffer, sys.stdout.buffer, Extractor()
    sys.stdout = sys.stderr
    with suppress(EOFError, BrokenPipeError), Path(os.devnull).open("w") as nowhere, replies:
        send(replies, b"ready")
        while True:
            tasks = msgpack.decode(receive(requests), type=list[Task])
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            extractions = list(map(extractor.extract, tasks))
            faulthandler.cancel_dump_traceback_later()
            send(replies, msgpack.encode(extractions))


if __name__ == "__main__":
    serve(float(sys.argv[1]))
