"""The simulated logs of the example site."""

from pathlib import Path

from cala_core.study.report import Report
from indexer.logs.files import LogFile
from indexer.logs.keeping import Studies
from indexer.logs.sites import site_in_workspace

_NOTE = "These logs are of simulated visits to an invented site."


def sample_paths() -> list[Path]:
    here = Path(__file__).parent
    in_wheel, in_checkout = here / "sample_logs", here.parents[1] / "sample_logs"
    folder = in_wheel if in_wheel.exists() else in_checkout
    return sorted(folder.glob("*.log*"))


def sample_logs() -> list[LogFile]:
    return [LogFile(f"sample_logs/{path.name}", path, _NOTE) for path in sample_paths()]


def study_samples(data: Path) -> Report:
    """Study them against the example site in the workspace `data`, and keep the study for the web UI."""
    return Studies(data, site_in_workspace(data)).keep(sample_logs(), "samples").report
