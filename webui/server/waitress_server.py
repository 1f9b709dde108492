"""One process under waitress, for Windows, where gunicorn does not run."""

import logging
import socket
from collections.abc import Callable
from wsgiref.types import WSGIApplication

from waitress.server import create_server

from cala_core.errors import CalaError
from webui.server.gateway import MAX_BODY_BYTES, MAX_HEADER_BYTES


def run(
    make_app: Callable[[], WSGIApplication],
    listener: socket.socket,
    prefix: str,
    workers: int,
    ready: Callable[[], None],
) -> None:
    if workers > 1:
        raise CalaError("This system cannot fork, so --workers must be 1.")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    server = create_server(
        make_app(),
        sockets=[listener],
        url_prefix=prefix,
        ident="cala",
        clear_untrusted_proxy_headers=False,  # the cookie's Secure flag follows X-Forwarded-Proto
        connection_limit=500,  # `select` takes 512 sockets on Windows
        max_request_header_size=MAX_HEADER_BYTES,
        max_request_body_size=MAX_BODY_BYTES,
    )
    ready()
    server.run()
