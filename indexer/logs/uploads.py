"""Logs that arrive in chunks. They wait in a private scratch folder, and only until they are studied."""

import atexit
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir
from threading import Event, Thread
from uuid import UUID, uuid4

from cala_core.errors import CalaError
from indexer.logs.files import LogFile, TooLarge

MOST_FILES = 2000
_PREFIX = "cala-upload-"
_ABANDONED_AFTER = 180.0  # seconds without a chunk
_LOOKS = 10  # at the folder, within that time


class Upload:
    """It lives on disk, so that each chunk may reach another of a server's processes."""

    def __init__(self, name: UUID) -> None:
        self.name = name
        self._folder = Path(gettempdir(), f"{_PREFIX}{name}")

    @classmethod
    def begin(cls) -> "Upload":
        upload = cls(uuid4())
        upload._folder.mkdir(mode=0o700)
        atexit.register(upload.discard)
        _watch(upload._folder)
        return upload

    def write(self, number: int, offset: int, chunk: bytes, limit_mb: int) -> None:
        """Add the next chunk to file `number`."""
        path = self._folder / str(number)
        try:
            if sum(file.stat().st_size for file in self._folder.iterdir()) + len(chunk) > limit_mb * 1_000_000:
                raise TooLarge(f"The logs come to more than {limit_mb:,} MB.")
            with path.open("ab") as file:
                if file.tell() != offset:
                    raise CalaError("A part of the upload was lost or sent twice. Try again.")
                file.write(chunk)
            os.utime(self._folder)
        except FileNotFoundError as error:
            raise CalaError("The upload stalled for too long, and was deleted. Try again.") from error
        except OSError as error:
            raise CalaError(f"The upload could not be kept: {error.strerror}.") from error

    @contextmanager
    def files(self, names: Sequence[str]) -> Iterator[list[LogFile]]:
        """They stay for as long as the study takes."""
        done = Event()

        def keep() -> None:
            with suppress(OSError):
                while not done.wait(_ABANDONED_AFTER / _LOOKS):
                    os.utime(self._folder)

        Thread(target=keep, daemon=True).start()
        try:
            yield [LogFile(name, self._folder / str(number)) for number, name in enumerate(names)]
        finally:
            done.set()

    def check_wanted(self) -> None:
        """The request that cancels a study may reach another process, and can only take its files away."""
        if not self._folder.exists():
            raise CalaError("The study was cancelled, and nothing was kept.")

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def watch_earlier_uploads() -> None:
    """For a server that starts: those of one that was killed have nobody left to remove them."""
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        _watch(folder)


def _watch(folder: Path) -> None:
    """Remove the folder once chunks stop coming. A browser that dies cannot say so."""

    def wait() -> None:
        with suppress(OSError):  # it has gone, or is another user's
            while time.time() - folder.stat().st_mtime < _ABANDONED_AFTER:
                time.sleep(_ABANDONED_AFTER / _LOOKS)
            shutil.rmtree(folder)

    Thread(target=wait, daemon=True).start()
