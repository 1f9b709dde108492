"""Logistic regression for a choice among alternatives, with prior weights whose signs are kept."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy
from numpy.typing import NDArray
from scipy.optimize import minimize

_PULL = 3.0  # toward the priors, in examples for each unit of distance

Vector = NDArray[numpy.float64]


class Choice(NamedTuple):
    """Some alternatives, and "none of these", which has no features."""

    alternatives: list[Mapping[str, float]]
    right: list[bool]  # several may be acceptable
    weight: float


def fit(choices: Sequence[Choice], priors: Mapping[str, float]) -> dict[str, float]:
    if not choices:
        return dict(priors)
    start = numpy.array(list(priors.values()), dtype=float)
    nothing: Mapping[str, float] = {}
    rows = [features for choice in choices for features in (*choice.alternatives, nothing)]
    table = numpy.array([[features.get(name, 0) for name in priors] for features in rows], dtype=float)
    is_right = numpy.array([right for choice in choices for right in (*choice.right, not any(choice.right))])
    choice_of = numpy.repeat(range(len(choices)), [len(choice.right) + 1 for choice in choices])
    counts = numpy.array([choice.weight for choice in choices])

    def loss_and_gradient(weights: Vector) -> tuple[float, Vector]:
        odds = numpy.exp(table @ weights)
        total, of_right = numpy.bincount(choice_of, odds), numpy.bincount(choice_of, odds * is_right)
        residuals = counts[choice_of] * odds * (1 / total[choice_of] - is_right / of_right[choice_of])
        distance = weights - start
        loss = counts @ numpy.log(total / of_right) + _PULL / 2 * distance @ distance
        return loss, residuals @ table + _PULL * distance

    bounds = [
        (None, None) if name == "bias" or not prior else (0, None) if prior > 0 else (None, 0)
        for name, prior in priors.items()
    ]
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: round(float(weight), 2) for name, weight in zip(priors, found, strict=True)}
