"""The pages that were announced while a run was writing. Each is a file, so no lock is needed to add one."""

import os
import time
from contextlib import suppress
from pathlib import Path

from indexer.disk import replace_durably
from indexer.workspace.database import explained


class WaitingPages:
    def __init__(self, data: Path) -> None:
        self._data, self._folder = data, data / "waiting"

    def add(self, url: str) -> None:
        with explained(self._data):
            self._folder.mkdir(exist_ok=True)
            replace_durably(self._folder / f"{time.time_ns()}-{os.urandom(4).hex()}.url", url.encode(errors="replace"))

    def urls(self) -> dict[str, str]:
        """By the names of their entries, the oldest first."""
        found = {}
        for file in sorted(self._folder.glob("*.url")):
            with suppress(FileNotFoundError):  # another process has just dealt with it
                found[file.name] = file.read_text("utf-8", "replace")
        return found

    def remove(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)
