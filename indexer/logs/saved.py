"""Each site's latest study, kept in the workspace for the web UI. It holds totals only."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

import msgspec

from cala_core.errors import CalaError
from cala_core.study.report import Report
from indexer.disk import Versioned, read_versioned

FORMAT = 1


class SavedStudy(Versioned):
    report: Report
    learnt_links: dict[str, list[str]]


def save_study(data: Path, site: str, report: Report, learnt_links: dict[str, list[str]]) -> None:
    path = _path(data, site)
    load_study(data, site)  # refuses to replace what a newer version wrote
    draft = path.with_name(f"{uuid4().hex}.draft")
    try:
        path.parent.mkdir(exist_ok=True)
        draft.write_bytes(msgspec.json.encode(SavedStudy(FORMAT, report, learnt_links)))
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise CalaError(f"Cannot keep the study in {path.parent}: {error.strerror}.") from error


def delete_study(data: Path, site: str) -> None:
    """Forget the site's study, if it has one. Search counts are the whole workspace's and name no site: they stay."""
    path = _path(data, site)
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise CalaError(f"Cannot delete {path}: {error.strerror}.") from error


def applied(links: dict[str, list[str]]) -> str:
    """What to tell the owner once the search has been given `links`."""
    return f"Search results now show {f'learnt links under {len(links):,} pages' if links else 'child links again'}."


def load_study(data: Path, site: str) -> SavedStudy | None:
    try:
        return read_versioned(_path(data, site), SavedStudy, FORMAT)
    except msgspec.DecodeError:
        return None  # a damaged study is as good as none: the next one replaces it


def _path(data: Path, site: str) -> Path:
    return data / "logs" / f"{quote(site, safe='')}.json"
