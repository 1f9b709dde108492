"""The parts of the service that come from `cala.toml`, and how a running server follows that file and the edits."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import current_app, g
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.search.settings import SearchSettings
from indexer.config import Config
from indexer.config.decisions import Decisions
from indexer.logs.search_counts import SearchCounts
from indexer.logs.settings import LogSettings
from webui.settings import UiSettings
from webui.web.access import is_owner
from webui.web.service import current
from webui.web.words import Translations

_UNNOTICED = 0.1  # seconds: what takes no longer is not worth a notice


def configured(data: Path, config: Config) -> dict[str, Any]:
    """Fields of `Service`. Raises `CalaError` for a mistake in the file."""
    settings = config.table("ui", UiSettings)
    return {
        "config": config,
        "settings": settings,
        "translations": Translations(settings.words, settings.language),
        "stylesheet": beside(config, settings.stylesheet, "file", Path.is_file),
        "counts": SearchCounts.if_enabled(data, config.table("logs", LogSettings)),
    }


def follow_the_file() -> None:
    """Before each request. While the file has a mistake, the last good settings stay."""
    service = current()
    try:
        if (config := service.config.latest()) is service.config and not service.config_fault:
            return
        parts = configured(service.data, config)
        Decisions.load(config)
        service.searcher.file_settings = config.table("search", SearchSettings)
    except Exception as error:  # whatever is in the file, visitors must still be served
        if str(error) != service.config_fault:
            current_app.logger.error("%s", error, exc_info=not isinstance(error, CalaError))
        current_app.extensions["cala"] = replace(service, config_fault=str(error))
    else:
        current_app.extensions["cala"] = replace(service, **parts, config_fault="")


def follow_the_edits(*, retry: bool = False) -> None:
    """Before each request, since another process may have been killed after saving an edit."""
    service = current()
    if service.token:  # a server without the owner's pages leaves the workspace alone
        service.applier.catch_up(len(service.history.rows()), service.config, retry=retry)
        if is_owner():
            service.applier.wait(_UNNOTICED)
            g.edits_state = service.applier.state  # as it is before the view reads the index


def beside(config: Config, name: str, kind: str, exists: Callable[[Path], bool]) -> Path | None:
    if not name:
        return None
    path = (config.path.parent / name).resolve()
    if not exists(path):
        raise CalaError(f"{config.path}, table [ui]: there is no {kind} {path}.")
    return path
