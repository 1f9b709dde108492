"""A log study as HTML: the values that its template needs, and the page that stands alone."""

from importlib.resources import files

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from cala_core.study import wording
from cala_core.study.report import Report
from cala_core.study.shortcuts import LINKS_SHOWN
from webui.charts import study as study_charts


def template_values(report: Report) -> dict[str, object]:
    shortcuts = [*report.shortcuts, *report.learning.shortcuts]
    return {
        "report": report,
        "say": wording,
        "charts": study_charts,
        "hues": study_charts.hues(section.name for section in report.sections),
        "highest_share": max((high for point in shortcuts for _, high in point.intervals.values()), default=0),
        "links_shown": LINKS_SHOWN,
    }


def standalone_report(report: Report) -> str:
    """One file that runs no script and fetches nothing."""
    templates = Environment(loader=PackageLoader("webui"), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    styles = "".join(
        (files("webui") / "static" / name).read_text(encoding="utf-8") for name in ("cala.css", "study.css")
    )
    return templates.get_template("cala/study/standalone.html").render(styles=Markup(styles), **template_values(report))
