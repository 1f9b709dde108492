"""What whole processes cost, alone and side by side."""

import os
import shlex
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

CALA = (sys.executable, "-m", "cala_cli")
_LOOK_EVERY = 0.02  # seconds
# An installed program has its bytecode; without that, compiling would be timed too.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

Command = Sequence[str | Path]
Contender = Callable[[Path], Command]  # given an empty folder to write to


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # the largest sum seen of the resident sizes of the process and its descendants

    def __str__(self) -> str:
        return f"{self.seconds:8.3f} s {self.cpu_seconds:7.2f} CPU s {self.peak_bytes / 1e6:6.0f} MB"


def measure(command: Command, *, memory: bool = True) -> Cost:
    """Run `command` to its end. Watching its `memory` takes a little of the machine from it."""
    ended, sizes, started = threading.Event(), [0], time.perf_counter()
    with Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, env=_ENVIRONMENT) as process:
        assert process.stderr
        if memory:
            threading.Thread(target=_watch, args=(psutil.Process(process.pid), ended, sizes), daemon=True).start()
        complaints = process.stderr.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
    if status:
        sys.exit(f"{complaints}This failed: {shlex.join(map(str, command))}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max(sizes))


def race(contenders: Mapping[str, Contender], runs: int) -> list[Cost]:
    """Print and return each one's median cost. They take turns; an untimed first round gives the memory."""

    def once(contender: Contender, *, memory: bool) -> Cost:
        with TemporaryDirectory() as folder:
            return measure(contender(Path(folder)), memory=memory)

    rounds = [[once(each, memory=not number) for each in contenders.values()] for number in range(runs + 1)]
    costs = []
    for name, (first, *timed) in zip(contenders, zip(*rounds, strict=True), strict=True):
        seconds = [cost.seconds for cost in timed]
        costs.append(Cost(median(seconds), median(cost.cpu_seconds for cost in timed), first.peak_bytes))
        print(f"  {name:<14}{costs[-1]}   ({min(seconds):.3f} to {max(seconds):.3f} s)", flush=True)
    return costs


def _watch(process: psutil.Process, ended: threading.Event, sizes: list[int]) -> None:
    while not ended.wait(_LOOK_EVERY):
        with suppress(psutil.Error):
            sizes.append(sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
