"""Whether a folder of the index is still as it was written."""

import json
import os
import sqlite3
import struct
import time
import zlib
from collections.abc import Mapping
from hashlib import file_digest
from mmap import ACCESS_READ, mmap
from pathlib import Path

from msgspec import Struct
from xxhash import xxh3_64

from indexer.backends.embedded.store import RECORDS, Store

Stamp = tuple[int, int, int]  # size, and times of modification and change: no write leaves all three alone

_BACKDATING = 10  # seconds
_SEGMENT_FILES = ("fast", "fieldnorm", "idx", "pos", "store", "term")


class Checksum(Struct, array_like=True):
    digest: str
    stamp: Stamp  # of the file when the digest was taken


def stamps(folder: Path) -> dict[str, Stamp]:
    """Of all files but Tantivy's lock."""
    try:
        with os.scandir(folder) as entries:
            found = {entry.name: entry.stat() for entry in entries if not entry.name.startswith(".")}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return {name: (status.st_size, status.st_mtime_ns, status.st_ctime_ns) for name, status in found.items()}


def take_checksums(folder: Path, linked: Mapping[str, Checksum] = {}) -> dict[str, Checksum]:
    """`linked` are those of the files that its symbolic links lead to, which are not read again."""
    known = {name: checksum.digest for name, checksum in linked.items() if (folder / name).is_symlink()}
    # File times are coarse. Set back, they show even a write that comes within the same tick.
    earlier = time.time() - _BACKDATING
    for name in stamps(folder).keys() - known.keys():
        os.utime(folder / name, (earlier, earlier))
    return {name: Checksum(known.get(name) or _digest(folder / name), stamp) for name, stamp in stamps(folder).items()}


def is_intact(folder: Path, checksums: Mapping[str, Checksum] | None, *, thorough: bool) -> bool:
    """Unless `thorough`, a file that nothing has touched since its checksum was taken is not read."""
    if checksums is None:
        return _looks_intact(folder)
    present = stamps(folder)
    return checksums.keys() <= present.keys() and all(
        (not thorough and present[name] == checksum.stamp) or _digest(folder / name) == checksum.digest
        for name, checksum in checksums.items()
    )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, xxh3_64).hexdigest()


def _looks_intact(folder: Path) -> bool:
    """For a folder without checksums, as version 0.1 wrote them: what the files' own formats can tell."""
    try:
        segments = json.loads((folder / "meta.json").read_bytes())["segments"] if folder.match("site-*") else []
        names = [f"{segment['segment_id'].replace('-', '')}.{kind}" for segment in segments for kind in _SEGMENT_FILES]
        return all(_matches_its_footer(folder / name) for name in names) and Store(folder / RECORDS).is_readable()
    except (FileNotFoundError, LookupError, ValueError, struct.error, sqlite3.DatabaseError):
        return False


def _matches_its_footer(path: Path) -> bool:
    """Tantivy ends a file with JSON that holds the CRC of what precedes, that JSON's length, and a magic number."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content, memoryview(content) as view:
        length, _ = struct.unpack("<II", content[-8:])
        return bool(json.loads(content[-8 - length : -8])["crc"] == zlib.crc32(view[: -8 - length]))
