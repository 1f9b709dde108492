"""Runs the WSGI app behind an event loop, so that a request takes a thread only once all of it has arrived.

The usual adapters either give a slow body a thread or set no limit on its size.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from sys import stderr
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import unquote
from wsgiref.types import WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import RequestEntityTooLarge, RequestHeaderFieldsTooLarge
from werkzeug.wrappers import Response

from cala_core.urls import split

MAX_HEADER_BYTES = 64 << 10  # with the URL, which a page of results repeats in each of its links
MAX_BODY_BYTES = 32 << 20
_BODY_IN_MEMORY = 64 << 10
_THREADS = 4

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]


class _AsGiven(Response):
    default_mimetype = None  # a 304 has none, and must not be given one


class Gateway:
    """An ASGI app. A proxy may strip `prefix` from the path or pass it on."""

    def __init__(self, app: WSGIApplication, prefix: str) -> None:
        self._app = app
        self._prefix = prefix.encode().decode("latin-1")
        self._threads = ThreadPoolExecutor(_THREADS)

    async def __call__(self, scope: Message, receive: Receive, send: Callable[[Message], Awaitable[None]]) -> None:
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        if response := await self._answer(scope, receive):
            headers = [(name.encode(), value.encode("latin-1")) for name, value in response.headers]
            await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
            await send({"type": "http.response.body", "body": response.get_data()})
        return None

    async def _answer(self, scope: Message, receive: Receive) -> Response | None:
        """None if the client has left."""
        headers = scope["headers"]
        head = [scope["raw_path"], scope["query_string"], *(name + value for name, value in headers)]
        if sum(map(len, head)) > MAX_HEADER_BYTES:
            return _refusal(RequestHeaderFieldsTooLarge())
        if int(dict(headers).get(b"content-length", 0)) > MAX_BODY_BYTES:
            return _refusal(RequestEntityTooLarge())
        with SpooledTemporaryFile(_BODY_IN_MEMORY) as body:
            while (message := await receive())["type"] == "http.request":
                body.write(message.get("body", b""))
                if body.tell() > MAX_BODY_BYTES:
                    return _refusal(RequestEntityTooLarge())
                if not message.get("more_body"):
                    environ, loop = self._environ(scope, body), asyncio.get_running_loop()
                    return await loop.run_in_executor(self._threads, _AsGiven.from_app, self._app, environ, True)
        return None

    def _environ(self, scope: Message, body: IO[bytes]) -> WSGIEnvironment:
        environ: WSGIEnvironment = {}
        for name, value in scope["headers"]:
            key, text = f"HTTP_{name.decode('latin-1').upper().replace('-', '_')}", value.decode("latin-1")
            environ[key] = f"{environ[key]}, {text}" if key in environ else text
        environ.pop("HTTP_TRANSFER_ENCODING", None)  # the body is whole, and its length known
        _, target, _ = split(scope["raw_path"].decode("latin-1"))  # a proxy may send the whole URL
        path, length = unquote(target, "latin-1"), body.tell()
        body.seek(0)
        return environ | {
            "REQUEST_METHOD": scope["method"],
            "SCRIPT_NAME": self._prefix,
            "PATH_INFO": path.removeprefix(self._prefix) if f"{path}/".startswith(f"{self._prefix}/") else path,
            "QUERY_STRING": scope["query_string"].decode("latin-1"),
            "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", ""),
            "CONTENT_LENGTH": str(length),
            "REMOTE_ADDR": scope["client"][0] if scope.get("client") else "",
            "SERVER_NAME": scope["server"][0],
            "SERVER_PORT": str(scope["server"][1]),
            "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
            "wsgi.version": (1, 0),
            "wsgi.url_scheme": scope["scheme"],
            "wsgi.input": body,
            "wsgi.errors": stderr,
        }


def _refusal(error: RequestEntityTooLarge | RequestHeaderFieldsTooLarge) -> Response:
    return Response(error.description, error.code, {"Connection": "close"})
