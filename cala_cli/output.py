"""A command's result, written where `--out` says."""

import re
from pathlib import Path

import click
import msgspec

from cala_cli.terminal import UNSAFE
from cala_core.errors import CalaError

_UNSAFE_CHARACTER = re.compile(f"[{''.join(map(chr, UNSAFE))}]")


def encode_json(value: object) -> bytes:
    """JSON may hold characters that drive a terminal, so those are escaped too."""
    text = msgspec.json.encode(value).decode()
    return _UNSAFE_CHARACTER.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode()


def write_text(text: str, out: Path | None) -> None:
    """Write UTF-8 to `out`, or else to standard output."""
    if out is None:
        click.echo(text.encode(), nl=False)
        return
    try:
        out.write_bytes(text.encode())
    except OSError as error:
        raise CalaError(f"Cannot write {out}: {error.strerror}.") from error
