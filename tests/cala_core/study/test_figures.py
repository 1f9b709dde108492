"""The study's figures, on counts small enough to work out by hand."""

import random
from collections import Counter

import pytest

from cala_core.model.link_graph import LinkGraph
from cala_core.model.tree import Hierarchy, Node
from cala_core.study import grouping, movement, referrers
from cala_core.study.choices import Choices
from cala_core.study.estimates import lead, share
from cala_core.study.preference import preference
from cala_core.study.report import Moves
from cala_core.study.shortcuts import FIXED_WAYS, Contest
from cala_core.study.site_map import SiteMap
from cala_core.study.traffic import Period

# `H` is a menu heading without a page.
PARENTS = {"/": None, "a": "/", "a1": "a", "a2": "a", "b": "/", "H": "b", "b1": "H", "b2": "H", "lost": None}
LINKS = {"/": "a b", "a": "a1 a2 / b b1 b2", "b": "b1 /", "a1": "a b1"}


@pytest.fixture
def site():
    nodes = [
        Node(
            key,
            key,
            None if key == "H" else key,
            parent=parent,
            children=tuple(k for k in PARENTS if PARENTS[k] == key),
        )
        for key, parent in PARENTS.items()
    ]
    urls = [node.url for node in nodes if node.url]
    groups = [tuple(map(urls.index, LINKS.get(url, "").split())) for url in urls]
    return SiteMap.of(Hierarchy.of("/", nodes), LinkGraph(urls, groups, [(number,) for number in range(len(urls))]))


def clicks(**counts):
    return Counter({tuple(pair.replace("home", "/").split("_")): count for pair, count in counts.items()})


def test_preference_counts_only_links_that_a_page_with_kin_has(site):
    figures = preference(site, clicks(a_a1=6, a_b=2, b_b1=3, b_home=1, b_b2=50, a1_b1=50), site.children)
    assert figures.clicks == 12
    assert (figures.rate, figures.other_rate) == pytest.approx((9 / (8 * 2 + 4), 3 / (8 * 4 + 4)))
    assert figures.ratio == pytest.approx(5.4)
    assert figures.stratified_ratio == pytest.approx((6 * 4 / 6 + 3 / 2) / (2 * 2 / 6 + 1 / 2))


def test_an_undefined_rate_is_none(site):
    figures = preference(site, clicks(home_a=5), site.children)
    assert (figures.rate, figures.other_rate, figures.ratio, figures.stratified_interval) == (0.5, None, None, None)


def test_the_stratified_interval_covers_the_true_preference_95_times_in_100(site):
    rng, covered = random.Random(0), 0
    for _ in range(1000):
        drawn = Counter()
        for page in ("a", "b"):
            links = LINKS[page].split()
            weights = [4 if link in site.children(page) else 1 for link in links]
            drawn.update((page, link) for link in rng.choices(links, weights, k=60))
        low, high = preference(site, drawn, site.children).stratified_interval
        covered += low <= 4 <= high
    assert 930 <= covered <= 970


def test_intervals_of_shares():
    assert share(8, 10).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert share(0, 0) is None
    assert lead(12, 8, 100).interval[0] < 0 < lead(30, 8, 100).interval[0]


def test_each_fixed_choice_saves_its_share(site):
    period = Period(views=Counter({"a": 9, "lost": 8, "b": 5, "b1": 5, "a2": 1}))
    curves = Contest(Choices(site, period), FIXED_WAYS, clicks(a_a2=2, a_b=3, a_b1=5)).curves()
    assert [[point[way] for point in curves[:3]] for way in FIXED_WAYS] == [[0, 0.2, 0.2], [0, 0.3, 0.8], [0.3, 0.8, 1]]


def test_a_page_s_own_clicks_outweigh_its_children_once_there_are_enough(site):
    def first_link(to_b):
        return Choices(site, Period(clicks=clicks(home_a=50, a_b=to_b))).learnt("a")[0]

    assert (first_link(1), first_link(10)) == ("a1", "b")
    assert list(Choices(site, Period(clicks=clicks(home_a=50, a_b=1))).learnt_links()) == ["/"]


def test_moves_on_the_tree(site):
    found = movement.moves(site, clicks(home_b1=1, b1_b=2, b1_b2=4, a1_b1=8, home_lost=16))
    assert found == Moves(down=1, up=2, sideways=4, across=24)


def test_landing_pages_that_are_left_for_far_away(site):
    [detour] = movement.detours(site, clicks(a1_b1=4, a1_a=3, a2_b1=3, a2_a=30, a_b=20, b_lost=9))
    assert (detour.landing.url, detour.target.url, detour.steps, detour.clicks, detour.first_clicks) == (
        "a1",
        "b1",
        5,
        4,
        7,
    )


def test_a_child_is_unclicked_only_under_a_busy_parent(site):
    [entry] = movement.unclicked(site, clicks(a_a1=30, b_b1=3))
    assert (entry.parent.url, [child.url for child in entry.children]) == ("a", ["a2"])


def test_traffic_adds_up_by_section_and_up_the_tree(site):
    views = Counter({"/": 1, "a1": 2, "b1": 4, "lost": 8, "/new": 16})
    assert list(grouping.sections(site, views).values()) == ["/", "Not in the hierarchy", "a", "b", "Not placed"]
    home, lost = grouping.tree(site, views)
    assert (home.views, lost.views, [branch.views for branch in home.children]) == (7, 8, [2, 4])


@pytest.mark.parametrize(
    ("referrer", "name"),
    [
        ("https://www.google.co.uk/", "Google"),
        ("android-app://com.google.android.googlequicksearchbox/", "Google"),
        ("https://uk.search.yahoo.com/", "Yahoo"),
        ("https://WWW.BING.COM:443/search?q=tea", "Bing"),
        ("https://www.perplexity.ai/", "Perplexity"),
        ("https://docs.google.com/", None),
        ("https://google.example.com/", None),
        ("https://blog.example.com/google.com?q=tea", None),
    ],
)
def test_a_service_is_known_by_its_whole_host(referrer, name):
    service = referrers.service_at(referrers.host_of(referrer))
    assert (service and service[1]) == name
