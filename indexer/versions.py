"""Digests of cala's own code. What other code has made is made again, and nobody has to remember to say so."""

from functools import cache
from pathlib import Path

from indexer.workspace.records import digest

_ROOT = Path(__file__).parent.parent


def extractor_version() -> bytes:
    return _digest(
        "cala_core/extract/*.py",
        "cala_core/page.py",
        "cala_core/selectors.py",
        "cala_core/urls.py",
        "indexer/sources/reader.py",
        "indexer/sources/pdf.py",
        "indexer/workspace/packing.py",
    )


def publisher_version() -> bytes:
    return _digest("cala_core/**/*.py", "indexer/backends/**/*.py", "indexer/mined_site.py")


@cache
def _digest(*patterns: str) -> bytes:
    return digest(*(path.read_bytes() for pattern in patterns for path in sorted(_ROOT.glob(pattern))))
