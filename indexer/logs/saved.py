"""The studies that a workspace keeps of each site: a report in JSON, and beside it the totals that it was made from."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from cala_core.errors import CalaError
from cala_core.study.report import Outline, Report
from indexer.disk import Versioned, read_versioned, replace_durably

FORMAT = 2
_LONGEST_NAME = 60
_NUMBERED = re.compile(r"study-(\d+)")


class _Heading(Versioned, kw_only=True):
    # The defaults are for format 1, which held one nameless report for a site.
    name: str = "study-1"
    saved_at: datetime = datetime.min.replace(tzinfo=UTC)
    totals: str | None = None  # the name of their file


class ListedStudy(_Heading, kw_only=True):
    report: Outline


class SavedStudy(_Heading, kw_only=True):
    report: Report
    learnt_links: dict[str, list[str]]
    views: dict[str, int] | None = None  # of each page of the hierarchy


def list_studies(data: Path, site: str) -> list[ListedStudy]:
    """The latest first."""
    return list(_listed(data, site).values())


def load_study(data: Path, site: str, name: str | None = None) -> SavedStudy | None:
    """Without a name, the latest of those that fit the site."""
    listed = sorted(_listed(data, site).items(), key=lambda item: not item[1].report.fits)
    for path in (path for path, study in listed if name in (None, study.name)):
        with suppress(msgspec.DecodeError):
            return read_versioned(path, SavedStudy, FORMAT)
    return None


def page_views(data: Path, site: str) -> dict[str, int] | None:
    """By the URL of each page, in the site's latest study. One of format 1 has only each section's busiest pages."""
    study = load_study(data, site)
    if not study or not study.report.fits:
        return None
    return study.views or {entry.page.url: entry.views for group in study.report.sections for entry in group.pages}


def save_study(
    data: Path,
    site: str,
    report: Report,
    learnt_links: dict[str, list[str]],
    views: dict[str, int] | None = None,
    totals: Path | None = None,
    name: str | None = None,
    replacing: SavedStudy | None = None,
) -> SavedStudy:
    """Without a name it gets the next number. Only the study that it is `replacing` is lost."""
    listed = _listed(data, site)
    numbers = (int(found[1]) for study in listed.values() if (found := _NUMBERED.fullmatch(study.name)))
    name = replacing.name if replacing else name or f"study-{max(numbers, default=0) + 1}"
    path, former = next(((path, each) for path, each in listed.items() if each.name == name), (None, None))
    if (former and former.saved_at) != (replacing and replacing.saved_at):
        raise CalaError(f"Another run has changed the study {name!r} meanwhile. Try again.")
    saved = SavedStudy(
        FORMAT,
        name=name,
        saved_at=datetime.now(UTC),
        totals=totals.name if totals else None,
        report=replace(report, own_search=None),
        learnt_links=learnt_links,
        views=views,
    )
    with _writing(data):
        replace_durably(path or new_file(data, site, ".json"), msgspec.json.encode(saved))
        if former and (outdated := totals_of(data, former)):
            outdated.unlink(missing_ok=True)
    return saved


def delete_study(data: Path, site: str, name: str | None = None) -> None:
    """Without a name, all of the site's. Search counts are not a study's: they stay."""
    paths = _files(data, site)
    if name is not None:
        named = {path: study for path, study in _listed(data, site).items() if study.name == name}
        if not named:
            raise no_such_study(data, site, name)
        paths = [*named, *filter(None, (totals_of(data, study) for study in named.values()))]
    with _writing(data):
        for path in paths:
            path.unlink(missing_ok=True)


def totals_of(data: Path, study: _Heading) -> Path | None:
    return data / "logs" / Path(study.totals).name if study.totals else None


def new_file(data: Path, site: str, suffix: str) -> Path:
    with _writing(data):
        (data / "logs").mkdir(exist_ok=True)
    return data / "logs" / f"{quote(site, safe='')}@{uuid4().hex[:12]}{suffix}"


def check_name(name: str) -> None:
    if not (name.isprintable() and name == name.strip() and 0 < len(name) <= _LONGEST_NAME):
        raise CalaError(f"A study's name has 1 to {_LONGEST_NAME} characters, and no space at either end.")


def no_such_study(data: Path, site: str, name: str | None) -> CalaError:
    if names := ", ".join(study.name for study in list_studies(data, site)[:10]):
        return CalaError(f"There is no study {name!r}. The latest are: {names}.")
    return CalaError("No logs of this site have been studied yet.")


def _listed(data: Path, site: str) -> dict[Path, ListedStudy]:
    """A damaged study is as good as none. One from a newer version is an error, so that nothing writes over it."""
    found = {}
    for path in _files(data, site):
        with suppress(msgspec.DecodeError):
            if path.suffix == ".json" and (study := read_versioned(path, ListedStudy, FORMAT)):
                found[path] = study
    return dict(sorted(found.items(), key=lambda item: item[1].saved_at, reverse=True))


def _files(data: Path, site: str) -> list[Path]:
    stem = glob.escape(quote(site, safe=""))
    return [path for pattern in (f"{stem}.json", f"{stem}@*") for path in (data / "logs").glob(pattern)]


@contextmanager
def _writing(data: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CalaError(f"Cannot change the studies in {data / 'logs'}: {error.strerror}.") from error
