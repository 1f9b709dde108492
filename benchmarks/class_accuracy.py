"""Precision and recall of URL classes: the published algorithm beside ours, learning from the same pages.

python -m benchmarks.class_accuracy      on generated sites in each URL style, judged on URLs that they never showed
"""

import argparse
from collections.abc import Sequence
from statistics import mean

from benchmarks.route_tables import ORIGIN, STYLES, RouteTable, precision_and_recall
from cala_core.model.page import Page
from cala_core.patterns import published
from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes, learn_from_hubs

_COLUMNS = ("hubs, published", "hubs, ours", "crawl, published", "crawl, ours")


def both_ways(pages: Sequence[Page], ours: UrlClasses, routes: dict[str, str]) -> list[float]:
    patterns = published.build_patterns([[link.url for link in page.links()] for page in pages])
    return [
        *precision_and_recall(routes, lambda url: published.match(patterns, ORIGIN + url)),
        *precision_and_recall(routes, Classifier(ours)),
    ]


def measure(table: RouteTable) -> list[float]:
    """A precision and a recall for each column."""
    hubs, site = table.hubs(), table.site()
    return [
        *both_ways(hubs, learn_from_hubs(table.home(), hubs), table.unseen(with_actions=False)),
        *both_ways(site.pages, learn_classes(site), table.unseen(with_actions=True)),
    ]


def show_means(name: str, rows: list[list[float]]) -> list[float]:
    means = [mean(column) for column in zip(*rows, strict=True)]
    cells = (f"{precision:.2f} / {recall:.2f}" for precision, recall in zip(means[::2], means[1::2], strict=True))
    print(f"{name:<20}", *(f"{cell:>18}" for cell in cells))
    return means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sites", type=int, default=10, help="of each style")
    seeds = range(parser.parse_args().sites)
    print(f"{'precision / recall':<20}", *(f"{column:>18}" for column in _COLUMNS))
    show_means("mean", [show_means(style, [measure(RouteTable(style, seed)) for seed in seeds]) for style in STYLES])


if __name__ == "__main__":
    main()
