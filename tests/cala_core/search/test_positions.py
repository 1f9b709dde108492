import random
from itertools import pairwise

from cala_core.search.indexing.positions import renumbered


def test_positions_always_rise_and_few_change_however_often_one_gap_is_filled():
    rng, positions, changed = random.Random(0), renumbered([None] * 300), 0
    for turn in range(200):
        before = [*positions]
        before.insert(1, None)  # the newest post
        if turn % 4 == 0:
            before.insert(rng.randrange(len(before)), before.pop(rng.randrange(len(before))))
        positions = renumbered(before)
        assert all(first < second for first, second in pairwise(positions))
        changed += sum(old != new for old, new in zip(before, positions, strict=True))
    assert changed < 0.1 * 200 * 300
