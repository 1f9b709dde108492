"""Renders the example site and serves it on loopback."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from flask import Flask, abort, render_template, request
from werkzeug.serving import WSGIRequestHandler, make_server

from cala_cli.example_site.content import articles, true_tree
from cala_core.menus import MENU_FUNCTIONS


def create_app() -> Flask:
    app = Flask(__name__)
    tree = true_tree()
    app.jinja_env.globals.update(MENU_FUNCTIONS, tree=tree, articles=articles())

    @app.get("/")
    @app.get("/<path:_path>")
    def page(_path: str = "") -> str:
        return render_template("page.html", page=tree.nodes.get(request.path) or abort(404))

    @app.get("/find")
    def find() -> str:
        query = request.args.get("q", "")
        words = query.casefold().split()
        found = [
            tree.nodes[path]
            for path, article in articles().items()
            if words and all(word in f"{article.title} {article.text}".casefold() for word in words)
        ]
        return render_template("find.html", query=query, found=found)

    return app


def pages() -> dict[str, bytes]:
    """The HTML of every page by its path, the home page first."""
    client = create_app().test_client()
    return {path: client.get(path).data for path in articles()}


def write(folder: Path) -> None:
    """Write the site as files that any web server can serve."""
    shutil.copytree(Path(__file__).with_name("static"), folder / "static")
    for path, body in pages().items():
        file = folder / path.lstrip("/") / "index.html"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(body)


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """A line for every page would bury the crawl's own progress."""


@contextmanager
def serving() -> Iterator[str]:
    """Serve the site on a free port and give its origin, such as `http://127.0.0.1:41234`."""
    server = make_server("127.0.0.1", 0, create_app(), threaded=True, request_handler=_QuietHandler)
    thread = Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()
