"""Further processes that answer on the same socket, since one Python process keeps only one core busy."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from cala_core.errors import CalaError

_MOST_BY_DEFAULT = 4
_PATIENCE = 6  # seconds for the requests under way


def default_workers() -> int:
    """Only Linux forks safely whatever a library does next."""
    return min(len(os.sched_getaffinity(0)), _MOST_BY_DEFAULT) if sys.platform == "linux" else 1


@contextmanager
def forked(count: int, work: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Yield a function that starts `work` in `count` further processes, which end with this one.

    They are forked at once, so that they share no connection that this process opens in the meantime.
    """
    if not count:
        yield lambda: None
        return
    if "fork" not in multiprocessing.get_all_start_methods():
        raise CalaError("This system cannot fork, so --workers must be 1.")
    context = multiprocessing.get_context("fork")
    waiting, signalling = context.Pipe(duplex=False)
    processes = [context.Process(target=_run, args=(work, waiting)) for _ in range(count)]
    for process in processes:
        process.start()
    try:
        yield lambda: signalling.send(None)
    finally:
        if waiting.poll():  # otherwise they have not begun, and have nothing to finish
            for process in processes:
                process.terminate()
            for process in processes:
                process.join(_PATIENCE)
        for process in processes:
            process.kill()
            process.join()


def _run(work: Callable[[], None], waiting: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    # A forked process skips exit handlers. Run its own, which delete unfinished uploads, and not the parent's.
    atexit._clear()
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, _stop)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        waiting.poll(None)  # none reads the message, so all see it
        work()
    atexit._run_exitfuncs()


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager sends one, and the parent another
    raise KeyboardInterrupt


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
