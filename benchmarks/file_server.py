"""A folder on loopback. The server does as little as it can, since it shares the machine with what is measured."""

import mimetypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import unquote


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Yield the URL of the folder's `index.html`. Connections are kept alive, and `If-None-Match` is honoured."""

    class Handler(StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):
                while request := self.rfile.readline().decode():
                    headers = b"".join(iter(lambda: self.rfile.readline().strip(), b"")).decode()
                    self.wfile.write(_answer(folder, unquote(request.split()[1].partition("?")[0]), headers))

    class Server(ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/index.html"
        finally:
            server.shutdown()


def _answer(folder: Path, path: str, headers: str) -> bytes:
    file = folder / path.lstrip("/") / ("index.html" if path.endswith("/") else "")
    if ".." in path or not file.is_file():
        return b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"
    etag = f'"{file.stat().st_mtime_ns}"'
    if etag in headers:
        return f"HTTP/1.1 304 Not Modified\r\nETag: {etag}\r\n\r\n".encode()
    body, kind = file.read_bytes(), mimetypes.types_map.get(file.suffix, "application/octet-stream")
    head = f"HTTP/1.1 200 OK\r\nETag: {etag}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body
