"""Logs that arrive in chunks. They wait in a private scratch folder, and only until they are studied."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir
from uuid import UUID, uuid4

from cala_core.errors import CalaError
from indexer.logs.files import LogFile, TooLarge

MOST_FILES = 2000
_PREFIX = "cala-upload-"
_ABANDONED_AFTER = 3600  # seconds without a chunk


class Upload:
    """It lives on disk, so that each chunk may reach another of a server's processes."""

    def __init__(self, name: UUID) -> None:
        self.name = name
        self._folder = Path(gettempdir(), f"{_PREFIX}{name}")

    @classmethod
    def begin(cls) -> "Upload":
        upload = cls(uuid4())
        upload._folder.mkdir(mode=0o700)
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
            self._folder.touch()
        except OSError as error:
            raise CalaError(f"The upload could not be kept: {error.strerror}.") from error

    def files(self, names: Sequence[str]) -> list[LogFile]:
        return [LogFile(name, self._folder / str(number)) for number, name in enumerate(names)]

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def discard_abandoned_uploads() -> None:
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # it is another user's, or has just gone
            if folder.stat().st_mtime < time.time() - _ABANDONED_AFTER:
                shutil.rmtree(folder)
