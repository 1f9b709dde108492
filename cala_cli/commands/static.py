"""`cala static`: a search that needs no server."""

from pathlib import Path

import click

from cala_cli.options import FOLDER, config_option, data_option
from cala_cli.terminal import plain
from indexer.config import Config
from webui.serverless import write_static


@click.command("static")
@data_option
@config_option
@click.option("--out", type=FOLDER, required=True, help="A folder of its own, such as public/search.")
@click.option("--site", metavar="KEY", help="Only this site, such as example.org/docs/.")
def command(data: Path, config_path: Path | None, out: Path, site: str | None) -> None:
    """Write a search that needs no server.

    It is Pagefind's index of the public pages, with a search page and a dialog that show trails and child links.
    """
    build = write_static(out, data, Config.load(config_path), site)
    for note in build.notes:
        click.echo(plain(note), err=True)
    click.echo(f"Wrote a search of {build.pages:,} pages to {out}.")
    click.echo("Publish that folder with your site, and add this to your pages, with its address in place of FOLDER:")
    click.echo('  <script src="FOLDER/assets/dialog.js" data-static defer></script>')
    click.echo("  <button data-cala-search>Search</button>")
