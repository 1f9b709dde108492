"""`cala remove`: take a page or a site out at once."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cala_cli.cluster_options import backends_for, cluster_options
from cala_cli.options import config_option, data_option

if TYPE_CHECKING:
    from indexer.backends.cluster import ClusterBackend


@click.command("remove")
@click.argument("url")
@data_option
@config_option
@cluster_options("Also take it out of this Elasticsearch or OpenSearch.")
def command(url: str, data: Path, config_path: Path | None, to: "ClusterBackend | None") -> None:
    """Take a page or a site out at once.

    URL names a page, under any of its addresses. A site's key or home page stands for the whole site.
    """
    from indexer.config import Config
    from indexer.removal import remove

    removal = remove(url, data, Config.load(config_path), backends_for(to))
    if removal.page:
        click.echo(f"Removed {removal.page}. If the site still has it, `exclude` keeps it out of later runs.")
    else:
        click.echo(f"Removed the site {removal.site}.")
    for address in removal.remains_in:
        click.echo(f"It is still published in {address}, which was not given with --to.", err=True)
