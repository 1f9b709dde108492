"""`cala export`: every page and its place, for other programs."""

import sys
from pathlib import Path

import click
import msgspec

from cala_cli.options import data_option
from indexer.workspace.export import export


@click.command("export")
@data_option
@click.option("--site", metavar="KEY", help="Only this site, such as example.org/docs/.")
def command(data: Path, site: str | None) -> None:
    """Write every page as a line of JSON, in tree order."""
    out, encode = sys.stdout.buffer, msgspec.json.Encoder().encode
    out.writelines(encode(page) + b"\n" for page in export(data, site))
    out.flush()
