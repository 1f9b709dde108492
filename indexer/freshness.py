"""When a site was last indexed, and whether its runs have failed or stopped."""

import time
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from indexer.workspace.runs import SCHEDULE, Run, RunLog

_HOUR, _DAY = 3600, 86400
_LONGEST_PAUSE = 30 * _DAY  # for a site whose runs have no rhythm
_RECENT = 7 * _DAY  # the runs of a week show its rhythm, weekends included
_FEWEST_RUNS = 3


class Freshness(Struct, frozen=True):
    indexed: float | None  # None if no run is on record
    is_overdue: bool
    troubles: list[str]  # of the last run


def freshness(data: Path, sites: Collection[str], interval: float | None) -> dict[str, Freshness]:
    """By site. `interval` is that of the server's own runs, if it starts any."""
    runs, found = RunLog(data), {}
    failed = runs.failures(sites)
    if failed_sources(data, sites):  # a scheduled command fails with any one source, which says nothing of the others
        failed = [run for run in failed if run.site != SCHEDULE]
    for site in sites:
        times, whole = runs.good_times(site), runs.latest(site, good=True, whole=True)
        pause = interval and interval + (whole.ended - whole.started if whole else 0)  # runs wait for each other
        troubles = [text for run in failed if run.site in (site, SCHEDULE) for text in (run.error, *run.faults) if text]
        found[site] = Freshness(times[-1] if times else None, is_overdue(times, time.time(), pause), troubles)
    return found


def failed_sources(data: Path, sites: Collection[str]) -> list[Run]:
    """Those that are not among the indexed `sites`. One that is no longer tried, such as a typo, goes after a week."""
    return RunLog(data).failed_sources(sites, time.time() - _RECENT)


def is_overdue(times: Sequence[float], now: float, scheduled_pause: float | None = None) -> bool:
    """Whether twice the longest pause has passed. For runs from cron or a deployment, only their rhythm tells that."""
    if not times:
        return False
    if scheduled_pause:
        return now - times[-1] > max(_HOUR, 2 * scheduled_pause)
    recent = [moment for moment in times if moment >= times[-1] - _RECENT]
    recent = recent if len(recent) >= _FEWEST_RUNS else list(times[-_FEWEST_RUNS:])
    if len(recent) < _FEWEST_RUNS or recent[-1] - recent[0] < _DAY:  # someone has only tried it out
        return now - times[-1] > _LONGEST_PAUSE
    return now - times[-1] > max(_HOUR, 2 * max(later - earlier for earlier, later in pairwise(recent)))
