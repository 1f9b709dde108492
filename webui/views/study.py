"""The owner's page of the log study: the latest report, its downloads, and uploads for the next."""

from io import BytesIO
from typing import Annotated
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from flask import Response, abort, request, send_file, url_for
from msgspec import Meta, Struct

from cala_core.errors import CalaError
from cala_core.study import wording
from cala_core.study.tables import csv_tables
from indexer.backends.embedded import EmbeddedBackend
from indexer.logs.files import TooLarge
from indexer.logs.saved import SavedStudy, applied, load_study, save_study
from indexer.logs.search_counts import own_search_report
from indexer.logs.settings import LogSettings
from indexer.logs.sites import site_in_workspace
from indexer.logs.uploads import MOST_FILES, Upload, watch_earlier_uploads
from webui.views.study_report import standalone_report, template_values
from webui.web.access import OwnerPages
from webui.web.rendering import json_response, render
from webui.web.service import current

pages = OwnerPages("logs", __name__)
pages.record_once(lambda _: watch_earlier_uploads())

_LARGEST_CHUNK = 16 << 20
_begun: list[Upload] = []


class _Uploaded(Struct):
    site: str
    names: Annotated[list[str], Meta(min_length=1, max_length=MOST_FILES)]


@pages.get("/logs")
def index() -> str:
    site = _site()
    saved = _saved(site)
    values = (
        template_values(saved.report) if saved else {"say": wording, "own_search": own_search_report(current().data)}
    )
    return render(
        "logs.html",
        site=site,
        sites=current().searcher.sites(),
        limit_mb=_settings().upload_limit_mb,
        learnt_pages=saved and len(saved.learnt_links),
        **values,
    )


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
    return json_response({"message": applied(links)})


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
    from indexer.logs.study import study_logs  # DuckDB is loaded only by a server whose owner uploads logs

    upload, data, settings = Upload(name), current().data, _settings()
    try:
        uploaded = msgspec.json.decode(request.get_data(), type=_Uploaded)
        site = site_in_workspace(data, uploaded.site)
        with upload.files(uploaded.names) as files:
            study = study_logs(files, site, settings, settings.upload_limit_mb)
        save_study(data, site.key, study.report, study.choices.learnt_links())
    except (CalaError, msgspec.DecodeError) as error:
        return _refusal(error)
    finally:
        upload.discard()
    return json_response({})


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


def _saved(site: str) -> SavedStudy | None:
    """The latest study, with today's counts of the site's own search."""
    saved = load_study(current().data, site)
    if saved:
        saved.report.own_search = own_search_report(current().data)
    return saved


def _studied(site: str) -> SavedStudy:
    return _saved(site) or abort(404, "No logs of this site have been studied yet.")


def _refusal(error: Exception) -> Response:
    response = json_response({"error": str(error)})
    response.status_code = 413 if isinstance(error, TooLarge) else 400
    return response
