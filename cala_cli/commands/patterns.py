"""`cala patterns`: learning, listing and modelling URL classes."""

from pathlib import Path

import click

from cala_cli import class_listing
from cala_cli.class_listing import as_text
from cala_cli.class_sources import load_classes, only_site, patterns_option
from cala_cli.options import FILE, Formats, config_option, data_option, out_option
from cala_cli.output import write_text
from cala_core.errors import CalaError
from cala_core.patterns.learning import learn_from_hubs
from cala_core.patterns.model import SiteModel
from indexer.config import Config
from indexer.config.classes import load_own_classes
from indexer.hubs.gathering import gather_hubs
from indexer.pipeline.jobs import crawl_settings
from indexer.sources.http.fetcher import Fetcher

_site_option = click.option("--site", metavar="KEY", help="Only this site of the workspace, such as example.org/docs/.")
_MODEL_FORMATS = Formats({".json": "json", ".graphml": "graphml", ".mmd": "mermaid"}, "json")


@click.group("patterns")
def command() -> None:
    """Learn, list and model a site's classes of URLs."""


@command.command()
@click.argument("url")
@click.option("--out", type=FILE, default="cala-patterns.json", show_default=True, help="The file to write.")
@config_option
def learn(url: str, out: Path, config_path: Path | None) -> None:
    """Learn classes through the search form on the page at URL.

    Makes at most 150 requests, and downloads none of the pages that the searches find.
    """
    if not url.lower().startswith(("http://", "https://")):
        raise click.BadParameter("it must start with http:// or https://.", param_hint="URL")
    if not out.parent.is_dir():
        raise CalaError(f"Cannot write {out}: there is no folder {out.parent}.")
    config = Config.load(config_path)
    own = load_own_classes(config)
    with Fetcher(url, crawl_settings(url, config)) as fetcher:
        click.echo(f"Gathering hubs from {fetcher.url}", err=True)
        hubs = gather_hubs(fetcher)
    if hubs.why_lists:
        click.echo(f"Using the site's list pages as hubs, because {hubs.why_lists}.", err=True)
    if not hubs.pages:
        raise CalaError(f"{hubs.start.url} leads to no page of its site that could be read, so nothing was learnt.")
    classes = learn_from_hubs(hubs.start, hubs.pages, own)
    write_text(f"{classes.to_json().decode()}\n", out)
    click.echo(as_text(classes))
    discarded = f" ({hubs.discarded} empty or repeated ones discarded)" if hubs.discarded else ""
    click.echo(f"Wrote {out} from {len(hubs.pages)} hubs{discarded}, after {fetcher.requests} requests.", err=True)


@command.command()
@data_option
@patterns_option
@_site_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "regex", "toml", "json"]),
    default="text",
    show_default=True,
    help="regex is for other programs, toml to edit in cala.toml, json for --patterns.",
)
def show(data: Path, patterns: Path | None, site: str | None, form: str) -> None:
    """List the classes with their patterns, sizes and examples."""
    sites = load_classes(data, patterns, site)
    if form == "json":
        click.echo(only_site(sites).to_json())
    elif form == "toml":
        click.echo(class_listing.as_toml(only_site(sites)))
    elif form == "regex":
        click.echo("\n".join(map(class_listing.as_regex, sites.values())))
    else:
        click.echo("\n\n".join(map(class_listing.as_text, sites.values())))


@command.command()
@data_option
@patterns_option
@_site_option
@_MODEL_FORMATS.option
@out_option
def model(data: Path, patterns: Path | None, site: str | None, form: str | None, out: Path | None) -> None:
    """Write how the classes relate to each other."""
    found = SiteModel.of(only_site(load_classes(data, patterns, site)))
    writers = {"json": found.to_json, "graphml": found.to_graphml, "mermaid": found.to_mermaid}
    text = writers[_MODEL_FORMATS.choose(form, out)]()
    write_text(f"{text}\n", out)
