"""A site's URL classes, written out for people and for other programs."""

import json

import click

from cala_cli.terminal import plain
from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import regular_expressions

_MOST_PATTERNS = 4


def as_text(site: UrlClasses) -> str:
    lines = [click.style(plain(f"URL classes of {site.host}"), bold=True)]
    for entry in site.classes:
        size = f"{entry.size:,} URL{'' if entry.size == 1 else 's'}"
        lines += ["", f"{click.style(plain(entry.name), bold=True)}  {size}"]
        lines += [f"  {plain(pattern)}" for pattern in entry.patterns[:_MOST_PATTERNS]]
        if entry.template:
            lines.append(f"  only fetched pages with the template {plain(entry.template)}")
        if more := len(entry.patterns[_MOST_PATTERNS:]):
            lines.append(f"  and {more} more")
        lines += [click.style(f"    {plain(example)}", dim=True) for example in entry.examples]
    if site.paging:
        lines += ["", plain(f"Paging, which leaves the class as it is: {', '.join(site.paging)}")]
    return "\n".join(lines)


def as_regex(site: UrlClasses) -> str:
    return "\n".join(f"{plain(key)}\t{expression}" for key, expression in regular_expressions(site))


def as_toml(site: UrlClasses) -> str:
    """TOML writes strings and lists of them as JSON does."""
    classes = (entry for entry in site.classes if not entry.template)
    pairs = ((entry.name, entry.patterns if len(entry.patterns) > 1 else entry.patterns[0]) for entry in classes)
    lines = (" = ".join(json.dumps(part, ensure_ascii=False) for part in pair) for pair in pairs)
    return "\n".join(["[classes]", *lines])
