"""Where a command finds URL classes: in the workspace, or in a file."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from cala_core.errors import CalaError

if TYPE_CHECKING:
    from cala_core.patterns.classes import UrlClasses

patterns_option = click.option(
    "--patterns",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take the classes from this file of `cala patterns learn`, not from the workspace.",
)


def load_classes(data: Path, patterns: Path | None, site: str | None = None) -> "dict[str, UrlClasses]":
    """By site. One that lies in another's folder comes first, so that its own classes are tried first."""
    from cala_core.patterns.classes import UrlClasses

    if patterns:
        if site or click.get_current_context().get_parameter_source("data") is ParameterSource.COMMANDLINE:
            raise click.UsageError("--patterns takes the place of --data and --site.")
        classes = UrlClasses.from_json(patterns.read_bytes(), str(patterns))
        return {classes.host: classes}

    from indexer.workspace import Workspace

    workspace = Workspace(data)
    keys = [site] if site else sorted((record.key for record in workspace.sites()), key=lambda key: -key.count("/"))
    return {key: workspace.url_classes(key) for key in keys}


def only_site(sites: "dict[str, UrlClasses]") -> "UrlClasses":
    if len(sites) > 1:
        raise CalaError(f"This covers one site; give --site with one of {', '.join(sites)}.")
    return next(iter(sites.values()))
