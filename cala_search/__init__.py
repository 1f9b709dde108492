"""The Python API: what the `cala` command does, as functions. `docs/python.md` shows each at work."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cala_core.errors import CalaError
from cala_core.menus import MENU_FUNCTIONS
from cala_core.model.tree import Hierarchy, Node
from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.search.query.request import SearchRequest
from cala_core.search.results import Results
from indexer.augmenting.joining import augment
from indexer.backends.elastic import ClusterBackend
from indexer.config import Config
from indexer.elastic import Cluster
from indexer.pipeline import index
from indexer.pipeline.removal import remove
from indexer.pipeline.republishing import republish as publish
from indexer.searcher import Searcher
from indexer.text_export import export_text
from indexer.workspace import Workspace
from indexer.workspace.export import export
from webui.app import create_app
from webui.blueprint import create_blueprint
from webui.serverless import write_static

if TYPE_CHECKING:
    from cala_core.study.report import Report

__all__ = [
    "MENU_FUNCTIONS",
    "CalaError",
    "Classifier",
    "Cluster",
    "ClusterBackend",
    "Config",
    "Hierarchy",
    "Node",
    "SearchRequest",
    "Searcher",
    "UrlClasses",
    "Workspace",
    "augment",
    "classifier",
    "create_app",
    "create_blueprint",
    "export",
    "export_text",
    "hierarchy",
    "index",
    "publish",
    "remove",
    "search",
    "study",
    "write_static",
]


def search(query: str, data: str | Path = "cala-data", config: Config | None = None, **options: Any) -> Results:
    """`options` are those of `SearchRequest`. For many searches keep a `Searcher`, which holds the index open."""
    return Searcher.open(data, config).search(SearchRequest(query=query, **options))


def hierarchy(data: str | Path = "cala-data", site: str | None = None) -> Hierarchy:
    """The tree of a site, named by its key or a URL where the workspace has several."""
    workspace = Workspace(data)
    return workspace.hierarchy(workspace.one_site(site).key)


def classifier(data: str | Path = "cala-data") -> Classifier:
    """Call the result with a URL to get its class, or None."""
    return Classifier(*Workspace(data).all_url_classes().values())


def study(
    *logs: str | Path,
    data: str | Path | None = None,
    site: str | None = None,
    config: Config | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    compare: date | str | None = None,
) -> "Report":
    """Study log files, folders or globs. Without `data`, URL folders stand in for the tree."""
    from cala_core.study.periods import Question
    from indexer.logs.files import find_logs  # these bring DuckDB, which nothing else needs
    from indexer.logs.settings import LogSettings
    from indexer.logs.sites import site_in_workspace
    from indexer.logs.study import study_logs

    known = None if data is None else site_in_workspace(Path(data), site, config)
    question = Question.parse(*(str(day) if day else None for day in (since, until, compare)))
    return study_logs(find_logs(logs), known, (config or Config()).table("logs", LogSettings), question=question).report
