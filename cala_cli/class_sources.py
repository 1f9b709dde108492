"""Where a command finds URL classes: in the workspace, or in a file."""

from pathlib import Path

import click
from click.core import ParameterSource

from cala_core.errors import CalaError
from cala_core.patterns.classes import UrlClasses
from indexer.workspace import Workspace

patterns_option = click.option(
    "--patterns",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take the classes from this file of `cala patterns learn`, not from the workspace.",
)


def load_classes(data: Path, patterns: Path | None, site: str | None = None) -> "dict[str, UrlClasses]":
    """By site."""
    if patterns:
        if site or click.get_current_context().get_parameter_source("data") is ParameterSource.COMMANDLINE:
            raise click.UsageError("--patterns takes the place of --data and --site.")
        classes = UrlClasses.from_json(patterns.read_bytes(), str(patterns))
        return {classes.host: classes}

    workspace = Workspace(data)
    sites = workspace.all_url_classes()
    if not site:
        return sites
    further = (host for classes in sites.values() for host in classes.further_hosts)
    return {
        site: next((host for host in further if host.host == site.rstrip("/")), None) or workspace.url_classes(site)
    }


def only_site(sites: "dict[str, UrlClasses]") -> "UrlClasses":
    if len(sites) > 1:
        raise CalaError(f"This covers one site; give --site with one of {', '.join(sites)}.")
    return next(iter(sites.values()))
