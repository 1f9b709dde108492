"""Starts the server, and tells the user where it is."""

import gc
import os
import secrets
import socket
import sys
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from flask import Flask

from cala_core.errors import CalaError
from indexer.config import Config
from indexer.searcher import Searcher
from indexer.workspace.waiting import WaitingPages
from webui.app import create_app
from webui.web.service import REFRESH_INTERVAL

if sys.platform == "win32":
    from webui.server.waitress_server import run
else:
    from webui.server.gunicorn_server import run

_MOST_BY_DEFAULT = 4


def default_workers() -> int:
    return min(len(os.sched_getaffinity(0)), _MOST_BY_DEFAULT) if sys.platform == "linux" else 1


def serve(
    data: Path,
    config: Config,
    host: str = "127.0.0.1",
    port: int = 8000,
    *,
    prefix: str = "",
    public: bool = False,
    workers: int = 1,
    open_searcher: Callable[[Path, Config], Searcher] = Searcher.open,
    open_query: str | None = None,
    refresh_interval: int | None = None,
) -> None:
    """Serve until interrupted. Port 0 takes a free one. With `open_query`, show that search in a browser."""
    token = os.environ.get("CALA_TOKEN") or secrets.token_urlsafe(24)
    prefix = f"/{prefix.strip('/')}".rstrip("/")

    def app_for(searcher: Searcher) -> Flask:
        app = create_app(data, config, token=token, public=public, searcher=searcher)
        app.config[REFRESH_INTERVAL] = refresh_interval
        return app

    def worker_app() -> Flask:
        if WaitingPages(data):  # an earlier server was stopped before their turn
            from indexer.pipeline.announcing import catch_up

            catch_up(data, config)
        return app_for(open_searcher(data, config))

    def private_homes() -> list[str]:
        """Also reports a mistake in the settings, once and before there are workers."""
        searcher = open_searcher(data, config)
        app_for(searcher)
        return [site.home for site in searcher.sites().values() if site.private and not public]

    def announce() -> None:
        # A token that the user chose outlives this run, so it is kept out of the service's log: a form asks for it.
        way_in = "overview" if os.environ.get("CALA_TOKEN") else f"?token={token}"
        print(f"Search:  {address}\nOwner:   {address}{way_in}", file=sys.stderr, flush=True)
        for home in private:
            print(f"{home} was fetched with credentials, so only the owner sees it (--public).", file=sys.stderr)
        if open_query is not None:
            webbrowser.open(f"{address}?{urlencode({'q': open_query, 'token': token})}")

    with suppress(KeyboardInterrupt), _listen(host, port) as listener:
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}{quote(prefix)}/"
        private = private_homes()
        gc.collect()  # a fork must not inherit that app's open index and SQLite connections
        run(worker_app, listener, prefix, workers, announce)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0]
        raise CalaError(f"Cannot listen on {host}, port {port}: {reason}. Choose another --host or --port.") from error
