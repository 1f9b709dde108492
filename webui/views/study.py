"""The owner's page of the log study: the kept studies, their downloads, and uploads for the next."""

from io import BytesIO
from typing import TYPE_CHECKING, Annotated
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from flask import Response, abort, request, send_file, url_for
from msgspec import Meta, Struct

from cala_core.errors import CalaError
from cala_core.study import wording
from cala_core.study.periods import Question
from cala_core.study.tables import csv_tables
from indexer.backends.embedded import EmbeddedBackend
from indexer.logs.files import TooLarge
from indexer.logs.learnt_links import pages_with_learnt_links, what_visitors_see
from indexer.logs.saved import SavedStudy, delete_study, list_studies, load_study
from indexer.logs.search_counts import own_search_report
from indexer.logs.settings import LogSettings
from indexer.logs.sites import site_in_workspace
from indexer.logs.uploads import MOST_FILES, Upload, watch_earlier_uploads
from webui.views.study_report import standalone_report, template_values
from webui.web.access import OwnerPages
from webui.web.rendering import json_response, render
from webui.web.service import current

if TYPE_CHECKING:
    from indexer.logs.keeping import Studies

pages = OwnerPages("logs", __name__)
pages.record_once(lambda _: watch_earlier_uploads())

_LARGEST_CHUNK = 16 << 20
_QUESTION = ("since", "until", "compare")
# What the command's options do is done here by the settings.
_AS_SETTINGS = {
    "with --format": "as format under [logs] in cala.toml",
    "with --date-order dmy or mdy, or with date_order": 'with date_order = "dmy" or "mdy"',
}
_begun: list[Upload] = []


class _Uploaded(Struct):
    site: str
    names: Annotated[list[str], Meta(min_length=1, max_length=MOST_FILES)]
    study: str = ""  # the name of the one to make, or to add to


@pages.get("/logs")
def index() -> str:
    site, searcher, refusal = _site(), current().searcher, None
    try:
        saved = _saved(site, _question())
    except CalaError as error:
        saved, refusal = _saved(site, Question()), str(error)
    own_search = own_search_report(current().data, site)
    applied = pages_with_learnt_links(searcher.backend, site, searcher.hierarchy(site).nodes)
    return render(
        "logs.html",
        site=site,
        sites=searcher.sites(),
        studies=list_studies(current().data, site),
        saved=saved,
        asked={name: request.args[name] for name in _QUESTION if request.args.get(name)},
        refusal=refusal,
        limit_mb=_settings().upload_limit_mb,
        applied=applied,
        visitors_see=what_visitors_see(applied, searcher.settings.links),
        **(template_values(saved.report) if saved else {"say": wording, "own_search": own_search}),
    )


@pages.delete("/logs/study")
def delete() -> Response:
    try:
        delete_study(current().data, _site(), request.args.get("study", ""))
    except CalaError as error:
        return _refusal(error)
    return json_response({})


@pages.get("/logs/study.<any(html, json, zip):kind>")
def download(kind: str) -> Response:
    report = _studied(_site()).report
    content = BytesIO()
    if kind == "zip":
        with ZipFile(content, "w", ZIP_DEFLATED) as archive:
            for name, table in csv_tables(report).items():
                archive.writestr(name, table)
    else:
        content.write(standalone_report(report).encode() if kind == "html" else msgspec.json.encode(report))
    content.seek(0)
    return send_file(content, as_attachment=True, download_name=f"log-study.{kind}")


@pages.route("/logs/links", methods=["PUT", "DELETE"])
def apply_links() -> Response:
    site = _site()
    links = _studied(site).learnt_links if request.method == "PUT" else {}
    served, embedded = current().searcher.backend, EmbeddedBackend(current().data)
    served.set_learnt_links(site, links)
    if not isinstance(served, EmbeddedBackend) and embedded.holds(site):  # publishing copies these to the clusters
        embedded.set_learnt_links(site, links)
    return json_response({"message": what_visitors_see(len(links), current().searcher.settings.links)})


@pages.post("/logs/uploads")
def begin_upload() -> Response:
    _begun.append(upload := Upload.begin())
    return json_response({"url": url_for("cala.logs.study_upload", name=upload.name)})


@pages.put(f"/logs/uploads/<uuid:name>/<int(max={MOST_FILES - 1}):number>")
def add_chunk(name: UUID, number: int) -> Response:
    upload = Upload(name)
    request.max_content_length = _LARGEST_CHUNK
    try:
        upload.write(number, request.args.get("offset", 0, int), request.get_data(), _settings().upload_limit_mb)
    except CalaError as error:
        upload.discard()
        return _refusal(error)
    return json_response({})


@pages.post("/logs/uploads/<uuid:name>")
def study_upload(name: UUID) -> Response:
    upload, limit_mb = Upload(name), _settings().upload_limit_mb
    try:
        uploaded = msgspec.json.decode(request.get_data(), type=_Uploaded)
        studies, study = _studies(uploaded.site), uploaded.study.strip() or None
        with upload.files(uploaded.names) as files:
            saved = studies.keep(files, study, bool(study), Question(), limit_mb, lambda _: upload.check_wanted())
    except (CalaError, msgspec.DecodeError) as error:
        return _refusal(error)
    finally:
        upload.discard()
    return json_response({"url": url_for("cala.logs.index", site=studies.site.key, study=saved.name)})


@pages.delete("/logs/uploads/<uuid:name>")
def discard_upload(name: UUID) -> Response:
    Upload(name).discard()
    return json_response({})


def discard_uploads() -> None:
    """Those that began in this process, which is about to end without running its exit handlers."""
    for upload in _begun:
        upload.discard()


def _settings() -> LogSettings:
    return current().config.table("logs", LogSettings)


def _site() -> str:
    sites = current().searcher.sites()
    site = request.args.get("site") or next(iter(sites), "")
    return site if site in sites else abort(404, "There is no such site in the index.")


def _studies(site: str) -> "Studies":
    from indexer.logs.keeping import Studies  # DuckDB is loaded only by a server whose owner studies logs

    return Studies(current().data, site_in_workspace(current().data, site, current().config), _settings())


def _question() -> Question:
    return Question.parse(*map(request.args.get, _QUESTION))


def _saved(site: str, question: Question) -> SavedStudy | None:
    """The study that the request names, or else the latest, with today's counts of the site's own search."""
    name = request.args.get("study") or None
    saved = load_study(current().data, site, name)
    if name and not saved:
        abort(404, "There is no such study. It may have been deleted.")
    if saved and question != Question():
        saved = _studies(site).ask(saved.name, question)
    if saved:
        saved.report.own_search = own_search_report(current().data, site)
    return saved


def _studied(site: str) -> SavedStudy:
    try:
        return _saved(site, _question()) or abort(404, "No logs of this site have been studied yet.")
    except CalaError as error:
        abort(400, str(error))


def _refusal(error: Exception) -> Response:
    message = str(error)
    for option, setting in _AS_SETTINGS.items():
        message = message.replace(option, setting)
    response = json_response({"error": message})
    response.status_code = 413 if isinstance(error, TooLarge) else 400
    return response
