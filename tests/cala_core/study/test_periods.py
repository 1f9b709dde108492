import random
from collections import Counter, defaultdict
from datetime import date, timedelta

import pytest

from cala_core.errors import CalaError
from cala_core.study.estimates import t_quantile
from cala_core.study.periods import Days, Question, change, weeks

MONDAY = date(2026, 6, 1)


def traffic(rng, days, regulars=0, mood=0.0, gain=0.0):
    """Each visitor has a habit, and so has each day. Regulars come daily, and are other people in the second half."""
    cells = defaultdict(Counter)
    for half in (0, 1):
        known = [(rng.randrange(32), rng.gauss(0, 0.25)) for _ in range(regulars)]
        for day in range(half * days, (half + 1) * days):
            usual = 0.5 + gain * half + rng.gauss(0, mood)
            for lot, habit in known + [(rng.randrange(32), rng.gauss(0, 0.25)) for _ in range(40)]:
                clicks = 1 + int(rng.expovariate(1 / 8))
                down = sum(rng.random() < usual + habit for _ in range(clicks))
                cells[MONDAY + timedelta(day), lot].update(votes=clicks, child_votes=down)
    return dict(sorted(cells.items()))


def alarms(runs, days, **how):
    rng, question = random.Random(0), Question(compare=MONDAY + timedelta(days))
    return sum(bool(change(traffic(rng, days, **how), question).changed) for _ in range(runs))


@pytest.mark.parametrize(
    ("days", "how"), [(2, {}), (7, {"regulars": 15}), (7, {"mood": 0.05}), (7, {"regulars": 15, "mood": 0.05})]
)
def test_no_change_is_claimed_more_often_than_stated_though_clicks_are_not_independent(days, how):
    assert alarms(200, days, **how) <= 16  # 5% of 200 is 10, give or take 6


def test_a_planted_change_is_found():
    assert alarms(50, 7, gain=0.15) >= 47


def test_another_period_may_be_named():
    question = Question.parse("2026-06-11", None, "2026-06-02..2026-06-03")
    found = change(traffic(random.Random(0), 7), question)
    assert [(span.first.day, span.last.day) for span in (found.before, found.after)] == [(2, 3), (11, 14)]
    assert not found.allows_for_days


def test_few_visits_give_no_interval():
    cells = {(MONDAY + timedelta(day), 0): Counter(votes=500, child_votes=500 * day) for day in (0, 1)}
    found = change(cells, Question(compare=MONDAY + timedelta(1)))
    assert (found.shifts[0].interval, found.changed) == (None, [])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (("June", None, None), "no day"),
        (("2026-06-09", "2026-06-01", None), "before it begins"),
        ((None, None, "2026-06-01"), "One of the two periods has no page views"),
    ],
)
def test_a_wrong_period_is_explained(given, message):
    with pytest.raises(CalaError, match=message):
        change({(MONDAY, 0): Counter(page_views=1)}, Question.parse(*given))


def test_weeks_begin_on_monday():
    cells = {(MONDAY + timedelta(day), lot): Counter(page_views=3, sessions=1) for day in range(9) for lot in (0, 1)}
    found = weeks(cells, Days(since=MONDAY + timedelta(4)), has_referrers=False)
    assert [(week.monday.day, week.days, week.page_views) for week in found] == [(1, 3, 18), (8, 2, 12)]
    assert found[0].search_sessions is None


def test_students_quantiles():
    assert (t_quantile(0.975, 31), t_quantile(0.995, 4)) == pytest.approx((2.0395, 4.604), abs=0.03)
