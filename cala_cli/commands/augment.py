"""`cala augment`: the site's structure, added to the documents of someone else's index."""

from collections.abc import Iterator
from pathlib import Path

import click

from cala_cli.cluster_options import cluster_options, refuse_given, url_field_option, url_map_option
from cala_cli.indexing import ProgressLine
from cala_cli.options import config_option, data_option
from cala_cli.output import encode_json
from cala_cli.terminal import plain
from indexer.augmenting.documents import Addressing
from indexer.augmenting.updating import ForeignIndex, Outcome
from indexer.augmenting.visibility import privacy_of_sites
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.pipeline import index
from indexer.workspace.withheld import read_withheld


@click.command("augment")
@cluster_options("The Elasticsearch or OpenSearch that holds the index.", required=True, index=None)
@data_option
@config_option
@url_field_option
@url_map_option
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing to the cluster.")
@click.option("--undo", is_flag=True, help="Take the `cala` object out of every document.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def command(
    to: "ClusterBackend",
    data: Path,
    config_path: Path | None,
    url_field: str,
    url_map: dict[str, str],
    dry_run: bool,
    undo: bool,
    as_json: bool,
) -> None:
    """Add ancestors, children and class to someone else's index.

    Each document gains one object, `cala`, and nothing else changes. Without a workspace, the site that the documents
    point to is crawled first.
    """
    if undo:
        refuse_given("has no effect with --undo.", "url_map")
    index, line = ForeignIndex(to.connection, to.index, Addressing(url_field, url_map)), ProgressLine()

    def progress(read: int) -> None:
        line("Reading", to.index, read, 0)

    try:
        if not undo and _is_new(data):
            _crawl(index.start_url(), data, config_path, line)
        if undo:
            outcome = index.undo(dry_run=dry_run, progress=progress)
        else:
            outcome = index.augment(data, dry_run=dry_run, progress=progress)
    finally:
        line.clear()

    summary = _summary(outcome, index.address, dry_run, undo)
    click.echo(encode_json(outcome) if as_json else "\n".join(map(plain, summary)))
    if outcome.failed:
        raise click.ClickException(plain(f"{outcome.failed:,} could not be updated, such as {outcome.failures[0]}"))
    has_effect = undo or outcome.cleared or outcome.marked_private
    if not has_effect and outcome.documents == sum(mismatch.documents for mismatch in outcome.unmatched):
        raise click.ClickException(f"No document of {index.address} is a page in {data}.")


def _is_new(data: Path) -> bool:
    """A workspace whose last site was removed is not: a crawl would bring that site back."""
    return not privacy_of_sites(data) and read_withheld(data).is_empty()


def _crawl(start: str, data: Path, config_path: Path | None, line: "ProgressLine") -> None:
    click.echo(f"There is no workspace in {data}, so {start} is crawled first.", err=True)
    [report] = index(start, data=data, config=Config.load(config_path), progress=line)
    line.clear()
    click.echo(plain(f"Indexed {report.site}: {report.outline.pages:,} pages."), err=True)


def _summary(outcome: "Outcome", address: str, dry_run: bool, undo: bool) -> Iterator[str]:
    would = "would be " if dry_run else ""
    counts = {
        f"{would}updated": outcome.updated,
        "unchanged": outcome.unchanged,
        "unmatched": sum(mismatch.documents for mismatch in outcome.unmatched),
        f"{would}marked private": outcome.marked_private,
        f"{would}cleared": outcome.cleared,
        "deleted meanwhile": outcome.vanished,
        "failed": outcome.failed,
    }
    read = f"{outcome.documents:,} {'augmented ' * undo}document{'s' * (outcome.documents != 1)}"
    results = ", ".join(f"{count:,} {result}" for result, count in counts.items() if count)
    yield f"{address} has {read}{results and f': {results}'}."
    for mismatch in outcome.unmatched:
        yield f"  {mismatch.documents:,} unmatched: {mismatch.cause}"
        yield from (f"    {example}" for example in mismatch.examples)
    yield from (f"  Failed: {failure}" for failure in outcome.failures)
