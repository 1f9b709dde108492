"""Child links against top-ranked links, as a live experiment that may be looked at on any day.

A visit draws its kind of links by a fair lot, and counts once however often it searches and clicks. If the kinds are
equally good, each visit that clicks such a link is therefore a toss of a fair coin. The verdict rests on the lead in
these tosses, and on Robbins's normal-mixture boundary, which a fair coin ever crosses with a chance below `RISK`.
"""

from bisect import bisect_left
from math import ceil, log, sqrt
from typing import Literal

from msgspec import Struct

from cala_core.study.estimates import Share, share

ARMS = ("children", "top")
RISK = 0.05
MARGIN = 1.2  # one kind must be used this many times as often as the other for the difference to matter

_MIXTURE = 50  # makes the boundary tightest at some hundred visits with a click
_LEAST_LEAD = (MARGIN - 1) / (MARGIN + 1)  # for each toss
_MOST_TOSSES = 10**6


class Arm(Struct, frozen=True):
    links: str  # one of `ARMS`
    visits: int
    visits_with_click: int  # on a link under a result
    clicks: int

    @property
    def rate(self) -> Share | None:
        return share(min(self.visits_with_click, self.visits), self.visits)  # a report may have been lost


class Experiment(Struct, frozen=True):
    children: Arm
    top: Arm
    days: int  # since it began, today included

    @property
    def verdict(self) -> Literal["children", "top", "tie"] | None:
        """None while it is open. In a tie, neither kind is better by `MARGIN`."""
        if not self._tosses or _reach(self._tosses) > _reach_needed(self._lead):
            return None
        if abs(self._lead) < _reach(self._tosses):
            return "tie"
        return "children" if self._lead > 0 else "top"

    @property
    def ratio_interval(self) -> tuple[float, float] | None:
        """How many times as often child links are used. It holds on all days together, and is None while unbounded."""
        if not self._tosses or abs(self._lead) + _reach(self._tosses) >= 1:
            return None
        low, high = self._lead - _reach(self._tosses), self._lead + _reach(self._tosses)
        return (1 + low) / (1 - low), (1 + high) / (1 - high)

    @property
    def days_left(self) -> tuple[int, int] | None:
        """At the pace so far: if the lead stays as it is, and at the worst. None while there is no pace, or no need."""
        if self.verdict or not self._tosses:
            return None
        return self._days_until(_reach_needed(self._lead)), self._days_until(_LEAST_LEAD / 2)

    @property
    def _tosses(self) -> int:
        return self.children.visits_with_click + self.top.visits_with_click

    @property
    def _lead(self) -> float:
        """Of child links, for each toss: from -1 to 1."""
        return (self.children.visits_with_click - self.top.visits_with_click) / self._tosses

    def _days_until(self, reach: float) -> int:
        needed = bisect_left(range(_MOST_TOSSES), True, lo=self._tosses + 1, key=lambda tosses: _reach(tosses) <= reach)
        return ceil((needed - self._tosses) * self.days / self._tosses)


def _reach(tosses: int) -> float:
    """How far the true lead may lie from the one that is seen."""
    return sqrt((tosses + _MIXTURE) * log((tosses + _MIXTURE) / (_MIXTURE * RISK**2))) / tosses


def _reach_needed(lead: float) -> float:
    """To tell the lead from none at all, or from one that matters."""
    return max(abs(lead), _LEAST_LEAD - abs(lead))
