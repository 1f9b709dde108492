"""What all of a site's pages are about tells none from another, so it is damped before they are put in order.

On an airline's site every passage is near "flight". This is whitening, along the principal axes only and regularised.
"""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

_AXES = 16
_REGULARISATION = 0.02  # an axis whose eigenvalue is far below this is left nearly as it is
_PSEUDOCOUNT = 20  # added to the number of passages, so that a very small site is damped less
_BATCH = 2000  # pages; one large product costs far less than one for each


class SecondMoments:
    """Of a site's passages, gathered page by page."""

    def __init__(self, dimensions: int) -> None:
        self._sum = np.zeros((dimensions, dimensions), np.float32)
        self._count = _PSEUDOCOUNT
        self._pending: list[Vector] = []

    def add(self, passages: Vector) -> None:
        self._pending.append(passages)
        if len(self._pending) == _BATCH:
            self._sum_up()

    def common_axes(self) -> Vector:
        """A row for each. Its squared length is the share that `whitened` takes off along it."""
        self._sum_up()
        eigenvalues, axes = np.linalg.eigh(self._sum / self._count)
        damping = 1 - np.sqrt(_REGULARISATION / (_REGULARISATION + np.maximum(eigenvalues[-_AXES:], 0)))
        scaled: Vector = axes[:, -_AXES:] * np.sqrt(damping)
        return scaled.T

    def _sum_up(self) -> None:
        if self._pending:
            passages, self._pending = np.concatenate(self._pending), []
            self._sum += passages.T @ passages
            self._count += len(passages)


def whitened(vectors: Vector, common_axes: Vector) -> Vector:
    """Each row keeps its length."""
    damped = vectors - (vectors[:, None] @ common_axes.T @ common_axes)[:, 0]
    damped *= np.sqrt(np.vecdot(vectors, vectors) / np.vecdot(damped, damped))[:, None]
    return damped
