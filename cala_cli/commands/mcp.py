"""`cala mcp`: the search as tools for an assistant."""

from importlib.util import find_spec
from pathlib import Path

import click

from cala_cli.cluster_options import OpenSearcher, searcher_options
from cala_cli.options import config_option, data_option
from cala_core.errors import CalaError
from indexer.config import Config


@click.command("mcp")
@data_option
@config_option
@click.option("--private", is_flag=True, help="Also offer the sites that were fetched with credentials.")
@searcher_options
def command(data: Path, config_path: Path | None, private: bool, open_searcher: OpenSearcher) -> None:
    """Offer the search, the pages' text and the tree to an assistant.

    It speaks the Model Context Protocol on standard input and output, so the assistant's program starts it.
    """
    if not find_spec("mcp"):
        raise CalaError("This needs the MCP SDK: pip install 'cala-search[mcp]'.")

    from webui.assistant.server import create_server

    create_server(open_searcher(data, Config.load(config_path)), private).run()
