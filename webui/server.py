"""Runs the app on waitress, and tells the user where it is."""

import logging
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
from waitress.server import create_server

from cala_core.errors import CalaError
from indexer.config import Config
from indexer.searcher import Searcher
from webui.app import create_app
from webui.workers import forked

MAX_HEADER_BYTES = 64 << 10  # with the URL, which a page of results repeats in each of its links
MAX_BODY_BYTES = 32 << 20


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
) -> None:
    """Serve until interrupted. Port 0 takes a free one. With `open_query`, show that search in a browser."""
    token = os.environ.get("CALA_TOKEN") or secrets.token_urlsafe(24)
    prefix = f"/{prefix.strip('/')}".rstrip("/")

    def app_for(searcher: Searcher) -> Flask:
        return create_app(data, config, token=token, public=public, searcher=searcher)

    with (
        suppress(KeyboardInterrupt),
        _listen(host, port) as listener,
        forked(workers - 1, lambda: _run(app_for(open_searcher(data, config)), listener, prefix)) as start_the_others,
    ):
        searcher = open_searcher(data, config)
        private = [site.home for site in searcher.sites().values() if site.private and not public]
        app = app_for(searcher)
        start_the_others()  # only now, so that a mistake in the settings is reported once

        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}{quote(prefix)}/"
        # A token that the user chose outlives this run, so it is kept out of the service's log.
        shown = "$CALA_TOKEN" if os.environ.get("CALA_TOKEN") else token
        print(f"Search:  {address}\nOwner:   {address}?token={shown}", file=sys.stderr, flush=True)
        for home in private:
            print(f"{home} was fetched with credentials, so only the owner sees it (--public).", file=sys.stderr)
        if open_query is not None:
            webbrowser.open(f"{address}?{urlencode({'q': open_query, 'token': token})}")
        _run(app, listener, prefix)


def _run(app: Flask, listener: socket.socket, prefix: str) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    create_server(
        app,
        sockets=[listener],
        url_prefix=prefix,
        ident="cala",
        clear_untrusted_proxy_headers=False,  # the cookie's Secure flag follows X-Forwarded-Proto
        connection_limit=500,  # each open browser keeps a few
        asyncore_use_poll=True,
        max_request_header_size=MAX_HEADER_BYTES,
        max_request_body_size=MAX_BODY_BYTES,
    ).run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0]
        raise CalaError(f"Cannot listen on {host}, port {port}: {reason}. Choose another --host or --port.") from error
