"""Extraction on every core. Readers start when they are first needed, so an unchanged site starts none."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple, Self, TypeVar

from msgspec import msgpack

from cala_core.errors import CalaError
from indexer.lanes import Outcome
from indexer.pipes import receive, send
from indexer.sources.reading import Reading, Recipe, Task
from indexer.sources.spawning import Child, reader_count, start_reader, stop_reader

T = TypeVar("T")

_BATCH_BYTES = 2**20
_BATCH_PAGES = 32
_BATCHES_AHEAD = 4  # for each reader


class _Order(NamedTuple):
    task: Task
    size: int  # in bytes
    outcome: Outcome[Reading]


class Readers:
    """A reader takes several of the waiting tasks at once, since each exchange with it has a price."""

    recipe: Recipe  # to be set before the first task; a source has to be opened to tell it

    def __init__(self, *, eager: bool = False) -> None:
        """`eager` readers get ready at once, when it is plain that there will be much to read."""
        self._eager = eager
        self._processes = [_Process() for _ in range(reader_count())]
        self._orders: SimpleQueue[_Order | None] = SimpleQueue()  # None dismisses one process's thread
        self._blocks: dict[bytes, bytes] = {}

    def __enter__(self) -> Self:
        for process in self._processes:
            if self._eager:
                process.start()
            Thread(target=self._serve, args=(process,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for _process in self._processes:
            self._orders.put(None)
        for process in self._processes:
            process.close()

    def submit(self, task: Task, size: int) -> Callable[[], Reading]:
        """Return a call, good for one use, that waits for the reading. Threads may call this at once."""
        self._orders.put(order := _Order(task, size, Outcome()))
        return order.outcome.wait

    def read_all(self, work: Iterable[tuple[T, Task, int]]) -> Iterator[tuple[T, Reading]]:
        """Read tasks, each given with a label and its size in bytes. Yields label and reading, in order."""
        waiting: deque[tuple[T, int, Callable[[], Reading]]] = deque()
        batches, total = _BATCHES_AHEAD * len(self._processes), 0
        for label, task, size in work:
            waiting.append((label, size, self.submit(task, size)))
            total += size
            while len(waiting) > batches and (total > batches * _BATCH_BYTES or len(waiting) > batches * _BATCH_PAGES):
                label, size, wait = waiting.popleft()
                total -= size
                yield label, wait()
        for label, _, wait in waiting:
            yield label, wait()

    def _serve(self, process: "_Process") -> None:
        while batch := self._next_batch():
            try:
                readings: Sequence[Reading | Exception] = self._read(process, [order.task for order in batch])
            except Exception as error:
                readings = [error] * len(batch)
            for order, reading in zip(batch, readings, strict=True):
                order.outcome.settle(reading)

    def _next_batch(self) -> list[_Order]:
        """Waits for one order, and takes no more than a fair share of the others."""
        if not (first := self._orders.get()):
            return []
        batch, size = [first], first.size
        share = min(_BATCH_PAGES, 1 + self._orders.qsize() // len(self._processes))
        with suppress(Empty):
            while len(batch) < share and size < _BATCH_BYTES:
                if not (order := self._orders.get_nowait()):
                    self._orders.put(None)
                    break
                batch.append(order)
                size += order.size
        return batch

    def _read(self, process: "_Process", tasks: list[Task]) -> list[Reading]:
        """If the process dies, each task gets one more try by itself."""
        if (readings := process.ask(self.recipe, tasks)) is None:
            refusal = [Reading(refusal="too slow or too large to read")]
            readings = [reading for task in tasks for reading in process.ask(self.recipe, [task]) or refusal]
        for reading in readings:
            reading.shared = {name: self._blocks.setdefault(name, links) for name, links in reading.shared.items()}
        return readings


class _Process:
    def __init__(self) -> None:
        self._child: Child | None = None
        self._is_ready = self._closed = False

    def ask(self, recipe: Recipe, tasks: list[Task]) -> list[Reading] | None:
        """None if the process died of them."""
        if not self._is_ready:
            self.start()
            if self._exchange(recipe) is None:
                raise CalaError(f"Cannot start a process to read pages with {sys.executable}.")
            self._is_ready = True
        reply = self._exchange(tasks)
        return None if reply is None else msgpack.decode(reply, type=list[Reading])

    def start(self) -> None:
        if not (self._child or self._closed):
            self._child = start_reader()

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
            stop_reader(child)
