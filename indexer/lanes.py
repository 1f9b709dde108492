"""A pool of threads that, unlike the standard one, never keeps Ctrl-C waiting for a slow server."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, Self, TypeVar

T = TypeVar("T")

_PROCESSOR = 36  # among the fields of a thread's `stat` that follow its name


class Outcome(Generic[T]):
    """A result or an error, on its way from one thread to one other."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[T | BaseException] = SimpleQueue()
        self.settle = self._queue.put

    def wait(self) -> T:
        if isinstance(result := self._queue.get(), BaseException):
            raise result
        return result


@contextmanager
def on_one_core() -> Iterator[None]:
    """Keep this thread, and those that it starts meanwhile, on the core that it is on. Only Linux can.

    Threads that make many short system calls hand the interpreter's lock over at each. That is slow between cores.
    """
    with ExitStack() as stack:
        with suppress(AttributeError, OSError):
            cores = os.sched_getaffinity(0)
            status = Path("/proc/thread-self/stat").read_bytes().rpartition(b")")[2].split()
            os.sched_setaffinity(0, {int(status[_PROCESSOR])})
            stack.callback(os.sched_setaffinity, 0, cores)
        yield


class Lanes:
    def __init__(self, count: int) -> None:
        self._count = count
        self._closed = False
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        for _ in range(count):
            threading.Thread(target=self._work, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for _lane in range(self._count):
            self._jobs.put(None)

    def submit(self, function: Callable[..., T], *args: Any) -> Callable[[], T]:
        """Start `function` and return a call, good for one use, that waits for its result."""
        outcome: Outcome[T] = Outcome()

        def job() -> None:
            try:
                outcome.settle(function(*args))
            except BaseException as error:
                outcome.settle(error)

        self._jobs.put(job)
        return outcome.wait

    def _work(self) -> None:
        while (job := self._jobs.get()) and not self._closed:
            job()
