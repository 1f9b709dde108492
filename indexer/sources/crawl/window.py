"""How far a crawl runs ahead of the URL whose answer it needs next."""

import threading
from typing import Self

_NARROW, _WIDE = 48, 256  # URLs asked for and not yet taken


class Window:
    """A wide one keeps the workers busy past a slow URL.

    But all in it is fetched and held, even if the site turns out to be down, or to be a trap. So it opens only as
    answers are taken, and stays narrow for suspect URLs and large pages.
    """

    def __init__(self) -> None:
        self.asked = self.taken = 0
        self._is_closed = False
        self._moved = threading.Condition()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._moved:
            self._is_closed = True
            self._moved.notify_all()

    @property
    def has_room(self) -> bool:
        return self.asked - self.taken < min(_NARROW + self.taken, _WIDE)

    @property
    def has_room_for_a_suspect(self) -> bool:
        return self.asked - self.taken < _NARROW

    def advance(self) -> None:
        with self._moved:
            self.taken += 1
            self._moved.notify_all()

    def await_narrow(self, position: int) -> None:
        """Keep a thread from fetching more, until the URL that was asked for after `position` others is nearly due."""
        with self._moved:
            self._moved.wait_for(lambda: self._is_closed or position - self.taken < _NARROW)
