"""The `cala` command: finds a subcommand's module and turns a `CalaError` into one sentence."""

from importlib import import_module
from typing import Any

import click

from cala_core.errors import CalaError

# Each is the attribute `command` of a module in `cala_cli.commands`. `--help` lists them in this order.
COMMANDS = (
    "demo",
    "index",
    "serve",
    "search",
    "tree",
    "explain",
    "export",
    "remove",
    "publish",
    "augment",
    "logs",
    "patterns",
    "classify",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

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
    """Site search that understands how a site is organised."""
