"""The benchmarks that drive a server still run, at a size whose times mean nothing."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("command", "last_line"),
    [
        ("freshness --pages 60 --updates 2", "times as fast as the full refresh"),
        ("scale --pages 200 --crawl", "times as long"),
    ],
)
def test_a_benchmark_runs_to_its_end(command, last_line):
    name, *options = command.split()
    run = subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}", *options],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        check=False,
    )
    assert last_line in run.stdout, run.stderr
