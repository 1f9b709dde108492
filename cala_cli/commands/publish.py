"""`cala publish`: from the workspace to the search indexes, fetching nothing."""

from pathlib import Path

import click

from cala_cli.cluster_options import backends_for, cluster_options
from cala_cli.indexing import show_not_found, show_published
from cala_cli.options import config_option, data_option
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.pipeline.republishing import republish


@click.command("publish")
@data_option
@config_option
@cluster_options("Also publish to this Elasticsearch or OpenSearch.")
@click.option("--forget", multiple=True, metavar="URL", help="Stop keeping this cluster up to date.")
@click.option("--verbose", is_flag=True, help="List every change.")
def command(
    data: Path, config_path: Path | None, to: "ClusterBackend | None", forget: tuple[str, ...], verbose: bool
) -> None:
    """Publish the workspace again, or to a cluster.

    Nothing is fetched. Every site is made anew from the bytes that are kept, so an upgrade or a changed cala.toml
    takes effect.
    """
    sites = republish(data, Config.load(config_path), backends_for(to), forget)
    show_published(sites, to.address if to else data, full=verbose)
    show_not_found(data, full=verbose)
    if not sites:
        click.echo(f"{data} holds no site, and none that it had is published any more.")
