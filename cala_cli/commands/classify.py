"""`cala classify`: the class of each URL on standard input."""

import io
import sys
from pathlib import Path

import click

from cala_cli.class_sources import load_classes, patterns_option
from cala_cli.options import data_option


@click.command("classify")
@data_option
@patterns_option
def command(data: Path, patterns: Path | None) -> None:
    """Tell what URLs are without fetching them.

    Reads a URL, or a path with its query, from each line of standard input, and writes it with a tab and its class.
    The class is empty if none fits.
    """
    from cala_core.patterns.classifier import Classifier

    classify = Classifier(*load_classes(data, patterns).values())
    # Bytes that are no UTF-8 pass through as they came.
    lines = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="surrogateescape")
    answers = (f"{url}\t{classify(url) or ''}\n" for url in map(str.strip, lines))
    sys.stdout.buffer.writelines(answer.encode(errors="surrogateescape") for answer in answers)
    sys.stdout.buffer.flush()
