"""The examples in the manual, for tests to run."""

import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from cala_cli.main import main

DOCS = Path(__file__).parents[1] / "docs"


def recipe(page, containing):
    """The one block of code in `page` that has these words."""
    blocks = re.findall(r"^```\w+\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    [block] = (block for block in blocks if containing in block)
    return block


def run_commands(page, containing):
    """Run each `$ cala …` of that block, less a redirection, and give what each wrote to standard output."""
    lines = re.findall(r"^\$ cala ([^>#\n]+)", recipe(page, containing), re.MULTILINE)
    results = [CliRunner().invoke(main, shlex.split(line)) for line in lines]
    assert [result.stderr for result in results if result.exit_code] == []
    return [result.stdout for result in results]
