"""Puts the pages and the API together as one Flask blueprint, which mounts under any prefix."""

import os
from pathlib import Path

from flask import Blueprint, Response, abort, send_file
from werkzeug.exceptions import HTTPException

from cala_core.errors import CalaError
from cala_core.model.tree import Hierarchy, Node
from indexer.config import Config
from indexer.edits.applier import EditApplier
from indexer.edits.history import History
from indexer.searcher import Searcher
from webui import api
from webui.api import augment, pages
from webui.views import audit, classes, explorer, failures, overview, search, sign_in, study, trails
from webui.views.desk import correcting, history, review, tuning
from webui.web.access import MIN_TOKEN_LENGTH, OwnerPages
from webui.web.failures import answer_cala_error, answer_http_error
from webui.web.headers import add_headers
from webui.web.live_settings import beside, configured, follow_the_edits, follow_the_file
from webui.web.service import Service, current
from webui.web.session_store import SessionStore

# One with a label is in the menu, which leads to its view `index`.
SECTIONS: tuple[tuple[Blueprint, str | None], ...] = (
    (search.pages, "Search"),
    (explorer.pages, "Explore"),
    (overview.pages, "Overview"),
    (review.pages, "Review"),
    (audit.pages, "Audit"),
    (failures.pages, "Queries"),
    (tuning.pages, "Tune"),
    (history.pages, "Edits"),
    (classes.pages, "Classes"),
    (search.comparison, "Compare"),
    (study.pages, "Logs"),
    (correcting.pages, None),
    (api.routes, None),
    (api.open_routes, None),
    (augment.routes, None),
    (pages.routes, None),
    (trails.pages, None),
    (sign_in.pages, None),
)


def create_blueprint(
    data: str | Path = "cala-data",
    config: Config | str | Path | None = None,
    *,
    token: str | None = None,
    public: bool = False,
    searcher: Searcher | None = None,
) -> Blueprint:
    """Serve the workspace `data`, or what `searcher` finds.

    `config` is `cala.toml` unless given, and `token` is `$CALA_TOKEN`. Without a token the owner's pages are off.
    `public` opens the sites that were fetched with credentials to everyone.
    """
    if not isinstance(config, Config):
        config = Config.load(Path(config) if config else None)
    searcher = searcher or Searcher.open(Path(data), config)
    searcher.history = History(Path(data))
    token = _checked(token or os.environ.get("CALA_TOKEN") or None)
    service = Service(
        searcher=searcher,
        data=Path(data),
        history=searcher.history,
        applier=EditApplier(Path(data), config, searcher.backend),
        **configured(Path(data), config),
        token=token,
        sessions=SessionStore(Path(data), token) if token else None,
        public=public,
        visitor_menu=_menu(for_owner=False),
        owner_menu=_menu(for_owner=True),
    )

    # Flask looks for a template in the app's folder, then in each blueprint's: the owner's, then ours.
    own_templates = beside(config, service.settings.templates, "folder", Path.is_dir)
    blueprint = Blueprint("cala", __name__, "static", "/assets", template_folder=own_templates)
    blueprint.register_blueprint(Blueprint("templates", __name__, template_folder="templates"))
    for section, _ in SECTIONS:
        blueprint.register_blueprint(section)
    blueprint.add_url_rule("/own.css", "stylesheet", _own_stylesheet)

    blueprint.record_once(lambda state: state.app.extensions.update(cala=service))
    blueprint.before_request(follow_the_file)
    blueprint.before_request(follow_the_edits)
    blueprint.before_request(sign_in.sign_in_by_link)
    blueprint.after_request(add_headers)
    blueprint.register_error_handler(HTTPException, answer_http_error)
    blueprint.register_error_handler(CalaError, answer_cala_error)
    return blueprint


def _own_stylesheet() -> Response:
    return send_file(current().stylesheet or abort(404), "text/css")


def _menu(for_owner: bool) -> Hierarchy:
    entries = [
        Node(f"cala.{section.name}", label, url=f"cala.{section.name}.index", parent="cala")
        for section, label in SECTIONS
        if label and (for_owner or not isinstance(section, OwnerPages))
    ]
    return Hierarchy.of("cala", [Node("cala", "cala", children=tuple(entry.key for entry in entries)), *entries])


def _checked(token: str | None) -> str | None:
    if token and (len(token) < MIN_TOKEN_LENGTH or not all("!" <= character <= "~" for character in token)):
        raise CalaError(f"The token must be {MIN_TOKEN_LENGTH} or more ASCII characters, without spaces.")
    return token
