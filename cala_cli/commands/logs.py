"""`cala logs`: the study of access logs."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from cala_cli.cluster_options import backends_for, cluster_options, refuse_given
from cala_cli.garbage import collect_rarely
from cala_cli.options import DEFAULT_DATA, FILE, FOLDER, config_option
from cala_cli.output import encode_json
from cala_cli.study_summary import listing, summary
from cala_cli.terminal import plain
from cala_core.search.settings import SearchSettings
from cala_core.study.periods import Question
from cala_core.study.report import Report
from cala_core.study.tables import csv_tables
from indexer.config import Config
from indexer.logs.files import find_logs
from indexer.logs.keeping import Studies
from indexer.logs.learnt_links import what_visitors_see
from indexer.logs.saved import delete_study, list_studies
from indexer.logs.search_counts import own_search_report
from indexer.logs.settings import LogSettings
from indexer.logs.sites import site_in_file, site_in_workspace
from indexer.logs.study import study_logs
from indexer.workspace.database import FILE_NAME

if TYPE_CHECKING:
    from indexer.backends import Backend
    from indexer.backends.elastic import ClusterBackend

_ABOUT_A_REPORT = ("files", "name", "add", "since", "until", "compare", "html", "csv", "apply")


@click.command("logs")
@click.argument("files", nargs=-1)
@click.option("--data", type=FOLDER, help="The workspace that holds the site. It keeps the study for `cala serve`.")
@click.option("--site", "site_name", metavar="KEY", help="Which of the workspace's sites, if it has several.")
@click.option("--hierarchy", type=FILE, help="The site as `cala export` writes it, in place of a workspace.")
@click.option("--since", metavar="DAY", help="The first day to report on, such as 2030-05-01.")
@click.option("--until", metavar="DAY", help="The last day to report on.")
@click.option("--compare", metavar="DAY", help="Compare the time from this day on with the time before; or DAY..DAY.")
@click.option(
    "--time-zone", metavar="ZONE", help="Where a new study's days begin, as in Europe/Berlin.  [default: UTC]"
)
@click.option("--study", "name", metavar="NAME", help="Name the new study. Without FILES, report on this kept one.")
@click.option("--add", metavar="NAME", help="Add the logs to this study, which is made if there is none.")
@click.option("--list", "list_all", is_flag=True, help="List the kept studies.")
@click.option("--delete", metavar="NAME", help="Delete this kept study.")
@click.option("--format", metavar="STRING", help="The Apache or nginx format string.  [default: recognised]")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a table's 09/06/2030.")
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
    since: str | None,
    until: str | None,
    compare: str | None,
    name: str | None,
    add: str | None,
    list_all: bool,
    delete: str | None,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    apply: bool,
    unapply: bool,
    to: "ClusterBackend | None",
    config_path: Path | None,
    **overrides: Any,
) -> None:
    """Study access logs or an analytics export: where visitors go after a search.

    FILES are logs, exports of Google Analytics 4 or Matomo, or tables of page views (plain, gzip, bzip2, xz or zstd);
    folders; globs; or - for standard input. With neither --data nor --hierarchy, URL folders stand in for the site's
    tree.
    """
    if data and hierarchy:
        raise click.UsageError("Give --data or --hierarchy, not both.")
    if name and add:
        raise click.UsageError("Give --study or --add, not both.")
    if not data and (apply or unapply or site_name or name or add or list_all or delete):
        raise click.UsageError("--site, --study, --add, --list, --delete, --apply and --unapply need --data.")
    if to and not (apply or unapply):
        raise click.UsageError("--to needs --apply or --unapply.")
    if list_all or delete or unapply:
        refuse_given("does not go with --list, --delete or --unapply.", *_ABOUT_A_REPORT)
    elif not files and not name and sys.stdin.isatty():
        raise click.UsageError("Name the logs to study, pipe them in, or name a kept study with --study.")

    collect_rarely()
    question, config = Question.parse(since, until, compare), Config.load(config_path)
    clusters = list(backends_for(to).values())
    given = {key: value for key, value in overrides.items() if value}
    settings = msgspec.structs.replace(config.table("logs", LogSettings), **given)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that copied lines go when it is killed, too
    progress = _show_progress if sys.stderr.isatty() else lambda _: None
    if not data:
        known = site_in_file(hierarchy) if hierarchy else None
        study = study_logs(find_logs(files or ["-"]), known, settings, progress=progress, question=question)
        _show(study.report, as_json, html, csv)
        if not hierarchy and (DEFAULT_DATA / FILE_NAME).is_file():
            click.echo(f"\nTo study these logs against the indexed site, add --data {DEFAULT_DATA}.", err=True)
        return

    site = site_in_workspace(data, site_name, config)
    if delete:
        delete_study(data, site.key, delete)
        click.echo(plain(f"Deleted the study {delete}."), err=True)
    if list_all:
        listed = list_studies(data, site.key)
        click.echo(encode_json(listed) if as_json else listing(listed))
    if unapply:
        _apply(data, site.key, {}, clusters, config)
    if delete or list_all or unapply:
        return
    studies = Studies(data, site, settings)
    if name and not files:
        saved = studies.ask(name, question)
    else:
        saved = studies.keep(find_logs(files or ["-"]), name or add, bool(add), question, progress=progress)
        click.echo(plain(f"Kept as the study {saved.name}."), err=True)
    saved.report.own_search = own_search_report(data, site.key)
    _show(saved.report, as_json, html, csv)
    if apply and not saved.learnt_links:
        raise click.ClickException("No page has enough clicks to learn links from, so nothing was applied.")
    if apply:
        _apply(data, site.key, saved.learnt_links, clusters, config)


def _show(report: Report, as_json: bool, html: Path | None, csv: Path | None) -> None:
    click.echo(encode_json(report) if as_json else summary(report))
    for note in report.notes if as_json else ():
        click.echo(plain(note), err=True)
    _write(report, html, csv)


def _show_progress(step: str) -> None:
    click.echo(f"\r\x1b[K{plain(step)[:78]}\r", err=True, nl=False)


def _write(report: Report, html: Path | None, csv: Path | None) -> None:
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


def _apply(
    data: Path, site: str, links: dict[str, list[str]], clusters: "list[ClusterBackend]", config: Config
) -> None:
    from indexer.backends.embedded import EmbeddedBackend  # a study that applies nothing starts faster without it

    backends: list[Backend] = [*clusters, EmbeddedBackend(data)]
    for backend in backends:
        backend.set_learnt_links(site, links)
    click.echo(what_visitors_see(len(links), config.table("search", SearchSettings).links), err=True)
