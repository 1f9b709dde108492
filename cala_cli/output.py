"""A command's result, written where `--out` says."""

from pathlib import Path

import click

from cala_core.errors import CalaError


def write_text(text: str, out: Path | None) -> None:
    """Write UTF-8 to `out`, or else to standard output."""
    if out is None:
        click.echo(text.encode(), nl=False)
        return
    try:
        out.write_bytes(text.encode())
    except OSError as error:
        raise CalaError(f"Cannot write {out}: {error.strerror}.") from error
