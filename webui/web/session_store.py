"""The owner's sessions. Each is a file, so that all of a server's processes see it end, and a lost file ends it too."""

import hmac
import os
import secrets
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import gettempdir

from cala_core.errors import CalaError

LIFETIME = 12 * 3600  # seconds
_PREFIX = "cala-session-"


class SessionStore:
    """A file tells neither the cookie nor the token, and cannot be made without both."""

    def __init__(self, data: Path, token: str) -> None:
        self._token = token
        self._folders = (data / "sessions", Path(gettempdir()))  # the workspace may be missing or read-only
        # Browsers share cookies among a host's ports, so each token has its own.
        self.cookie_name = f"cala-{self._signed('cookie')[:8]}"

    def begin(self) -> str:
        """Return the cookie's value."""
        self._sweep()
        cookie = secrets.token_urlsafe(32)
        for path in self._paths(cookie):
            with suppress(OSError):
                path.parent.mkdir(exist_ok=True)
                with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                    file.write(self._signed(cookie))
                return cookie
        raise CalaError(f"Cannot sign in: neither {' nor '.join(map(str, self._folders))} can be written to.")

    def is_open(self, cookie: str) -> bool:
        for path in self._paths(cookie):
            with suppress(OSError):
                return not _is_expired(path) and path.read_bytes() == self._signed(cookie).encode()
        return False

    def form_key(self, cookie: str) -> str:
        """What a session's forms carry. Another site can make a browser send the cookie, but cannot learn this."""
        return self._signed(f"form {cookie}")

    def end(self, cookie: str) -> None:
        for path in self._paths(cookie):
            with suppress(OSError):
                path.unlink()
        if self.is_open(cookie):
            raise CalaError(f"Cannot sign out: the session in {self._folders[0]} cannot be deleted.")

    def _sweep(self) -> None:
        for path in (path for folder in self._folders for path in folder.glob(f"{_PREFIX}*")):
            with suppress(OSError):
                if _is_expired(path):
                    path.unlink()

    def _paths(self, cookie: str) -> list[Path]:
        return [folder / f"{_PREFIX}{sha256(cookie.encode()).hexdigest()}" for folder in self._folders]

    def _signed(self, text: str) -> str:
        return hmac.digest(self._token.encode(), text.encode(), "sha256").hex()


def _is_expired(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > LIFETIME
