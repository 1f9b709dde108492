"""A server's answer as `http.client` reads it, mended where that would hang or misread what real servers send."""

import http.client
import io
import re
import socket
import time
from contextlib import suppress
from typing import Any, cast

_UNTIDY = re.compile(r"[\r\n\0]|[ \t]$")
_FOLD = re.compile(r"[\r\n\0]+[ \t]*")


class Reply(http.client.HTTPResponse):
    """The socket's time-out holds for all of it, headers included, however the server drips it."""

    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(cast(socket.socket, _TimedStream(sock)), *args, **options)

    def begin(self) -> None:
        super().begin()
        while self.status < 200:  # such as early hints: the answer is yet to come
            self.headers = None  # type: ignore[assignment]
            super().begin()
        if any(map(_UNTIDY.search, self.headers.values())):
            self._tidy_headers()
        if self.length == 0:
            # A 304 may say that its page is chunked. Whether a last chunk follows, there is no telling.
            self.will_close |= self.chunked
            self.close()

    def _tidy_headers(self) -> None:
        given = self.headers.items()
        for name, _ in given:
            del self.headers[name]
        for name, value in given:
            self.headers[name] = _FOLD.sub(" ", value).strip(" \t")
        if not self.chunked and self.headers.get("Transfer-Encoding", "").lower() == "chunked":
            self.chunked, self.chunk_left = True, None


class _TimedStream(io.RawIOBase):
    """Stands in for the socket, of which a response asks only `makefile`."""

    def __init__(self, sock: socket.socket) -> None:
        self._stream, self._socket = sock.makefile("rb", buffering=0), sock
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        # A server that holds its body back until its headers are acknowledged would stall 40 ms on every page.
        with suppress(AttributeError):  # only Linux has the option, and TLS within TLS has no socket to set it on
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return self._stream.readinto(buffer) or 0

    def close(self) -> None:
        self._stream.close()
        super().close()
