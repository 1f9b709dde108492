"""`cala search`: the results of the search page, in a terminal."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cala_cli.cluster_options import OpenSearcher, searcher_options
from cala_cli.options import config_option, data_option
from cala_cli.terminal import plain

if TYPE_CHECKING:
    from cala_core.search.results import Hit, Results, Span


@click.command("search")
@click.argument("query", nargs=-1)
@data_option
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print the JSON of /api/search.")
@click.option("--limit", type=click.IntRange(1, 100), default=10, show_default=True, help="How many hits to print.")
@click.option("--offset", type=click.IntRange(0, 1000), default=0, help="How many hits to skip.")
@click.option("--site", metavar="KEY", help="Only this site.")
@click.option("--section", metavar="URL", help="Only this page and those below it.")
@click.option("--subsite", metavar="URL", help="Only the sub-site with this root.")
@click.option("--language", metavar="CODE", help="Only pages in this language.")
@click.option("--class", "url_class", metavar="CLASS", help="Only this URL class, by its name or its pattern.")
@click.option("--kind", metavar="NAME", help="Only pages of this kind, such as News.")
@click.option("--after", metavar="DAY", help="Only pages of this day or later, such as 2030-05-31.")
@click.option("--before", metavar="DAY", help="Only pages of this day or earlier.")
@click.option("--field", "fields", metavar="NAME=VALUE", multiple=True, help="Only pages with this value. Repeatable.")
@click.option("--sort", type=click.Choice(["relevance", "date"]), default="relevance", help="`date` is newest first.")
@click.option(
    "--links", type=click.Choice(["auto", "children", "top", "both", "none"]), help="The links under each hit."
)
@click.option("--correct/--no-correct", default=True, help="Whether to correct typos.")
@searcher_options
def command(
    query: tuple[str, ...],
    data: Path,
    config_path: Path | None,
    as_json: bool,
    fields: tuple[str, ...],
    open_searcher: OpenSearcher,
    **parameters: Any,
) -> None:
    """Search the index.

    QUERY may hold "quoted phrases" and -excluded words. Put `--` before an argument that begins with a dash.
    Without a query, the pages of a section, a kind or another filter are listed.
    """
    from cala_cli.output import encode_json
    from cala_core.search.query.request import SearchRequest
    from indexer.config import Config

    if not all("=" in field for field in fields):
        raise click.BadParameter("write it as NAME=VALUE.", param_hint="--field")
    values = dict(field.split("=", 1) for field in fields)
    request = SearchRequest(query=" ".join(query), fields=values, **parameters)
    if not query and not request.is_listing:
        raise click.UsageError("Give a query, or a filter such as --section or --kind to list pages by.")
    results = open_searcher(data, Config.load(config_path)).search(request)
    if as_json:
        click.echo(encode_json(results))
        return
    for rank, hit in enumerate(results.hits, results.offset + 1):
        click.echo("\n    ".join(_lines(rank, hit)) + "\n")
    click.echo(plain(_summary(results)), err=True)


def _lines(rank: int, hit: "Hit") -> list[str]:
    notes = [
        hit.kind,
        hit.date,
        hit.edition,
        "pinned" * hit.pinned,
        f"without {', '.join(hit.missing)}" * bool(hit.missing),
    ]
    lines = [
        f"{rank:>2}. {click.style(plain(hit.title), bold=True)}" + "".join(f" [{plain(n)}]" for n in notes if n),
        click.style(plain(hit.heading.url if hit.heading else hit.url), fg="blue"),
    ]
    if hit.ancestors:
        lines.append(click.style(plain(" › ".join(step.title for step in hit.ancestors)), dim=True))
    if hit.snippet:
        lines.append(_highlighted(plain(hit.snippet), hit.highlights))
    if shown := [click.style(plain(child.title), bold=child.matches) for child in hit.children if child.shown]:
        more = hit.child_count - len(shown)
        lines.append("Below: " + " · ".join(shown) + f" · {more} more" * bool(more))
    for label, links in (("Top links", hit.top_links), ("Also in", hit.copies)):
        if links:
            lines.append(f"{label}: " + plain(" · ".join(link.title for link in links)))
    return lines


def _summary(results: "Results") -> str:
    count = {0: "No results", 1: "1 result"}.get(results.total, f"{results.total} results")
    correction = f' (corrected from "{results.query}")' if results.corrected else ""
    partial = f"; {results.complete} with all the words" if results.complete < results.total else ""
    suggestion = f' Did you mean "{results.suggestion}"?' if results.suggestion else ""
    if not results.query.strip():
        return f"{count}."
    return f'{count} for "{results.corrected or results.query}"{correction}{partial}.{suggestion}'


def _highlighted(text: str, spans: "list[Span]") -> str:
    for start, end in reversed(spans):
        text = text[:start] + click.style(text[start:end], fg="yellow", bold=True) + text[end:]
    return text
