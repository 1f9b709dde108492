"""Numbers that sort a site's nodes in tree order. They leave gaps, so that a new page renumbers no other."""

from bisect import bisect_left
from collections.abc import Sequence

from cala_core.model.fields import POSITIONS

SPACING = 2048
_RENEWED_SPACING = 512  # where a gap has filled up, the nodes after it make this much room


def between(low: int, high: int, count: int) -> list[int]:
    """Where there is too little room, some are equal."""
    room = min(high - low, SPACING * (count + 1))
    return [low + room * number // (count + 1) for number in range(1, count + 1)]


def renumbered(before: Sequence[int | None]) -> list[int]:
    """Rising positions for nodes in their new order, of which most keep the one that they had."""
    known = [(at, position) for at, position in enumerate(before) if position is not None]
    positions: list[int] = []
    least = 1
    for at, position in map(known.__getitem__, longest_rising([position for _, position in known])):
        low, waiting = positions[-1] if positions else 0, at - len(positions)
        if position - low > waiting * least:
            positions += [*between(low, position, waiting), position]
        least = 1 if len(positions) > at else _RENEWED_SPACING
    return positions + between(positions[-1] if positions else 0, POSITIONS, len(before) - len(positions))


def longest_rising(values: Sequence[int]) -> list[int]:
    """The indices of a longest strictly increasing subsequence."""
    ends: list[int] = []  # of the best such subsequence of each length
    previous: list[int] = []
    for at, value in enumerate(values):
        length = bisect_left(ends, value, key=values.__getitem__)
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [at]
    chain = ends[-1:]
    while chain and previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    return chain[::-1]
