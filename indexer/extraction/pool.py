"""The pool of worker processes that extract pages.

The standard pools cannot kill one worker whose parser hangs, and they fork the caller or import its main script. These
workers are plain child processes. They start when they are first needed, and end with their parent.
"""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple, Self, TypeVar

from msgspec import msgpack

from cala_core.errors import CalaError
from indexer.extraction.messages import Extraction, Task, receive, send
from indexer.sources.limits import MAX_EXTRACTION_TIME

T = TypeVar("T")

_MOST_WORKERS = 8  # more would only wait for the one process that stores their pages
_BATCH_BYTES = 2**20
_BATCH_PAGES = 32
_BATCHES_AHEAD = 4  # for each worker


class _Order(NamedTuple):
    task: Task
    size: int  # in bytes
    future: Future[Extraction]


class ExtractionPool:
    """A worker takes several of the waiting tasks at once, since each exchange with it has a price."""

    def __init__(self, seconds: float = MAX_EXTRACTION_TIME, most_workers: int = _MOST_WORKERS) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self._workers = [_Worker(seconds) for _ in range(min(cores, most_workers))]
        self._orders: SimpleQueue[_Order | None] = SimpleQueue()  # None dismisses one worker's thread
        self._blocks: dict[bytes, bytes] = {}

    def __enter__(self) -> Self:
        for worker in self._workers:
            Thread(target=self._serve, args=(worker,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            self._orders.put(None)
            worker.close()

    def submit(self, task: Task, size: int) -> Future[Extraction]:
        """Threads may call this at once."""
        self._orders.put(order := _Order(task, size, Future()))
        return order.future

    def map(self, work: Iterable[tuple[T, Task, int]]) -> Iterator[tuple[T, Extraction]]:
        """Takes tasks, each with a label and its size in bytes. Yields label and extraction, in order."""
        waiting: deque[tuple[T, int, Future[Extraction]]] = deque()
        batches, total = _BATCHES_AHEAD * len(self._workers), 0
        for label, task, size in work:
            waiting.append((label, size, self.submit(task, size)))
            total += size
            while len(waiting) > batches and (total > batches * _BATCH_BYTES or len(waiting) > batches * _BATCH_PAGES):
                label, size, future = waiting.popleft()
                total -= size
                yield label, future.result()
        for label, _, future in waiting:
            yield label, future.result()

    def _serve(self, worker: "_Worker") -> None:
        while batch := self._next_batch():
            try:
                extractions = self._extract(worker, [order.task for order in batch])
            except Exception as error:
                for order in batch:
                    order.future.set_exception(error)
            else:
                for order, extraction in zip(batch, extractions, strict=True):
                    order.future.set_result(extraction)

    def _next_batch(self) -> list[_Order]:
        """Waits for one order, and takes no more than a fair share of the others."""
        if not (first := self._orders.get()):
            return []
        batch, size = [first], first.size
        share = min(_BATCH_PAGES, 1 + self._orders.qsize() // len(self._workers))
        with suppress(Empty):
            while len(batch) < share and size < _BATCH_BYTES:
                if not (order := self._orders.get_nowait()):
                    self._orders.put(None)
                    break
                batch.append(order)
                size += order.size
        return batch

    def _extract(self, worker: "_Worker", tasks: list[Task]) -> list[Extraction]:
        """If the worker dies, each task gets one more try by itself."""
        if (extractions := worker.ask(tasks)) is None:
            refusal = [Extraction(refusal="too slow or too large to read")]
            extractions = [extraction for task in tasks for extraction in worker.ask([task]) or refusal]
        for extraction in extractions:  # a worker sends a block's links only with the first page that shows it
            shared = extraction.shared.items()
            extraction.shared = {name: self._blocks.setdefault(name, links) for name, links in shared}
        return extractions


class _Worker:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def ask(self, tasks: list[Task]) -> list[Extraction] | None:
        """None if the process died of them."""
        process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            send(process.stdin, msgpack.encode(tasks))
            return msgpack.decode(receive(process.stdout), type=list[Extraction])
        except (EOFError, OSError, ValueError):
            self._stop()
            return None

    def close(self) -> None:
        self._is_closed = True
        self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        if not self._is_closed:
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "indexer.extraction.worker", str(self._seconds)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
            with suppress(EOFError, ValueError):
                if process.stdout and receive(process.stdout) and not self._is_closed:
                    return process
        self._stop()
        raise CalaError(f"Cannot start a process to read pages with {sys.executable}.")

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()
