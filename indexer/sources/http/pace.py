"""How hard one host is pressed: few connections, and fewer when it shows strain."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_CALM_ANSWERS = 20  # in a row, before another connection is opened again
_SLOW_SECONDS = 2.0  # slow for any server
_STRAIN = 3  # times its quickest answer
_NEWEST_WEIGHT = 1 / 4  # in the moving average
_NOISE_SECONDS = 0.2  # a rise below this is not the server's strain


class Pace:
    def __init__(self, connections: int, delay: float) -> None:
        self.connections = connections
        self._most = connections
        self._delay = delay
        self._busy = 0
        self._calm = 0
        self._last_start = self._paused_until = float("-inf")
        self._latency = 0.0  # a moving average
        self._quickest = _SLOW_SECONDS
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until a request may go out, and hold one of the connections meanwhile."""
        with self._lock:
            while (wait := self._time_to_wait()) > 0 or self._busy >= self.connections:
                self._changed.wait(wait if wait > 0 else None)
            self._busy += 1
            self._last_start = time.monotonic()
        try:
            yield
        finally:
            with self._lock:
                self._busy -= 1
                self._changed.notify(self.connections - self._busy)

    def obey(self, crawl_delay: float) -> None:
        """Send one request at a time, `crawl_delay` seconds apart, counting from now."""
        with self._lock:
            self._delay = max(self._delay, crawl_delay)
            self.connections = self._most = 1
            self._last_start = time.monotonic()

    def answered(self, seconds: float) -> None:
        """Take note of how long the server took to begin its answer."""
        with self._lock:
            self._latency += _NEWEST_WEIGHT * (seconds - self._latency)
            self._quickest = min(self._quickest, seconds)
            if self._latency > min(_SLOW_SECONDS, _STRAIN * self._quickest + _NOISE_SECONDS):
                self.connections, self._calm = max(1, self.connections - 1), 0
            elif (calm := self._calm + 1) < _CALM_ANSWERS:
                self._calm = calm
            else:
                self.connections, self._calm = min(self._most, self.connections + 1), 0

    def back_off(self, seconds: float) -> None:
        """Send nothing for `seconds`, and halve the connections."""
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)
            self.connections, self._calm = max(1, self.connections // 2), 0

    def _time_to_wait(self) -> float:
        return max(self._last_start + self._delay, self._paused_until) - time.monotonic()
