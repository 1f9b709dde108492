"""A digest of cala's own code. What other code has made is made again, and nobody has to remember to say so."""

from functools import cache
from pathlib import Path

from indexer.workspace.records import digest

_ROOT = Path(__file__).parent.parent


@cache
def code_version() -> bytes:
    files = (path for package in ("cala_core", "indexer") for path in sorted((_ROOT / package).rglob("*.py")))
    return digest(*map(Path.read_bytes, files))
