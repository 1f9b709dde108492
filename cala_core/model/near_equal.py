"""Finds the earlier list of links that a new one nearly equals, without comparing it with them all."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from typing import Generic, TypeVar
from zlib import crc32

from cala_core.model.page import Link

T = TypeVar("T")

_MOST_DIFFERENT = 0.1  # of the new list's length: links that only one of the two has
_SKETCH = 32  # a list is filed under its smallest hashes, most of which a near-equal list shares (MinHash)
_MOST_CANDIDATES = 8


class NearEqualLists(Generic[T]):
    """A mapping whose keys are lists of links that need only be nearly equal."""

    def __init__(self) -> None:
        self._entries: list[tuple[set[int], T]] = []
        self._filed: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_MOST_CANDIDATES))

    def setdefault(self, links: Iterable[Link], value: T) -> T:
        hashes = {crc32(f"{link.url} {link.label}".encode()) for link in links}
        sketch = sorted(hashes)[:_SKETCH]
        candidates = Counter(number for key in sketch for number in self._filed[key])
        for number, _ in candidates.most_common(_MOST_CANDIDATES):
            known, known_value = self._entries[number]
            if len(known ^ hashes) <= _MOST_DIFFERENT * len(hashes):
                return known_value
        for key in sketch:
            self._filed[key].append(len(self._entries))
        self._entries.append((hashes, value))
        return value
