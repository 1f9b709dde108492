"""`cala edits`: what was changed on the owner's pages."""

from pathlib import Path

import click

from cala_cli.options import config_option, data_option
from cala_cli.terminal import plain
from indexer.config import Config
from indexer.edits import edited_tables
from indexer.edits.history import History
from indexer.edits.stale import stale_edits
from indexer.searcher import Searcher
from indexer.workspace import require_workspace


@click.command("edits")
@data_option
@config_option
@click.option("--toml", "as_toml", is_flag=True, help="Print cala.toml with the edits written in.")
def command(data: Path, config_path: Path | None, as_toml: bool) -> None:
    """List the edits made on the owner's pages, or write them as cala.toml."""
    require_workspace(data)
    history, config = History(data), Config.load(config_path)
    in_force = history.in_force()
    if as_toml:
        click.echo(config.with_tables(edited_tables(config, in_force.values())).as_toml().encode(), nl=False)
        return
    stale = stale_edits(Searcher.open(data, config), data, in_force)
    for row in history.rows():
        is_undone = row.is_edit and row.id not in in_force
        click.echo(plain(f"{row.id:>4}  {row.time:%Y-%m-%d %H:%M} UTC  {row.summary}{' [undone]' * is_undone}"))
        for reason in stale.get(row.id, ()):
            click.echo(plain(f"      It no longer applies: {reason}"))
    if not history.rows():
        click.echo("Nothing has been edited.", err=True)
