"""Small files that outlast a power cut, and the naming of a full disk, which SQLite and Tantivy often leave unsaid."""

import errno
import os
import shutil
from pathlib import Path
from typing import TypeVar

import msgspec

from cala_core.errors import CalaError

_NEXT_TO_NOTHING = 2**20  # bytes


class DiskFull(CalaError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"The disk that holds {folder} is full; what was indexed before is unharmed.")


class Versioned(msgspec.Struct):
    format: int


V = TypeVar("V", bound=Versioned)


def read_versioned(path: Path, shape: type[V], newest: int) -> V | None:
    """None if there is no such JSON file. Raises `msgspec.DecodeError` if it is damaged."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CalaError(f"Cannot read {path}: {error.strerror}.") from error
    if msgspec.json.decode(content, type=Versioned).format > newest:
        raise CalaError(f"{path} was written by a newer version of cala: upgrade cala.")
    return msgspec.json.decode(content, type=shape)


def replace_durably(path: Path, data: bytes) -> None:
    """A reader sees the old content or the new, whenever this is interrupted. For one writer at a time."""
    with (draft := path.with_suffix(".draft")).open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make the names in it last. Windows cannot open a folder."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def check_room(folder: Path, error: Exception) -> None:
    """Raise `DiskFull` if that is why a write to `folder` failed. Call it before clearing up, which makes room."""
    is_said = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if is_said or (folder.is_dir() and shutil.disk_usage(folder).free < _NEXT_TO_NOTHING):
        raise DiskFull(folder) from error
