"""`cala tree`: the hierarchy, for people and for other programs."""

from importlib import import_module
from pathlib import Path
from urllib.parse import quote

import click

from cala_cli.lookup import find_page
from cala_cli.options import Formats, data_option, out_option
from cala_cli.output import write_text
from cala_cli.tree_formats import sitemap
from cala_cli.tree_formats.forest import Forest
from cala_core.errors import CalaError
from cala_core.urls import origin
from indexer.workspace import Workspace

_FORMATS = Formats({".txt": "text", ".json": "json", ".graphml": "graphml", ".xml": "sitemap", ".html": "html"}, "text")


@click.command("tree")
@click.argument("url", required=False)
@data_option
@_FORMATS.option
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Stop this many levels down.")
@out_option
def command(url: str | None, data: Path, form: str | None, depth: int | None, out: Path | None) -> None:
    """Show the hierarchy, or write it as a map or a sitemap.

    URL narrows it to that page and those below it; a home page stands for its whole site.
    """
    form = _FORMATS.choose(form, out)
    workspace, forest = Workspace(data), Forest()
    if url:
        site, tree, top = find_page(workspace, url, joined=form != "sitemap")
        keys = [site.key]
        if top.key == tree.home:
            forest.add_site(tree, depth)
        else:
            forest.add_branch(tree, top, depth)
    else:
        keys = list(estates := workspace.estates(private_children=True))
        for tree in dict.fromkeys(estates.values()):
            forest.add_site(tree, depth)

    if form != "sitemap":
        text = import_module(f"cala_cli.tree_formats.{form}").render(forest)
        if form == "text" and not out:
            click.echo(text, nl=False)
        else:
            write_text(click.unstyle(text) if form == "text" else text, out)
    elif len(keys) == 1:
        _write_sitemap(forest, keys[0], tree.home, out)
    else:
        raise CalaError(f"A sitemap covers one site; name one of {', '.join(keys)}.")


def _write_sitemap(forest: "Forest", site_key: str, home: str, out: Path | None) -> None:
    if origin(home).endswith(".localhost"):
        raise CalaError(f"A sitemap needs the site's public address, not {home}: index it with --base-url.")
    folder = f"{origin(home)}/{quote(site_key.partition('/')[2])}"
    urls, barred = sitemap.locations(forest, folder)
    if barred:
        click.echo(f"URLs left out for being too long or outside {origin(home)}: {barred}.", err=True)
    if not urls:
        raise CalaError("A sitemap needs at least one page, and none of these may be indexed.")
    first, *parts = sitemap.render(urls, folder, out.stem if out else "")
    if parts and not out:
        raise CalaError(f"{len(urls):,} URLs need {len(parts)} sitemaps and an index; give --out sitemap.xml.")
    if parts and out:
        for number, part in enumerate(parts, 1):
            write_text(part, out.with_name(sitemap.part_name(out.stem, number)))
        click.echo(f"{out} is an index of {len(parts)} files beside it. Publish them all in {folder}", err=True)
    write_text(first, out)
