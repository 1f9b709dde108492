"""Outliers by Cantelli's inequality, which holds whatever the distribution (appendix B of the thesis)."""

from collections.abc import Collection
from math import dist, fsum, sqrt

ALPHA = 0.05  # at most this share of any distribution lies beyond either bound
_ROUNDING = 1e-9  # which must not make outliers of equal values


def cantelli_bounds(values: Collection[float]) -> tuple[float, float]:
    """Return the bounds below and above which a value is an outlier."""
    mean = fsum(values) / len(values)
    deviation = dist(list(values), [mean] * len(values)) / sqrt(len(values))
    reach = sqrt((1 - ALPHA) / ALPHA) * deviation + _ROUNDING
    return mean - reach, mean + reach
