"""An outline for the terminal."""

from collections.abc import Iterator

import click

from cala_cli.terminal import plain
from cala_cli.tree_formats.forest import Forest, TreeRow
from cala_core.urls import origin


def render(forest: Forest) -> str:
    lines = list(_lines(forest.placed))
    if forest.unplaced:
        lines += ["", click.style("Without a place:", bold=True), *_lines(forest.unplaced)]
    return "\n".join(lines) + "\n"


def _lines(rows: list[TreeRow]) -> Iterator[str]:
    rails: list[str] = []
    host = ""
    for row in rows:
        url, branch = row.node.url or "", ""
        if row.depth:
            del rails[row.depth - 1 :]
            branch = "".join(rails) + ("└── " if row.is_last else "├── ")
            rails.append("    " if row.is_last else "│   ")
            url = url.removeprefix(host) if origin(url) == host else url
        else:
            host = origin(url)
        notes = f"  {plain(url)}" * bool(url) + f"  (+{row.below})" * (row.below > 0 and not row.opens)
        yield branch + click.style(plain(row.node.name), bold=bool(row.node.children)) + click.style(notes, dim=True)
