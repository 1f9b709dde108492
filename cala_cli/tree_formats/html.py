"""A map in one file, which loads nothing."""

import jinja2

from cala_cli.tree_formats.forest import Forest


def render(forest: Forest) -> str:
    loader = jinja2.PackageLoader(__package__, "templates")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template("map.html").render(forest=forest) + "\n"
