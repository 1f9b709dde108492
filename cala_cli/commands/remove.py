"""`cala remove`: take a page or a site out at once."""

from pathlib import Path

import click

from cala_cli.cluster_options import backends_for, cluster_options
from cala_cli.options import config_option, data_option
from cala_cli.terminal import plain
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.pipeline.removal import remove


@click.command("remove")
@click.argument("url")
@data_option
@config_option
@cluster_options("Also take it out of this Elasticsearch or OpenSearch.")
def command(url: str, data: Path, config_path: Path | None, to: "ClusterBackend | None") -> None:
    """Take a page or a site out at once.

    URL names a page, or only an alias of one. A site's key or home page stands for the whole site,
    and a further host's for that host.
    """
    removal = remove(url, data, Config.load(config_path), backends_for(to))
    if removal.alias_of:
        click.echo(plain(f"Removed {removal.page}. It was another address of {removal.alias_of}, which stays."))
    elif removal.host_pages:
        gone = f"the host of {removal.page}, with its pages ({removal.host_pages:,})"
        click.echo(plain(f"Removed {gone}. If the site still links it, `exclude` keeps it out of later runs."))
    elif removal.page:
        click.echo(plain(f"Removed {removal.page}. If the site still has it, `exclude` keeps it out of later runs."))
    else:
        click.echo(plain(f"Removed the site {removal.site}."))
    for note in removal.notes:
        click.echo(plain(note))
