"""`cala export`: every page and its place, or its text, for other programs."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click
import msgspec

from cala_cli.options import data_option
from indexer.workspace.export import export


@click.command("export")
@data_option
@click.option("--site", metavar="KEY", help="Only this site, such as example.org/docs/.")
@click.option("--text", is_flag=True, help="Write the content and the trail of each page that can be found.")
@click.option("--split", is_flag=True, help="With --text: write a line for each heading of a page.")
@click.option("--private", is_flag=True, help="With --text: also write the sites that were fetched with credentials.")
def command(data: Path, site: str | None, text: bool, split: bool, private: bool) -> None:
    """Write every page as a line of JSON, in tree order."""
    if (split or private) and not text:
        raise click.UsageError(f"{'--split' if split else '--private'} needs --text.")
    if not text:
        return _write(export(data, site))

    from indexer.searcher import Searcher  # these bring the search engine
    from indexer.text_export import chosen_sites, export_text

    searcher = Searcher.open(data)
    if not private and (closed := [key for key in chosen_sites(searcher, site) if searcher.sites()[key].private]):
        click.echo(f"Private sites are left out unless you give --private: {', '.join(closed)}", err=True)
    return _write(export_text(data, site, split=split, private=private))


def _write(rows: Iterable[object]) -> None:
    out, encode = sys.stdout.buffer, msgspec.json.Encoder().encode
    out.writelines(encode(row) + b"\n" for row in rows)
    out.flush()
