"""Garbage collection for a command that builds one large result, and ends."""

import atexit
import gc

_COLLECT_EVERY = 200_000  # allocations. Nearly all live to the end, and the usual 700 cost a tenth of the time.


def collect_rarely() -> None:
    gc.set_threshold(_COLLECT_EVERY)
    atexit.register(gc.freeze)  # or Python ends with a collection that takes the result apart, object by object
