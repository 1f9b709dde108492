"""`cala demo`: the whole product at work on the example site."""

import signal
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from cala_cli import example_site
from cala_cli.indexing import ProgressLine, show_reports
from indexer.config import Config
from indexer.logs.samples import study_samples
from indexer.pipeline import index
from webui.server import serve

_QUERY = "parking"


@click.command("demo")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The search's port.  [default: a free one]")
@click.option("--browser/--no-browser", default=True, help="Open the search in a browser.  [default: yes]")
def command(port: int, browser: bool) -> None:
    """Crawl an example site, study its logs and open its search.

    Everything runs on this machine, in a temporary folder that is removed at the end.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the folder goes when it is killed, too
    # An empty `Config`: a cala.toml in the current folder is about another site.
    config = Config()
    with example_site.serving() as origin, TemporaryDirectory(prefix="cala-demo-") as folder:
        data = Path(folder)
        click.echo(f"Crawling the example site at {origin}/", err=True)
        progress = ProgressLine()
        show_reports(index(f"{origin}/", data=data, config=config, progress=progress), progress)
        click.echo(f"\nFrom the sample logs of simulated visits: {study_samples(data).verdict[0]}", err=True)
        click.echo("The owner's link leads to the whole study and to the site's tree.\n", err=True)
        click.echo(f'Search for "{_QUERY}", or try `cala tree --data {data}`. Ctrl-C ends the demo.', err=True)
        serve(data, config, port=port, open_query=_QUERY if browser else None)
