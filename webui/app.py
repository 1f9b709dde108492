"""The WSGI factory: `gunicorn 'webui.app:create_app("cala-data")'`."""

from pathlib import Path

from flask import Flask
from werkzeug.exceptions import HTTPException

from indexer.config import Config
from indexer.searcher import Searcher
from webui.blueprint import create_blueprint
from webui.web.failures import answer_http_error
from webui.web.headers import add_headers


def create_app(
    data: str | Path = "cala-data",
    config: Config | str | Path | None = None,
    *,
    token: str | None = None,
    public: bool = False,
    searcher: Searcher | None = None,
) -> Flask:
    """An app that holds nothing but the blueprint. The arguments are those of `create_blueprint`."""
    app = Flask(__name__, static_folder=None, template_folder=None)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.register_blueprint(create_blueprint(data, config, token=token, public=public, searcher=searcher))
    # A request that matches no route never reaches the blueprint.
    app.register_error_handler(HTTPException, lambda error: add_headers(answer_http_error(error)))
    return app
