"""Extraction on every core.

The readers are plain child processes, not `multiprocessing`'s: they neither fork a threaded caller nor import its main
script, they start only when there is something to read, and they end with their parent, however that ends.
"""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import LifoQueue
from typing import Self, TypeVar

from msgspec import msgpack

from cala_core.errors import CalaError
from indexer.lanes import Lanes
from indexer.sources.reading import Reading, Recipe, Task, receive, send

T = TypeVar("T")

_MOST_READERS = 8  # more would only wait for the one process that stores their pages
_BATCH_BYTES = 2**20
_BATCH_PAGES = 64
_MALLOC = {"GLIBC_TUNABLES": "glibc.malloc.mxfast=0"}  # a freed tree leaves no crumbs to scatter the next one over


class Readers:
    def __init__(self, recipe: Recipe) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.count = min(cores, _MOST_READERS)
        self._processes = [_Process(recipe) for _ in range(self.count)]
        self._idle: LifoQueue[_Process] = LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        self._blocks: dict[bytes, bytes] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.close()

    def start(self) -> None:
        """Let them all get ready meanwhile, when it is plain that there will be much to read."""
        for process in self._processes:
            process.start()

    def read(self, *tasks: Task) -> list[Reading]:
        """Wait for a free reader and its answers. Threads may call this at once."""
        process = self._idle.get()
        try:
            readings = process.ask(tasks)
            for reading in readings or ():
                reading.shared = {name: self._blocks.setdefault(name, links) for name, links in reading.shared.items()}
        finally:
            self._idle.put(process)
        if readings is not None:
            return readings
        if len(tasks) == 1:
            return [Reading(refusal="too slow or too large to read")]
        return [reading for task in tasks for reading in self.read(task)]

    def read_all(self, work: Iterable[tuple[T, Task, int]]) -> Iterator[tuple[T, Reading]]:
        """Read tasks, each given with a label and its size in bytes. Yields label and reading, in order."""
        waiting: deque[tuple[list[T], Callable[[], list[Reading]]]] = deque()
        with Lanes(self.count) as lanes:
            for labels, tasks in _batches(work):
                waiting.append((labels, lanes.submit(self.read, *tasks)))
                if len(waiting) > 4 * self.count:
                    labels, wait = waiting.popleft()
                    yield from zip(labels, wait(), strict=True)
            for labels, wait in waiting:
                yield from zip(labels, wait(), strict=True)


def _batches(work: Iterable[tuple[T, Task, int]]) -> Iterator[tuple[list[T], list[Task]]]:
    labels: list[T] = []
    tasks, total = [], 0
    for label, task, size in work:
        labels.append(label)
        tasks.append(task)
        if (total := total + size) >= _BATCH_BYTES or len(tasks) == _BATCH_PAGES:
            yield labels, tasks
            labels, tasks, total = [], [], 0
    if tasks:
        yield labels, tasks


class _Process:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._child: subprocess.Popen[bytes] | None = None
        self._is_ready = self._closed = False

    def ask(self, tasks: tuple[Task, ...]) -> list[Reading] | None:
        """None if the process died of them."""
        if not self._is_ready:
            self.start()
            if self._exchange(self._recipe) is None:
                raise CalaError(f"Cannot start a process to read pages with {sys.executable}.")
            self._is_ready = True
        reply = self._exchange(tasks)
        return None if reply is None else msgpack.decode(reply, type=list[Reading])

    def start(self) -> None:
        if not (self._child or self._closed):
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "indexer.sources.reader"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**_MALLOC, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _exchange(self, message: object) -> bytes | None:
        if (child := self._child) and child.stdin and child.stdout:
            with suppress(EOFError, OSError, ValueError):
                send(child.stdin, msgpack.encode(message))
                return receive(child.stdout)
        self._stop()
        return None

    def _stop(self) -> None:
        child, self._child, self._is_ready = self._child, None, False
        if child:
            with suppress(OSError), child:
                child.kill()
