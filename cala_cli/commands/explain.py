"""`cala explain`: why a page stands where it does."""

from pathlib import Path

import click

from cala_cli import explanation
from cala_cli.lookup import find_page
from cala_cli.options import data_option
from cala_cli.output import encode_json
from cala_cli.terminal import plain
from indexer.workspace import Workspace


@click.command("explain")
@click.argument("url")
@data_option
@click.option("--json", "as_json", is_flag=True, help="Print the same facts as JSON.")
def command(url: str, data: Path, as_json: bool) -> None:
    """Say why a page stands where it does.

    URL may be a path, such as /about/, or any address that leads to the page.
    """
    _, tree, node = find_page(Workspace(data), url)
    if as_json:
        click.echo(encode_json(explanation.facts(tree, node)))
    else:
        paragraphs = ("\n".join(map(plain, lines)) for lines in explanation.paragraphs(tree, node) if lines)
        click.echo("\n\n".join(paragraphs))
