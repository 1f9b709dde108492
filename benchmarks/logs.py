"""Time the whole log study beside GoAccess, process against process, on one generated log.

python -m benchmarks.logs                    2 million lines
python -m benchmarks.logs --tenfold          also the peak memory on ten times as many (4 GB in the temporary folder)
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.visitors import Habits, combined, visits
from indexer.logs.sites import site_in_file

_HOST = "www.example.org"
_PAGES = 700
_BRANCHES = 9
_LEAST_SPEED_UP = 10
_MOST_MEMORY = 1e9


class Run(NamedTuple):
    seconds: float
    peak_bytes: int


def write_site(path: Path) -> None:
    """A tree whose pages link to their kin, a main menu and a dozen others."""
    rng = random.Random(0)
    urls = [f"https://{_HOST}/", *(f"https://{_HOST}/guides/part-{n % 40}/topic-{n}.html" for n in range(1, _PAGES))]
    with path.open("w", encoding="utf-8") as file:
        for number, url in enumerate(urls):
            parent = urls[(number - 1) // _BRANCHES] if number else None
            children = urls[_BRANCHES * number + 1 : _BRANCHES * (number + 1) + 1]
            links = dict.fromkeys([*urls[: _BRANCHES + 1], parent or url, *children, *rng.sample(urls, 12)])
            print(json.dumps({"url": url, "parent": parent, "children": children, "links": [*links]}), file=file)


def write_log(path: Path, hierarchy: Path, lines: int) -> None:
    site = site_in_file(hierarchy)
    with path.open("w", encoding="utf-8") as file:
        requests = visits(site.hierarchy, site.link_graph, Habits(seconds_apart=5))
        file.writelines(combined(islice(requests, lines), _HOST))


def run(*command: str | Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024)


def show(name: str, runs: list[Run]) -> float:
    seconds = median(one.seconds for one in runs)
    print(f"{name:<28}{seconds:8.2f} s{max(one.peak_bytes for one in runs) / 1e6:8.0f} MB")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tenfold", action="store_true")
    options = parser.parse_args()
    if not shutil.which("goaccess"):
        sys.exit("Install goaccess first.")
    with TemporaryDirectory() as folder:
        hierarchy, log, output = (Path(folder, name) for name in ("site.jsonl", "access.log", "goaccess.json"))
        write_site(hierarchy)
        write_log(log, hierarchy, options.lines)
        ours = (sys.executable, "-m", "cala_cli", "logs", log, "--hierarchy", hierarchy, "--json")
        theirs = ("goaccess", log, "--log-format=COMBINED", "--no-progress", "-o", output)
        pairs = [(run(*ours), run(*theirs)) for _ in range(options.runs)]
        seconds = show(f"cala, {options.lines:,} lines", [pair[0] for pair in pairs])
        speed_up = show("GoAccess", [pair[1] for pair in pairs]) / seconds
        print(f"{speed_up:.1f} times as fast; the target at 2 million lines is {_LEAST_SPEED_UP}.")
        if options.tenfold:
            write_log(log, hierarchy, 10 * options.lines)
            large = run(*ours)
            show(f"cala, {10 * options.lines:,} lines", [large])
            if large.peak_bytes > _MOST_MEMORY:
                sys.exit("That is more than 1 GB.")


if __name__ == "__main__":
    main()
