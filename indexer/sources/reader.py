"""A reader process: turns the bodies or files it is sent into packed pages, until its input ends."""

import faulthandler
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from msgspec import msgpack
from msgspec.structs import replace
from xxhash import xxh3_128_digest

from cala_core.extract import PageRefused, extract
from cala_core.page import Page, pack, unpack_links
from indexer.packing import Packer
from indexer.pipes import receive, send
from indexer.sources.limits import MAX_BYTES, TOO_LARGE
from indexer.sources.reading import Reading, Recipe, Task, is_pdf
from indexer.sources.scope import moved
from indexer.sources.sniffing import sniff

_REMEMBERED_BYTES = 32 * 2**20  # of blocks that need not be sent again


class Reader:
    def __init__(self, recipe: Recipe) -> None:
        self._selectors = recipe.selectors
        self._move = recipe.move
        self._packer = Packer()

    def read(self, task: Task) -> Reading:
        try:
            body = _read_file(task.path) if task.path else task.body
            checksum = xxh3_128_digest(xxh3_128_digest(body) + pack((task.content_type, task.directives)))
            if checksum == task.checksum:
                return Reading(checksum)
            return replace(self._pack(checksum, self._extract(task, body)), directives=task.directives)
        except PageRefused as refusal:
            return Reading(refusal=str(refusal))
        except OSError as error:
            return Reading(refusal=str(error.strerror).lower())
        except Exception as error:  # one broken page never stops a run
            return Reading(refusal=f"unreadable ({type(error).__name__})")

    def _extract(self, task: Task, body: bytes) -> Page:
        content_type = task.content_type if is_pdf(task.content_type) else sniff(body, task.content_type)
        if not content_type:
            claim = "is said to be HTML, but" if task.content_type else "has no content type, and"
            raise PageRefused(f"it {claim} is not text")
        if is_pdf(content_type):
            from indexer.sources.pdf import read_pdf

            page = read_pdf(task.url, body)
        else:
            page = extract(task.url, body, task.content_type, self._selectors)
        task.directives.apply_to(page)
        return _move_page(page, self._move) if self._move else page

    def _pack(self, checksum: bytes, page: Page) -> Reading:
        """A block's links go out with the first page that shows it; later pages only name it."""
        if self._packer.remembered > _REMEMBERED_BYTES:
            self._packer = Packer()
        packed, shared = self._packer(page)
        # Not the digest of `packed`, which depends on the pages that this reader has met before.
        return Reading(checksum, packed, shared, xxh3_128_digest(pack(page)), page.needs_script)


def _read_file(name: bytes) -> bytes:
    with open(name, "rb", buffering=0) as file:  # noqa: PTH123
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise PageRefused(TOO_LARGE)
        return file.readall()


def _move_page(page: Page, move: tuple[str, str]) -> Page:
    return replace(
        page,
        url=moved(page.url, move),
        canonical=page.canonical and moved(page.canonical, move),
        refresh=page.refresh and moved(page.refresh, move),
        declared_trail=tuple(moved(url, move) for url in page.declared_trail),
        tagged=tuple(moved(url, move) for url in page.tagged),
        translations=tuple(moved(url, move) for url in page.translations),
        relations=tuple((rel, moved(url, move)) for rel, url in page.relations),
        blocks=tuple(replace(block, packed=_move_links(block.packed, move)) for block in page.blocks),
    )


@lru_cache(maxsize=64)
def _move_links(packed: bytes, move: tuple[str, str]) -> bytes:
    return pack([replace(link, url=moved(link.url, move)) for link in unpack_links(packed)])


@contextmanager
def _ending_after(seconds: float) -> Iterator[None]:
    """Ends the process even from inside a C library; the indexer then refuses the page and starts another."""
    if sys.platform == "win32":
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            yield
            faulthandler.cancel_dump_traceback_later()
    else:  # with no thread to watch the time, `malloc` needs no locks
        signal.signal(signal.SIGALRM, signal.SIG_DFL)  # the parent may ignore or block it
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
        signal.setitimer(signal.ITIMER_REAL, 0)


def serve() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    gc.freeze()
    with suppress(EOFError, BrokenPipeError):
        recipe = msgpack.decode(receive(requests), type=Recipe)
        reader = Reader(recipe)
        send(replies, b"ready")
        while True:
            tasks = msgpack.decode(receive(requests), type=list[Task])
            with _ending_after(recipe.seconds):
                readings = [reader.read(task) for task in tasks]
            send(replies, msgpack.encode(readings))
    os._exit(0)  # nothing is left to flush, and the pipe may be gone


if __name__ == "__main__":
    serve()
