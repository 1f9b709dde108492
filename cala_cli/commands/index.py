"""`cala index`: from a site to a search index."""

import shlex
from pathlib import Path
from typing import Any

import click

from cala_cli.cluster_options import backends_for, cluster_options
from cala_cli.garbage import collect_rarely
from cala_cli.indexing import ProgressLine, show_not_found, show_reports
from cala_cli.options import DEFAULT_DATA, config_option, data_option
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.pipeline import run_jobs
from indexer.pipeline.dask import run_on_cluster
from indexer.pipeline.known_sites import jobs_for
from indexer.workspace.database import FILE_NAME


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    separator = ":" if option.name == "headers" else "="
    parts = values if option.name == "headers" else [part for value in values for part in value.strip("; ").split(";")]
    if not all(separator in part for part in parts):
        raise click.BadParameter(f"write it as {option.metavar}.")  # without quoting it: it may be a secret
    return {name.strip(): value.strip() for name, _, value in (part.partition(separator) for part in parts)}


@click.command("index")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@data_option
@config_option
@click.option("--base-url", metavar="URL", help="The public address of a folder, a WARC or a staging site.")
@click.option("--start", metavar="PAGE", help="The home page, as a URL or a path.  [default: the first page]")
@click.option("--hosts", multiple=True, metavar="PATTERN", help="Further hosts of the site: '*.example.org'")
@click.option(
    "--include", multiple=True, metavar="PATTERN", help="Only URLs like this, as in robots.txt: /docs/*.html$"
)
@click.option("--exclude", multiple=True, metavar="PATTERN", help="No URLs like this.")
@click.option("--only-class", multiple=True, metavar="NAME", help="Only this URL class, and the lists that lead to it.")
@click.option("--skip-class", multiple=True, metavar="NAME", help="Not this URL class.")
@click.option("--patterns", metavar="FILE", help="URL classes from `cala patterns learn`.  [default: the last run's]")
@click.option("--max-pages", type=click.IntRange(1), metavar="N", help="Stop after this many URLs.  [default: 500000]")
@click.option("--connections", type=click.IntRange(1, 32), metavar="N", help="At most, to one host.  [default: 4]")
@click.option(
    "--delay", type=click.FloatRange(0), metavar="SECONDS", help="Between requests.  [default: 0.1; loopback 0]"
)
@click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="For an answer.  [default: 30]"
)
@click.option("--ignore-nofollow", is_flag=True, default=None, help="Follow links that your site marks nofollow.")
@click.option("--ignore-noindex", is_flag=True, default=None, help="Show pages that your staging site marks noindex.")
@click.option("--render", is_flag=True, default=None, help="Run pages that are empty without JavaScript in a browser.")
@click.option("--header", "headers", multiple=True, callback=_pairs, metavar="'NAME: VALUE'", help="Send this header.")
@click.option("--cookie", "cookies", multiple=True, callback=_pairs, metavar="NAME=VALUE", help="Send this cookie.")
@click.option("--auth", metavar="USER:PASSWORD", help="Basic authentication.")
@click.option("--proxy", metavar="URL", help="Fetch through this proxy.  [default: from the environment]")
@click.option("--ca-bundle", metavar="FILE", help="Trust this private CA's certificates.")
@cluster_options("Also publish to this Elasticsearch or OpenSearch.")
@click.option("--cluster", "scheduler", metavar="ADDRESS", help="Run each site on a worker of this Dask scheduler.")
@click.option("--changed", is_flag=True, help="Fetch only what sitemaps and feeds call new or changed.")
@click.option("--force", is_flag=True, help="Take the site as it answers, even if that looks like an outage.")
@click.option("--verbose", is_flag=True, help="List every change, failure and broken link.")
@click.option("--json", "as_json", is_flag=True, help="Print each site's summary as a line of JSON.")
def command(
    sources: tuple[str, ...],
    data: Path,
    config_path: Path | None,
    base_url: str | None,
    start: str | None,
    to: "ClusterBackend | None",
    scheduler: str | None,
    changed: bool,
    force: bool,
    verbose: bool,
    as_json: bool,
    **crawl: Any,
) -> None:
    """Index a site, or refresh it.

    SOURCE is a URL, a folder of HTML or a WARC file. Without one, every site that cala.toml lists is refreshed,
    or else every site of the workspace.
    A URL within an indexed site refreshes that folder, or that page alone.
    """
    if scheduler and not to:
        raise click.UsageError("--cluster needs --to, where its workers publish.")

    if scheduler and changed:
        raise click.UsageError("--changed cannot be used with --cluster.")

    collect_rarely()
    config, progress = Config.load(config_path), ProgressLine()
    is_first_run = not (data / FILE_NAME).is_file()
    if is_first_run and not sources and not config.table("sites", list[Any]):
        raise click.UsageError(f"Name a URL, a folder or a WARC file, or list [[sites]] in {config.path}.")
    jobs = jobs_for(
        sources, data, config, base_url, start, {name: value for name, value in crawl.items() if value or value == 0}
    )
    try:
        if scheduler:
            reports = run_on_cluster(scheduler, jobs, data, config, backends_for(to), force)
        else:
            reports = run_jobs(jobs, data, config, backends_for(to), force, progress, changed=changed)
        show_reports(reports, progress, as_json=as_json, full=verbose)
    except KeyboardInterrupt:
        click.echo("\nInterrupted. Run the same command again to go on from the pages that were saved.", err=True)
        raise click.exceptions.Exit(1) from None
    if as_json:
        return
    show_not_found(data, full=verbose)
    if is_first_run and not scheduler:
        serve = shlex.join(["cala", "serve", *(["--data", str(data)] if data != DEFAULT_DATA else [])])
        click.echo(f"To search it in a browser, run `{serve}`.")
