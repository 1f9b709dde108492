"""Simulated experiments, whose owner looks every day and stops at the first verdict."""

import random
from statistics import median

import pytest

from cala_core.study.experiment import ARMS, RISK, Arm, Experiment

VISITORS_A_DAY = 20


def days_of(seed, appeal):
    """Visitors differ widely in how often they search and click, and the keen ones come back."""
    chance, totals = random.Random(seed), {arm: [0, 0, 0] for arm in ARMS}
    for day in range(1, 10**6):
        for _ in range(VISITORS_A_DAY):
            keenness = chance.random() ** 2
            for _ in range(1 + int(3 * keenness)):
                arm = chance.choice(ARMS)
                clicks = sum(chance.random() < 0.3 * keenness * appeal[arm] for _ in range(1 + int(6 * keenness)))
                visits, with_click, all_clicks = totals[arm]
                totals[arm] = [visits + 1, with_click + bool(clicks), all_clicks + clicks]
        yield Experiment(*(Arm(arm, *totals[arm]) for arm in ARMS), day)


def first_verdict(seed, appeal, days):
    return next(each for each in days_of(seed, appeal) if each.verdict or each.days == days)


def looks_different(experiment):
    """To the usual test at 5%, which allows for one look only."""
    wins, losses = experiment.children.visits_with_click, experiment.top.visits_with_click
    return abs(wins - losses) > 1.96 * (wins + losses) ** 0.5


def test_equal_links_get_a_winner_less_often_than_claimed_where_the_usual_test_fails():
    runs, false_winners, fooled = 300, 0, 0
    for seed in range(runs):
        days = [experiment for experiment, _ in zip(days_of(seed, dict.fromkeys(ARMS, 1)), range(90), strict=False)]
        false_winners += any(experiment.verdict in ARMS for experiment in days)
        fooled += any(map(looks_different, days))
    assert false_winners <= RISK * runs
    assert fooled > 4 * RISK * runs


@pytest.mark.parametrize("better", ARMS)
def test_better_links_are_found(better):
    ends = [first_verdict(seed, dict.fromkeys(ARMS, 1) | {better: 2}, 365) for seed in range(20)]
    assert {end.verdict for end in ends} == {better}
    assert all((end.ratio_interval[0] > 1) == (better == "children") for end in ends if end.ratio_interval)
    assert median(end.days for end in ends) < 30


@pytest.mark.parametrize(("wins", "losses", "verdict"), [(12, 8, "children"), (10, 10, "tie"), (8, 11, "top")])
def test_the_verdict_comes_on_the_day_foretold_if_the_figures_hold(wins, losses, verdict):
    def after(days):
        return Experiment(Arm("children", 99 * days, wins * days, 0), Arm("top", 99 * days, losses * days, 0), days)

    likely, worst = after(3).days_left
    assert (after(2 + likely).verdict, after(3 + likely).verdict) == (None, verdict)
    assert likely < worst
    assert after(3 + likely).days_left is None


def test_without_a_click_there_is_no_verdict_and_no_forecast():
    experiment = Experiment(Arm("children", 9, 0, 0), Arm("top", 0, 0, 0), 1)
    assert (experiment.verdict, experiment.days_left, experiment.ratio_interval, experiment.top.rate) == (None,) * 4
