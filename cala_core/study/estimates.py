"""Figures with their 95% confidence intervals."""

from math import exp, sqrt
from statistics import NormalDist

from msgspec import Struct

Interval = tuple[float, float]

_Z = 1.959964


class Share(Struct, frozen=True):
    value: float
    interval: Interval


def over(numerator: float | None, denominator: float | None) -> float | None:
    return numerator / denominator if numerator is not None and denominator else None


def share(hits: int, trials: int) -> Share | None:
    """Wilson's interval, which stays honest near 0 and 1 and for few trials."""
    if not trials:
        return None
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return Share(hits / trials, (max(0.0, centre - reach), min(1.0, centre + reach)))


def lead(wins: int, losses: int, trials: int) -> Share | None:
    """The difference of two shares of the same trials, from the trials where only one of them hit (Agresti and Min)."""
    if not trials:
        return None
    centre = (wins - losses) / (trials + 2)
    reach = _Z * sqrt(wins + losses + 1 - (wins - losses) * centre) / (trials + 2)
    return Share((wins - losses) / trials, (max(-1.0, centre - reach), min(1.0, centre + reach)))


def t_quantile(probability: float, freedom: float) -> float:
    """Of Student's distribution, by Fisher's expansion (Abramowitz and Stegun, 26.7.5)."""
    z = NormalDist().inv_cdf(probability)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


def ratio_interval(ratio: float | None, log_variance: float | None) -> Interval | None:
    if not ratio or log_variance is None:
        return None
    factor = exp(_Z * sqrt(log_variance))
    return ratio / factor, ratio * factor
