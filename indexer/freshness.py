"""When a site was last indexed, and whether its runs have failed or stopped."""

import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from indexer.workspace.runs import RunLog

_HOUR, _DAY = 3600, 86400
_LONGEST_PAUSE = 30 * _DAY  # for a site whose runs have no rhythm
_RECENT = 7 * _DAY  # the runs of a week show its rhythm, weekends included
_FEWEST_RUNS = 3


class Freshness(Struct, frozen=True):
    indexed: float | None  # None if no run is on record
    is_overdue: bool
    troubles: list[str]  # of the last run


def freshness(data: Path, site: str) -> Freshness:
    runs = RunLog(data)
    times = runs.good_times(site)
    troubles = [text for run in runs.failures([site]) for text in (run.error, *run.faults) if text]
    return Freshness(times[-1] if times else None, is_overdue(times, time.time()), troubles)


def is_overdue(times: Sequence[float], now: float) -> bool:
    """Runs may come from cron or a deployment, so only their own rhythm tells: twice its longest pause has passed."""
    if not times:
        return False
    recent = [moment for moment in times if moment >= times[-1] - _RECENT]
    recent = recent if len(recent) >= _FEWEST_RUNS else list(times[-_FEWEST_RUNS:])
    if len(recent) < _FEWEST_RUNS or recent[-1] - recent[0] < _DAY:  # someone has only tried it out
        return now - times[-1] > _LONGEST_PAUSE
    return now - times[-1] > max(_HOUR, 2 * max(later - earlier for earlier, later in pairwise(recent)))
