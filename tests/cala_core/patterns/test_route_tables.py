"""Whatever the URL style, routes stay apart and their patterns hold for URLs that were never seen."""

import pytest

from benchmarks.route_tables import STYLES, RouteTable, precision_and_recall
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes, learn_from_hubs


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("style", STYLES)
def test_from_hubs(style, seed):
    table = RouteTable(style, seed)
    classify = Classifier(learn_from_hubs(table.home(), table.hubs()))
    precision, recall = precision_and_recall(table.unseen(with_actions=False), classify)
    assert precision == 1
    assert recall >= 0.95


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("style", STYLES)
def test_from_a_crawl(style, seed):
    table = RouteTable(style, seed)
    classify = Classifier(learn_classes(table.site()))
    precision, recall = precision_and_recall(table.unseen(with_actions=True), classify)
    assert precision == 1
    assert recall >= 0.95
