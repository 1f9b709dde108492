"""Index generated sites of two sizes, and compare their time and the memory of all processes together.

python -m benchmarks.scale --pages 100000            a folder, against one a tenth as large
python -m benchmarks.scale --pages 100000 --crawl    the same site over loopback
python -m benchmarks.scale --pages 30000 --menu 3000 where every page holds a long menu
"""

import argparse
import random
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

from benchmarks.file_server import serving
from benchmarks.processes import CALA, Cost, measure

_BRANCHES = 10
_MOST_MEMORY = 1.5e9
_MOST_GROWTH = 12


class Site:
    """A tree in which page n has the children 10n+1 to 10n+10, with menus, trails and some 400 words on each page."""

    def __init__(self, pages: int, menu: int = _BRANCHES) -> None:
        rng, syllables = random.Random(0), [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
        self.pages = pages
        self._words = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(50_000)]
        self._zipf = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))
        self._menu = self._list(range(1, menu + 1))

    def path(self, number: int) -> str:
        return f"/{number % 100}/{number}.html" if number else "/index.html"

    def html(self, number: int) -> bytes:
        rng, trail, first_child = random.Random(number), [number], _BRANCHES * number + 1
        while trail[0]:
            trail.insert(0, (trail[0] - 1) // _BRANCHES)
        paragraphs = "".join(
            f"<h2 id=s{part}>{self._text(rng, 3)}</h2><p>{self._text(rng, 50)} {self._link(rng.randrange(self.pages))} "
            f"{self._text(rng, 50)}.</p>"
            for part in range(4)
        )
        return (
            f"<!doctype html><html lang=en><title>{self._title(number)} | Example</title>"
            f"<header><nav>{self._menu}</nav></header><div class=trail>{' › '.join(map(self._link, trail[:-1]))}</div>"
            f"<main><h1>{self._title(number)}</h1>{paragraphs}"
            f"{self._list(range(first_child, min(self.pages, first_child + _BRANCHES)))}</main>"
            "<footer>Made for a benchmark.</footer>"
        ).encode()

    def _text(self, rng: random.Random, length: int) -> str:
        return " ".join(rng.choices(self._words, cum_weights=self._zipf, k=length))

    def _title(self, number: int) -> str:
        return f"{self._words[number % 997].title()} {self._words[1000 + number // 997]}"

    def _link(self, number: int) -> str:
        return f'<a href="{self.path(number)}">{self._title(number)}</a>'

    def _list(self, numbers: range) -> str:
        return f"<ul>{''.join(f'<li>{self._link(number)}</li>' for number in numbers)}</ul>"


def write(site: Site, folder: Path) -> None:
    for number in range(site.pages):
        file = folder / site.path(number)[1:]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(site.html(number))


def run(pages: int, menu: int, crawl: bool, times: int) -> Cost:
    """The median in time."""
    with tempfile.TemporaryDirectory() as scratch, serving(folder := Path(scratch) / "site") as url:
        write(Site(pages, menu), folder)
        command = (*CALA, "index", url if crawl else folder, "--data")
        cost = sorted(measure((*command, Path(scratch, f"data{number}"))) for number in range(times))[times // 2]
    print(f"{pages:>8,} pages {cost}")
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--menu", type=int, default=_BRANCHES, help="links in the menu that every page shows")
    parser.add_argument("--crawl", action="store_true", help="fetch the site over loopback")
    options = parser.parse_args()
    small = run(options.pages // 10, options.menu, options.crawl, times=5)  # a short run is the more easily disturbed
    large = run(options.pages, options.menu, options.crawl, times=1)
    growth = large.seconds / small.seconds
    print(f"Ten times the pages take {growth:.1f} times as long (the aim is at most {_MOST_GROWTH})")
    print(f"and {large.peak_bytes / 1e9:.2f} GB (the aim is under {_MOST_MEMORY / 1e9} for 100,000 pages).")
    return int(growth > _MOST_GROWTH or large.peak_bytes >= _MOST_MEMORY)


if __name__ == "__main__":
    sys.exit(main())
