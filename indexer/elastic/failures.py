"""What a cluster's errors mean to a user, and which of them are worth another try."""

import ssl
import time
from collections.abc import Callable
from typing import Any, TypeVar

from cala_core.errors import CalaError

PAUSES = (0.1, 0.4, 1.0, 2.0, 4.0, 8.0, 15.0)  # seconds before each further try
_HURRIED_PAUSES = 2  # of them, where someone is waiting for a page

T = TypeVar("T")


class ClusterError(CalaError):
    """`status` is the HTTP status, if there was an answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Passing(ClusterError):
    """The same request may succeed later."""


def retrying(attempt: Callable[[], T], *, hurried: bool = False) -> T:
    for pause in PAUSES[:_HURRIED_PAUSES] if hurried else PAUSES:
        try:
            return attempt()
        except Passing:
            time.sleep(pause)
    return attempt()


def is_passing(status: int) -> bool:
    return status in (429, 502, 503, 504)


def refusal(url: str, status: int, answer: Any) -> ClusterError:
    if status == 401:  # its answer may repeat the credentials
        cure = "give valid ones with --to-api-key or --to-auth (or CALA_TO_API_KEY, CALA_TO_AUTH)"
        return ClusterError(f"The cluster at {url} refused the credentials (401); {cure}.", status)
    reason = cause(answer.get("error")) if isinstance(answer, dict) else ""
    message = f"The cluster at {url} answered {status}{reason and f' ({reason})'}."
    return Passing(message, status) if is_passing(status) else ClusterError(message, status)


def silence(url: str, error: BaseException) -> ClusterError:
    """For a request that got no answer. The clients wrap the system's error in several of their own."""
    while not isinstance(error, OSError) and (inner := error.__cause__ or error.__context__):
        error = inner
    if isinstance(error, ssl.SSLCertVerificationError):
        return ClusterError(
            f"The certificate of {url} is not trusted ({error.verify_message.rstrip('.')}); "
            "name a private CA with --to-ca or CALA_TO_CA."
        )
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        return ClusterError(f"Cannot speak TLS with {url} ({error.reason}); is it an http:// address?")
    reason = (error.strerror or str(error)) if isinstance(error, OSError) else type(error).__name__
    return Passing(f"Cannot reach the cluster at {url}: {reason}.")


def cause(error: Any) -> str:
    """The gist of the `error` in an answer, on one line."""
    if isinstance(error, dict):
        root = (error.get("root_cause") or [error])[0]
        error = f"{root.get('type')}: {root.get('reason')}"
    return "".join(character if character.isprintable() else " " for character in str(error or "")[:400])
