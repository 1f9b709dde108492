"""The runs that `cala serve` starts by itself.

One process keeps the time, beside the server and not within its workers. Each run is a `cala index` of its own, so it
takes the workspace's lock as any other does, and gives its memory back.
"""

import logging
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from cala_core.errors import CalaError
from indexer.report import IndexReport
from indexer.workspace import require_workspace
from indexer.workspace.database import Busy, sole_writer
from indexer.workspace.runs import SCHEDULE, RunLog

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_LONGEST_SLEEP = 60  # seconds; another server may have had the turn, or the clock been set
_AFTER_BUSY = 5  # seconds
_LONGEST_ERROR = 2000  # characters

_log = logging.getLogger(__name__)  # unlike `print`, it outlives a closed standard error


def interval(context: click.Context, option: click.Parameter, value: str | None) -> int | None:
    """An option's time in seconds."""
    if value is None:
        return None
    if not (given := re.fullmatch(r"([1-9]\d{0,5})([smhd])", value)):
        raise click.BadParameter(f"{value!r} is not a time such as 90s, 5m, 6h or 1d.")
    return int(given[1]) * _UNITS[given[2]]


@contextmanager
def scheduled(data: Path, config: Path | None, whole: int | None, changed: int | None) -> Iterator[None]:
    """Refresh the sites at these intervals until this process leaves the block, or dies."""
    if not (whole or changed):
        yield
        return
    require_workspace(data)
    arguments = [str(data), str(config or ""), str(whole or 0), str(changed or 0)]
    with subprocess.Popen(_python(__name__, *arguments), stdin=subprocess.PIPE, start_new_session=True):
        yield


class _Timekeeper:
    def __init__(self, data: Path, config: str, whole: int, changed: int) -> None:
        self._data, self._runs = data, RunLog(data)
        self._options = [f"--data={data}", *([f"--config={config}"] if config else [])]
        self._intervals = {is_whole: seconds for is_whole, seconds in ((True, whole), (False, changed)) if seconds}
        self._started = dict.fromkeys(self._intervals, 0.0)  # in case the record cannot be written
        self._running: subprocess.Popen[str] | None = None

    def keep_time(self) -> None:
        while True:
            try:
                with sole_writer(self._data / "schedule", _LONGEST_SLEEP):  # or two servers would both start a run
                    wait = self._run_what_is_due()
            except Busy:
                wait = _AFTER_BUSY
            except CalaError as error:
                wait = _LONGEST_SLEEP
                _log.error("The schedule cannot be kept. %s", error)
            time.sleep(wait)

    def stop(self) -> None:
        if self._running:
            self._running.terminate()

    def _run_what_is_due(self) -> float:
        """One run at most. Returns the seconds until it is time to look again."""
        waits = {is_whole: self._due(is_whole) - time.time() for is_whole in self._intervals}
        if due := [is_whole for is_whole, wait in waits.items() if wait <= 0]:
            self._run(min(due, key=self._started.__getitem__))
        return max(0, min(_LONGEST_SLEEP, *waits.values()))

    def _due(self, is_whole: bool) -> float:
        """By the workspace's record, so that a restart neither repeats a run nor puts it off."""
        try:
            last = self._runs.latest(SCHEDULE, whole=is_whole)
        except CalaError:
            last = None
        return max(self._started[is_whole], last.started if last else 0) + self._intervals[is_whole]

    def _run(self, is_whole: bool) -> None:
        """Raises `Busy` if another command is at work."""
        started, arguments = time.time(), ["index"] if is_whole else ["index", "--changed"]
        if error := self._execute(arguments):
            _log.error("The scheduled `cala %s` failed. %s", " ".join(arguments), error)
        self._started[is_whole] = started
        self._runs.add(IndexReport(source="schedule", error=error), started, SCHEDULE, whole=is_whole)

    def _execute(self, arguments: list[str]) -> str:
        """Returns why the command failed, if it did."""
        try:
            self._running = subprocess.Popen(
                _python("cala_cli", *arguments, *self._options),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
            )
        except OSError as error:
            return f"It could not be started: {error.strerror}."
        said = self._running.communicate()[1].strip()
        if not (status := self._running.returncode):
            return ""
        if said.endswith(str(busy := Busy(self._data))):
            raise busy
        return said.rpartition("Error: ")[2][-_LONGEST_ERROR:] or f"It ended with status {status}."


def _python(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", module, *arguments]


if __name__ == "__main__":
    timekeeper = _Timekeeper(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
    threading.Thread(target=timekeeper.keep_time, daemon=True).start()
    sys.stdin.read()  # until the server has gone
    timekeeper.stop()
    os._exit(0)  # before the run that was stopped is recorded as failed
