"""`cala logs`: the study of access logs."""

import signal
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from cala_cli.cluster_options import backends_for, cluster_options
from cala_cli.options import FILE, FOLDER, config_option
from cala_cli.study_summary import summary
from cala_cli.terminal import plain
from cala_core.study.report import Report
from cala_core.study.tables import csv_tables
from indexer.backends import Backend
from indexer.backends.elastic import ClusterBackend
from indexer.backends.embedded import EmbeddedBackend
from indexer.config import Config
from indexer.logs.files import find_logs
from indexer.logs.saved import applied, save_study
from indexer.logs.search_counts import own_search_report
from indexer.logs.settings import LogSettings
from indexer.logs.sites import site_in_file, site_in_workspace
from indexer.logs.study import study_logs


@click.command("logs")
@click.argument("files", nargs=-1)
@click.option("--data", type=FOLDER, help="The workspace that holds the site. It keeps the report for `cala serve`.")
@click.option("--site", "site_name", metavar="KEY", help="Which of the workspace's sites, if it has several.")
@click.option("--hierarchy", type=FILE, help="The site as `cala export` writes it, in place of a workspace.")
@click.option("--format", metavar="STRING", help="The Apache or nginx format string.  [default: recognised]")
@click.option("--host", "hosts", metavar="NAME", multiple=True, help="A host name of the site.  [default: inferred]")
@click.option(
    "--memory", "memory_mb", metavar="MB", type=click.IntRange(200), help="Spill to disk past this.  [default: 500]"
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--html", type=FILE, help="Write the report as one self-contained page.")
@click.option("--csv", type=FOLDER, help="Write the report's tables into this folder.")
@click.option("--apply", is_flag=True, help="Show the links learnt from these logs under search results.")
@click.option("--unapply", is_flag=True, help="Go back to child links under search results. Takes no FILES.")
@cluster_options("Also --apply or --unapply in this Elasticsearch or OpenSearch.")
@config_option
def command(
    files: tuple[str, ...],
    data: Path | None,
    site_name: str | None,
    hierarchy: Path | None,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    apply: bool,
    unapply: bool,
    to: "ClusterBackend | None",
    config_path: Path | None,
    **overrides: Any,
) -> None:
    """Study access logs: where visitors go after a search.

    FILES are logs (plain, gzip, bzip2, xz or zstd), folders, globs, or - for standard input. With neither --data nor
    --hierarchy, URL folders stand in for the site's tree.
    """
    if data and hierarchy:
        raise click.UsageError("Give --data or --hierarchy, not both.")
    if not data and (apply or unapply or site_name):
        raise click.UsageError("--apply, --unapply and --site need --data.")
    if to and not (apply or unapply):
        raise click.UsageError("--to needs --apply or --unapply.")
    if unapply and (files or apply):
        raise click.UsageError("--unapply takes neither FILES nor --apply.")
    if not files and not unapply and sys.stdin.isatty():
        raise click.UsageError("Name the logs to study, or pipe them in.")

    clusters = list(backends_for(to).values())
    given = {name: value for name, value in overrides.items() if value}
    settings = msgspec.structs.replace(Config.load(config_path).table("logs", LogSettings), **given)
    site = site_in_workspace(data, site_name) if data else site_in_file(hierarchy) if hierarchy else None
    if unapply and data and site:
        _apply(data, site.key, {}, clusters)
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that copied lines go when it is killed, too
    logs = find_logs(files or ["-"])
    study = study_logs(logs, site, settings, progress=_show_progress if sys.stderr.isatty() else lambda _: None)
    report = study.report
    if data:
        report.own_search = own_search_report(data)
    click.echo(msgspec.json.encode(report) if as_json else summary(report))
    for note in report.notes if as_json else ():
        click.echo(plain(note), err=True)
    _write(report, html, csv)
    if data and site:
        learnt_links = study.choices.learnt_links()
        save_study(data, site.key, report, learnt_links)
        if apply and not learnt_links:
            raise click.ClickException("No page has enough clicks to learn links from, so nothing was applied.")
        if apply:
            _apply(data, site.key, learnt_links, clusters)


def _show_progress(step: str) -> None:
    click.echo(f"\r\x1b[K{plain(step)[:78]}\r", err=True, nl=False)


def _write(report: "Report", html: Path | None, csv: Path | None) -> None:
    try:
        if html:
            from webui.views.study_report import standalone_report

            html.write_text(standalone_report(report), encoding="utf-8")
        if csv:
            csv.mkdir(parents=True, exist_ok=True)
            for name, table in csv_tables(report).items():
                (csv / name).write_bytes(table)
    except OSError as error:
        raise click.ClickException(f"Cannot write {error.filename}: {error.strerror}.") from error


def _apply(data: Path, site: str, links: dict[str, list[str]], clusters: "list[ClusterBackend]") -> None:
    backends: list[Backend] = [*clusters, EmbeddedBackend(data)]
    for backend in backends:
        backend.set_learnt_links(site, links)
    click.echo(applied(links), err=True)
