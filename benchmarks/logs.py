"""Measure the log study's peak memory on a generated log, which is 4 GB in the temporary folder by default.

`python -m benchmarks.peers logs` times the study beside GoAccess.
"""

import argparse
import json
import random
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import CALA, Contender, measure
from benchmarks.visitors import Habits, combined, visits
from indexer.logs.sites import site_in_file

_HOST = "www.example.org"
_PAGES = 700
_BRANCHES = 9
_MOST_MEMORY = 1e9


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


def contenders(folder: Path, lines: int) -> dict[str, Contender]:
    """Write a log into `folder`, and return the commands that study it."""
    hierarchy, log = folder / "site.jsonl", folder / "access.log"
    write_site(hierarchy)
    write_log(log, hierarchy, lines)
    return {
        "cala": lambda _: (*CALA, "logs", log, "--hierarchy", hierarchy, "--json"),
        "GoAccess": lambda out: ("goaccess", log, "--log-format=COMBINED", "--no-progress", "-o", out / "report.json"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, default=20_000_000)
    lines = parser.parse_args().lines
    with TemporaryDirectory() as folder:
        cost = measure(contenders(Path(folder), lines)["cala"](Path(folder)))
    print(f"{lines:,} lines {cost}")
    if cost.peak_bytes > _MOST_MEMORY:
        sys.exit("That is more than 1 GB.")


if __name__ == "__main__":
    main()
