"""Several worker processes under gunicorn, which replaces one that dies."""

import logging
import os
import resource
import signal
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from threading import Lock
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from gunicorn.app.base import BaseApplication
from werkzeug.exceptions import ServiceUnavailable

from cala_core.errors import CalaError
from webui.server.gateway import MAX_HEADER_BYTES, Gateway
from webui.views.study import discard_uploads

_PATIENCE = 3  # seconds for the requests under way
_OPEN_FILES = 10_240  # one for each connection; the most that macOS grants


def run(
    make_app: Callable[[], WSGIApplication],
    listener: socket.socket,
    prefix: str,
    workers: int,
    ready: Callable[[], None],
) -> None:
    """Serve until SIGINT, SIGTERM or SIGHUP. Each worker makes its own app, and so shares no connection."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)  # drops the connections of clients that vanished
    master, under_nohup = os.getpid(), signal.getsignal(signal.SIGHUP) == signal.SIG_IGN

    def when_ready(_: object) -> None:
        # Gunicorn would reload, and so outlive its terminal.
        signal.signal(signal.SIGHUP, signal.SIG_IGN if under_nohup else signal.default_int_handler)
        ready()

    settings = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": "asgi",  # the threaded worker gives each idle or slow connection a thread
        "asgi_lifespan": "off",
        # A worker waits for idle connections too. It must give up before it is killed, to delete its uploads.
        "graceful_timeout": 3 * _PATIENCE,
        "post_fork": lambda _, worker: worker.cfg.set("graceful_timeout", _PATIENCE),
        "keepalive": 75,  # seconds; longer than proxies keep a connection
        "limit_request_line": 0,  # any other value is cut to 8 KB; the gateway has the limit
        "limit_request_field_size": MAX_HEADER_BYTES,
        "control_socket_disable": True,
        "loglevel": "warning",
        "when_ready": when_ready,
    }
    try:
        _Application(lambda: Gateway(_LazyApp(make_app), prefix), settings).run()
    except SystemExit as stop:
        if os.getpid() != master:
            # A worker is a fork. It must not go on to the caller's clean-up, which would delete the demo's workspace.
            discard_uploads()
            os._exit(1 if stop.code else 0)
        if stop.code:
            raise


class _Application(BaseApplication):
    def __init__(self, load: Callable[[], Gateway], settings: dict[str, Any]) -> None:
        self._load = load
        self._settings = settings
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return self._load()


class _LazyApp:
    """Answers 503 until the app can be made: a worker may be replaced while the index or the cluster is down."""

    def __init__(self, make_app: Callable[[], WSGIApplication]) -> None:
        self._make_app = make_app
        self._app: WSGIApplication | None = None
        self._making = Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            with self._making:
                app = self._app = self._app or self._make_app()
        except CalaError as error:
            logging.getLogger(__name__).error("%s", error)
            app = ServiceUnavailable("The index cannot be read at the moment.")
        return app(environ, start_response)
