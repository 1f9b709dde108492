"""Announced pages that could not be refreshed at once. Each is a file, so no lock is needed to add one.

A file's name says when the page was announced, and its time of modification when it is due.
"""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from indexer.disk import replace_durably
from indexer.workspace.database import explained

# A page that fails is tried again after as long as it has waited, within these bounds. All are in seconds.
_SHORTEST_DELAY = 10
_LONGEST_DELAY = 600
_LONGEST_WAIT = 86400


class WaitingPages:
    def __init__(self, data: Path) -> None:
        self._data, self._folder = data, data / "waiting"

    def __bool__(self) -> bool:
        return any(self._folder.glob("*.url"))

    def add(self, urls: Iterable[str]) -> None:
        with explained(self._data):
            self._folder.mkdir(exist_ok=True)
            for url in urls:
                replace_durably(self._folder / f"{int(time.time())}-{os.urandom(8).hex()}.url", url.encode())

    def due(self) -> dict[str, str]:
        """Their URLs, by the names of their entries."""
        found = {}
        for file in sorted(self._folder.glob("*.url")):
            with explained(self._data), suppress(FileNotFoundError):  # another process has just dealt with it
                if file.stat().st_mtime <= time.time():
                    found[file.name] = file.read_text("utf-8", "replace")
        return found

    def settle(self, tried: Iterable[str], failed: Collection[str]) -> None:
        """Of the entries that were `tried`, only those that have `failed` wait on."""
        now = time.time()
        for name in tried:
            waited = now - int(name.partition("-")[0])
            with explained(self._data), suppress(FileNotFoundError):
                if name in failed and waited < _LONGEST_WAIT:
                    os.utime(self._folder / name, (now, now + min(max(waited, _SHORTEST_DELAY), _LONGEST_DELAY)))
                else:
                    (self._folder / name).unlink()
