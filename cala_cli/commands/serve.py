"""`cala serve`."""

import signal
from pathlib import Path
from typing import Any

import click

from cala_cli.cluster_options import searcher_options
from cala_cli.options import config_option, data_option
from cala_cli.schedule import interval, scheduled
from indexer.config import Config
from webui.server import default_workers, serve


@click.command("serve")
@data_option
@config_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--prefix", default="", help="The path that a proxy shows the search under, such as /search.")
@click.option("--public", is_flag=True, help="Open sites that were fetched with credentials to everyone.")
@click.option(
    "--workers", type=click.IntRange(1, 64), help="How many processes answer.  [default: one a core, up to 4]"
)
@click.option("--refresh-every", callback=interval, metavar="TIME", help="Run `cala index` this often, as in 1d or 6h.")
@click.option("--changed-every", callback=interval, metavar="TIME", help="Run `cala index --changed` this often: 5m.")
@searcher_options
def command(
    data: Path,
    config_path: Path | None,
    workers: int | None,
    refresh_every: int | None,
    changed_every: int | None,
    **options: Any,
) -> None:
    """Serve the search pages and the API.

    Prints a link with the token for the owner's pages. Set CALA_TOKEN to keep one token across restarts.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that unfinished uploads are deleted then, too
    config = Config.load(config_path)
    shortest = min(filter(None, (refresh_every, changed_every)), default=None)
    with scheduled(data, config_path, refresh_every, changed_every):
        serve(data, config, workers=workers or default_workers(), refresh_interval=shortest, **options)
