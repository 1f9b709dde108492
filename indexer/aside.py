"""Work on a second core that needs all that this process holds, and so is done by a fork of it."""

import gc
import os
import select
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from indexer.pipes import receive, send


class Aside:
    """`work` must only compute. If no fork has done it, `result` does; so its errors are raised as ever."""

    def __init__(self, work: Callable[[], bytes]) -> None:
        self._work = work
        self._was_started = False
        self._process = 0
        self._pipe: IO[bytes] | None = None
        self._answer: bytes | None = None

    def start(self) -> None:
        """Fork, if that is safe and of use. Only the first call counts, and `stop` must follow."""
        if self._was_started:
            return
        self._was_started = True
        if _is_only_thread() and len(os.sched_getaffinity(0)) > 1:
            with suppress(OSError):  # out of memory, processes or files
                self._fork()

    def has_answered(self) -> bool:
        """Takes an answer that is waiting, so that the fork can end and free its memory."""
        if self._pipe:
            poll = select.poll()
            poll.register(self._pipe, select.POLLIN)
            if poll.poll(0):
                self._receive()
        return self._answer is not None

    def result(self) -> bytes:
        self._was_started = True
        self._receive()
        return self._work() if self._answer is None else self._answer

    def stop(self) -> None:
        process, pipe = self._process, self._pipe
        self._process, self._pipe = 0, None
        if pipe:
            pipe.close()
        with suppress(OSError):  # a caller that ignores SIGCHLD has no children to wait for
            if process and os.waitpid(process, os.WNOHANG) == (0, 0):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)

    def _receive(self) -> None:
        if pipe := self._pipe:
            self._pipe = None
            with pipe, suppress(EOFError):
                self._answer = receive(pipe)

    def _fork(self) -> None:
        reading, writing = os.pipe()
        self._pipe = os.fdopen(reading, "rb")
        caller = os.getpid()
        with os.fdopen(writing, "wb") as answer:
            try:
                self._process = os.fork()
                if not self._process:
                    gc.disable()  # a collection would write to every object, and so copy the parent's memory
                    self._pipe.close()
                    send(answer, self._work())
            finally:
                if os.getpid() != caller:
                    os._exit(0)  # the parent's files, connections and buffers are not the fork's to close


def _is_only_thread() -> bool:
    """In a fork, a lock that another thread held stays held. Only Linux lists all threads, C libraries' included."""
    threads = Path("/proc/self/task")
    return threads.is_dir() and len(list(threads.iterdir())) == 1
