"""Time cala beside the tools it replaces, whole process against whole process, and print ratios of medians.

pip install -e '.[bench]'
apt-get install goaccess python3.11-doc python-sympy-doc postgresql-doc-15

python -m benchmarks.peers                          every row
python -m benchmarks.peers crawl refresh            only these
python -m benchmarks.peers folder --site ./public   on a folder of your own, which has an index.html
python -m benchmarks.peers folder --pages 10000     on a generated site

For searching under load, see benchmarks.api.
"""

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks import logs, scale
from benchmarks.file_server import serving
from benchmarks.processes import CALA, Command, measure, race

PYTHON, SYMPY, POSTGRESQL = (
    Path("/usr/share/doc", name, "html") for name in ("python3.11", "python-sympy-doc", "postgresql-doc-15")
)
_SCRAPY_SETTINGS = (
    "CONCURRENT_REQUESTS=8",
    "CONCURRENT_REQUESTS_PER_DOMAIN=8",
    "DOWNLOAD_DELAY=0",
    "COOKIES_ENABLED=0",
    "TELNETCONSOLE_ENABLED=0",
    "REMOTE_CONTROL_ENABLED=0",
    "LOG_LEVEL=ERROR",
)


class Trial(NamedTuple):
    runs: int
    lines: int
    own_sites: tuple[Path, ...]
    scratch: Path

    def sites(self, *usual: Path) -> tuple[Path, ...]:
        sites = self.own_sites or usual
        if missing := [site for site in sites if not (site / "index.html").is_file()]:
            raise click.ClickException(f"{missing[0]} has no index.html; --help names the packages to install.")
        return sites


class Result(NamedTuple):
    work: str
    figure: str


def folder(trial: Trial) -> Iterator[Result]:
    binary = _installed("pagefind_bin_extended") / "pagefind_extended"  # itself, without its Python launcher

    def pagefind(site: Path, out: Path) -> Command:
        return binary, "--site", site, "--output-path", out, "--silent"

    ratios = []
    for site in trial.sites(PYTHON, SYMPY):
        print(work := f"Index the folder {_name(site)}")
        ours, theirs = race({"cala": partial(_index, site), "Pagefind": partial(pagefind, site)}, trial.runs)
        ratios.append(theirs.seconds / ours.seconds)
        yield _speed_up(work, ratios[-1], "Pagefind")
    yield _speed_up("Index a folder, geometric mean", geometric_mean(ratios), "Pagefind")


def crawl(trial: Trial) -> Iterator[Result]:
    _installed("scrapy")

    def scrapy(url: str, out: Path) -> Command:
        run = (sys.executable, "-m", "scrapy", "runspider", Path(__file__).with_name("spider.py"), "-a", f"url={url}")
        return *run, "-o", out / "pages.jsonl", *(f"--set={setting}" for setting in _SCRAPY_SETTINGS)

    ratios = []
    for site in trial.sites(PYTHON, POSTGRESQL):
        print(work := f"Crawl {_name(site)}")
        with serving(site) as url:
            ours, theirs = race({"cala": partial(_index, url), "Scrapy": partial(scrapy, url)}, trial.runs)
        ratios.append(theirs.seconds / ours.seconds)
        yield _speed_up(work, ratios[-1], "Scrapy")
    yield _speed_up("Crawl, geometric mean", geometric_mean(ratios), "Scrapy")


def refresh(trial: Trial) -> Iterator[Result]:
    def again(source: str | Path, data: Path) -> Command:
        measure(_index(source, data), memory=False)
        return _index(source, data)

    for site in trial.sites(PYTHON, POSTGRESQL):
        with serving(site) as url:
            for kind, source in (("folder", str(site)), ("crawl of", url)):
                print(work := f"Refresh the {kind} {_name(site)}")
                first, second = race({"first": partial(_index, source), "again": partial(again, source)}, trial.runs)
                yield _speed_up(work, first.seconds / second.seconds, "the first run")


def study(trial: Trial) -> Iterator[Result]:
    if not shutil.which("goaccess"):
        raise click.ClickException("Install goaccess first.")
    print(work := f"Study {trial.lines:,} log lines")
    ours, theirs = race(logs.contenders(trial.scratch, trial.lines), trial.runs)
    yield _speed_up(work, theirs.seconds / ours.seconds, "GoAccess")


def start_up(trial: Trial) -> Iterator[Result]:
    site, data = trial.sites(PYTHON)[0], trial.scratch / "data"
    measure(_index(site, data), memory=False)
    print(f"Start up, with {_name(site)} indexed")
    commands = {
        "cala --help": lambda _: (*CALA, "--help"),
        "cala search": lambda _: (*CALA, "search", "event loop", "--data", data),
    }
    for work, cost in zip(commands, race(commands, 4 * trial.runs), strict=True):
        yield Result(work, f"{cost.seconds:.3f} s")


ROWS: dict[str, Callable[[Trial], Iterator[Result]]] = {
    "folder": folder,
    "crawl": crawl,
    "refresh": refresh,
    "logs": study,
    "start-up": start_up,
}


def _index(source: str | Path, data: Path) -> Command:
    return *CALA, "index", source, "--data", data


def _speed_up(work: str, ratio: float, peer: str) -> Result:
    return Result(work, f"{ratio:.2f}× as fast as {peer}")


def _name(site: Path) -> str:
    return site.parent.name if site.name == "html" else site.name


def _installed(package: str) -> Path:
    if not (spec := find_spec(package)) or not spec.origin:
        raise click.ClickException(f"{package} is missing: pip install -e '.[bench]'.")
    return Path(spec.origin).parent


@click.command(help=(__doc__ or "").replace("\n\np", "\n\n\b\np"))
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--runs", default=5, show_default=True, type=click.IntRange(1), help="Timed runs of each command.")
@click.option("--site", "sites", multiple=True, type=click.Path(path_type=Path), help="In place of Debian's sites.")
@click.option("--pages", default=0, help="Generate a site of this size, in place of Debian's.")
@click.option("--lines", default=2_000_000, show_default=True, help="Of the generated log.")
def main(rows: tuple[str, ...], runs: int, sites: tuple[Path, ...], pages: int, lines: int) -> None:
    with TemporaryDirectory() as scratch:
        if pages:
            sites = (*sites, Path(scratch, "generated"))
            scale.write(scale.Site(pages), sites[-1])
        results = [result for row in rows or ROWS for result in ROWS[row](Trial(runs, lines, sites, Path(scratch)))]
    print()
    for work, figure in results:
        print(f"{work:<42}{figure}")


if __name__ == "__main__":
    main()
