"""The simulated logs of the example site."""

from pathlib import Path

from cala_core.study.report import Report
from indexer.logs.files import LogFile
from indexer.logs.saved import save_study
from indexer.logs.sites import site_in_workspace
from indexer.logs.study import study_logs


def sample_logs() -> list[LogFile]:
    here = Path(__file__).parent
    in_wheel, in_checkout = here / "sample_logs", here.parents[1] / "sample_logs"
    folder = in_wheel if in_wheel.exists() else in_checkout
    return [LogFile(f"sample_logs/{path.name}", path) for path in sorted(folder.glob("*.log*"))]


def study_samples(data: Path) -> Report:
    """Study them against the example site in the workspace `data`, and keep the report for the web UI."""
    site = site_in_workspace(data)
    study = study_logs(sample_logs(), site)
    study.report.notes.insert(0, "These logs are of simulated visits to an invented site.")
    save_study(data, site.key, study.report, study.choices.learnt_links())
    return study.report
