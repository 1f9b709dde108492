"""Short names for contents, by which a change is noticed."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from msgspec import msgpack

from cala_core.extract.selectors import ContentSelectors

_ROOT = Path(__file__).parent.parent


def digest(*parts: bytes) -> bytes:
    hasher = sha256()
    for part in parts:
        hasher.update(part)
    return hasher.digest()[:16]


@cache
def code_version() -> bytes:
    """Of cala's own code. What other code has made is made again, and nobody has to remember to say so."""
    patterns = ("cala_core/**/*.py", "cala_core/**/*.toml", "indexer/**/*.py")
    files = (path for pattern in patterns for path in sorted(_ROOT.glob(pattern)))
    return digest(*map(Path.read_bytes, files))


def extractor_version(selectors: ContentSelectors) -> bytes:
    """A page that was extracted under another is extracted again, from the bytes that are kept."""
    return digest(code_version(), msgpack.encode(selectors))
