"""`cala publish`: from the workspace to the search indexes, fetching nothing."""

from pathlib import Path

import click

from cala_cli.cluster_options import backends_for, cluster_options
from cala_cli.indexing import not_followed, show_not_found, what_changed
from cala_cli.options import config_option, data_option
from cala_cli.terminal import plain
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.pipeline.republishing import republish


@click.command("publish")
@data_option
@config_option
@cluster_options("Also publish to this Elasticsearch or OpenSearch.")
@click.option("--forget", multiple=True, metavar="URL", help="Stop keeping this cluster up to date.")
def command(data: Path, config_path: Path | None, to: "ClusterBackend | None", forget: tuple[str, ...]) -> None:
    """Publish the workspace again, or to a cluster.

    Nothing is fetched. Every site is made anew from the bytes that are kept, so an upgrade or a changed cala.toml
    takes effect.
    """
    sites = republish(data, Config.load(config_path), backends_for(to), forget)
    for report in sites:
        click.echo(f"Published {report.site} to {to.address if to else data}.")
        for line in (*what_changed(report), *not_followed(report), *(f"  {note}" for note in report.notes)):
            click.echo(plain(line))
    show_not_found(data)
    if not sites:
        click.echo(f"{data} holds no site, and none that it had is published any more.")
