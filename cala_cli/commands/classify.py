"""`cala classify`: the class of each URL on standard input."""

import io
import sys
from pathlib import Path
from typing import cast

import click

from cala_cli.class_sources import load_classes, patterns_option
from cala_cli.options import data_option
from cala_core.patterns.classifier import Classifier
from indexer.text_blocks import blocks_of_lines

_CHUNK = 1 << 16


@click.command("classify")
@data_option
@patterns_option
def command(data: Path, patterns: Path | None) -> None:
    """Tell what URLs are without fetching them.

    Reads a URL, or a path with its query, from each line of standard input, and writes it with a tab and its class.
    The class is empty if none fits.
    """
    classify = Classifier(*load_classes(data, patterns).values())
    stdin = cast("io.BufferedReader", sys.stdin.buffer)
    # Bytes that are no UTF-8 pass through as they came.
    for block in blocks_of_lines(iter(lambda: stdin.read1(_CHUNK), b""), errors="surrogateescape"):
        urls = map(str.strip, io.StringIO(block, newline=None))
        answers = "".join([f"{url}\t{classify(url) or ''}\n" for url in urls])
        click.echo(answers.encode(errors="surrogateescape"), nl=False)
