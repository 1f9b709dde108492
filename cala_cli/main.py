"""The `cala` command: finds a subcommand's module and turns a `CalaError` into one sentence."""

from importlib import import_module
from typing import Any

import click

from cala_core.errors import CalaError

# Each is the attribute `command` of a module in `cala_cli.commands`, which is imported only when it is run.
COMMANDS = {
    "demo": "Crawl an example site, study its logs and open its search.",
    "index": "Index a site, or refresh it.",
    "serve": "Serve the search pages and the API.",
    "search": "Search the index.",
    "tree": "Show the hierarchy, or write it as a map or a sitemap.",
    "explain": "Say why a page stands where it does.",
    "audit": "Find broken links, orphans and other faults of structure.",
    "edits": "List the edits made on the owner's pages, or write them as cala.toml.",
    "export": "Write every page as a line of JSON, in tree order.",
    "static": "Write a search that needs no server.",
    "mcp": "Offer the search, the pages' text and the tree to an assistant.",
    "remove": "Take a page or a site out at once.",
    "publish": "Publish the workspace again, or to a cluster.",
    "augment": "Add ancestors, children and class to someone else's index.",
    "logs": "Study access logs or an analytics export: where visitors go after a search.",
    "patterns": "Learn, list and model a site's classes of URLs.",
    "classify": "Tell what URLs are without fetching them.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"cala_cli.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CalaError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="cala-search", prog_name="cala")
def main() -> None:
    """Site search that understands how a site is organised.

    \b
    To search your own site:
      cala index https://www.example.org/
      cala serve

    To see an example site first, run `cala demo`.
    """
