"""What all of a site's pages are about tells none from another, so it is damped before they are put in order.

On an airline's site every passage is near "flight". This is whitening, along the principal axes only and regularised.
"""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

_AXES = 16
_ORDINARY = 0.02  # an axis that holds much less of the passages' squared length than this is left nearly as it is
_UNSEEN = 20  # passages that are taken to lie along no axis, since a few say little about a site


class Spread:
    """Of a site's passages: their second moments, gathered page by page."""

    def __init__(self, dimensions: int) -> None:
        self._moments = np.zeros((dimensions, dimensions), np.float32)
        self._count = _UNSEEN

    def add(self, passages: Vector) -> None:
        self._moments += passages.T @ passages
        self._count += len(passages)

    def common_axes(self) -> Vector:
        """A row for each. Its squared length is the share that `whitened` takes off along it."""
        shares, axes = np.linalg.eigh(self._moments / self._count)
        damping = 1 - np.sqrt(_ORDINARY / (_ORDINARY + np.maximum(shares[-_AXES:], 0)))
        scaled: Vector = axes[:, -_AXES:] * np.sqrt(damping)
        return scaled.T


def whitened(vectors: Vector, common_axes: Vector) -> Vector:
    """Each row keeps its length."""
    damped = vectors - vectors @ common_axes.T @ common_axes
    damped *= np.sqrt(np.vecdot(vectors, vectors) / np.vecdot(damped, damped))[:, None]
    return damped
