"""`cala publish`: from the workspace to the search indexes, fetching nothing."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cala_cli.cluster_options import backends_for, cluster_options
from cala_cli.options import config_option, data_option

if TYPE_CHECKING:
    from indexer.backends.cluster import ClusterBackend


@click.command("publish")
@data_option
@config_option
@cluster_options("Also publish to this Elasticsearch or OpenSearch.")
@click.option("--forget", multiple=True, metavar="URL", help="Stop keeping this cluster up to date.")
def command(data: Path, config_path: Path | None, to: "ClusterBackend | None", forget: tuple[str, ...]) -> None:
    """Publish the workspace again, or to a cluster.

    Nothing is fetched. Every site is mined anew, so changed pins and classes in cala.toml take effect.
    """
    from indexer.config import Config
    from indexer.publishing import republish

    sites = republish(data, Config.load(config_path), backends_for(to), forget)
    for site in sites:
        click.echo(f"Published {site.key} to {to.address if to else data}.")
    if not sites:
        click.echo(f"{data} holds no site, and none that it had is published any more.")
