"""Work on a second core that needs all that this process holds, and so is done by a fork of it."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def aside(work: Callable[[], bytes]) -> Iterator[Callable[[], bytes]]:
    """Start `work`, which must only compute, and yield a call, good for one use, that waits for its result.

    That call does the work itself where there is no fork, or the fork has failed. So errors are raised as ever.
    """
    if not (child := _is_safe_to_fork() and _fork(work)):
        yield work
        return
    process, pipe = child
    try:
        with open(pipe, "rb") as answer:  # noqa: PTH123
            yield lambda: _whole(answer.read()) or work()
    finally:
        with suppress(OSError):  # a caller that ignores SIGCHLD has no children to end
            if os.waitpid(process, os.WNOHANG) == (0, 0):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)


def _is_safe_to_fork() -> bool:
    """Another thread could hold a lock for good. Only Linux lists them all, those of C libraries included."""
    threads = Path("/proc/self/task")
    return threads.is_dir() and len(list(threads.iterdir())) == 1 and len(os.sched_getaffinity(0)) > 1


def _fork(work: Callable[[], bytes]) -> tuple[int, int] | None:
    """The child's process id, and the pipe that it answers through."""
    reading, writing = os.pipe()
    try:
        process = os.fork()
    except OSError:  # out of memory or of processes
        os.close(reading)
        os.close(writing)
        return None
    if process:
        os.close(writing)
        return process, reading
    try:
        gc.disable()  # a collection would write to every object, and so copy the parent's memory
        os.close(reading)
        result = work()
        with open(writing, "wb") as answer:  # noqa: PTH123
            answer.write(len(result).to_bytes(8) + result)
    finally:
        os._exit(0)  # the parent's files, connections and buffers are not the child's to close


def _whole(answer: bytes) -> bytes | None:
    return answer[8:] if int.from_bytes(answer[:8]) == len(answer) - 8 else None
