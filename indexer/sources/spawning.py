"""Starts reader processes. It imports next to nothing, so that they can get ready while their parent does.

They are plain child processes, not `multiprocessing`'s: they neither fork a threaded caller nor import its main script,
and they end with their parent, however that ends.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

Child = subprocess.Popen[bytes]

_MOST_READERS = 8  # more would only wait for the one process that stores their pages
_MALLOC = {"GLIBC_TUNABLES": "glibc.malloc.mxfast=0"}  # a freed tree leaves no crumbs to scatter the next one over

_spares: list[Child] = []


def reader_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_READERS)


def start_reader() -> Child:
    with suppress(IndexError):
        return _spares.pop()
    return _spawn()


def stop_reader(child: Child) -> None:
    with suppress(OSError), child:
        child.kill()


@contextmanager
def readers_ahead() -> Iterator[None]:
    """Start the readers that will be asked for, and end those that were not."""
    try:
        with suppress(OSError):  # whoever needs one will meet the same trouble, and explain it
            _spares.extend(_spawn() for _ in range(reader_count()))
        yield
    finally:
        while _spares:
            stop_reader(_spares.pop())


def _spawn() -> Child:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "indexer.sources.reader"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**_MALLOC, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the parent to handle
    )
