"""Python's cycle collector during indexing, when nearly all that is allocated lives to the end."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

RARELY = (200_000, 50, 1000)  # the usual thresholds cost a tenth of the time


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """A program that has turned the collector off, or further down, keeps its own setting."""
    before = gc.get_threshold()
    if not 0 < before[0] < RARELY[0]:
        yield
        return
    gc.set_threshold(*RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*before)
