"""`cala demo`: the whole product at work on the example site."""

import shutil
import signal
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from cala_cli import example_site
from cala_cli.indexing import ProgressLine, show_reports
from cala_cli.options import FOLDER
from cala_core.errors import CalaError
from indexer.config import Config
from indexer.logs.samples import sample_paths, study_samples
from indexer.pipeline import index
from webui.server import serve

_QUERY = "harbour"


@click.command("demo")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The search's port.  [default: a free one]")
@click.option("--browser/--no-browser", default=True, help="Open the search in a browser.  [default: yes]")
@click.option("--out", type=FOLDER, help="Only write the site and its logs into this new folder, to practise on.")
def command(port: int, browser: bool, out: Path | None) -> None:
    """Crawl an example site, study its logs and open its search.

    Everything runs on this machine, in a temporary folder that is removed at the end.
    """
    if out:
        _write_example(out)
        click.echo(f"Wrote the example site to {out / 'site'}, and its logs to {out / 'logs'}.")
        return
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


def _write_example(out: Path) -> None:
    try:
        out.mkdir(parents=True)  # refuses a folder that exists, so nobody's files are overwritten
        (out / "logs").mkdir()
        example_site.write(out / "site")
        for log in sample_paths():
            shutil.copy(log, out / "logs")
    except OSError as error:
        raise CalaError(f"Cannot write {error.filename}: {error.strerror}.") from error
