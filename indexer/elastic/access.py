"""Where a cluster is, and what lets us in."""

import os
import ssl
from base64 import b64encode
from pathlib import Path
from ssl import SSLContext
from urllib.parse import unquote, urlsplit

from cala_core.errors import CalaError

_PORTS = {"http": 80, "https": 443}


class Cluster:
    """`auth` is `USER:PASSWORD`, and `ca` a PEM file. What is not given is read from the environment.

    `url` never holds a secret, so messages may name it. No message here quotes what the user gave.
    """

    def __init__(
        self, url: str, *, api_key: str | None = None, auth: str | None = None, ca: str | Path | None = None
    ) -> None:
        self.url, auth_in_url = _split_credentials(url)
        auth = auth or auth_in_url
        if not api_key and not auth:
            api_key, auth = os.environ.get("CALA_TO_API_KEY"), os.environ.get("CALA_TO_AUTH")
        self.headers = _authorization(api_key, auth)
        ca = ca or os.environ.get("CALA_TO_CA")
        self.ca = Path(ca).absolute() if ca else None

    def __repr__(self) -> str:
        return f"Cluster({self.url!r})"

    def tls(self) -> "SSLContext | None":
        if not self.url.startswith("https:"):
            return None
        try:
            context = ssl.create_default_context(cafile=self.ca)
        except OSError as error:
            reason = "it holds no certificate in PEM form" if isinstance(error, ssl.SSLError) else error.strerror
            raise CalaError(f"Cannot trust the CA in {self.ca}: {reason}.") from error
        # The CA that Elasticsearch generates lacks an extension that Python 3.13's strict mode asks for.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return context


def _split_credentials(url: str) -> tuple[str, str | None]:
    try:
        parts = urlsplit(url.strip())
        port = parts.port or _PORTS[parts.scheme]
        if parts.scheme not in _PORTS or not parts.hostname or parts.query or parts.fragment or "@" in parts.path:
            raise ValueError
    except (KeyError, ValueError):
        raise CalaError("A cluster's address looks like https://HOST:9200; a password goes in --to-auth.") from None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    credentials = unquote(parts.netloc.rpartition("@")[0])
    return f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}", credentials or None


def _authorization(api_key: str | None, auth: str | None) -> dict[str, str]:
    if api_key and auth:
        raise CalaError("Give the cluster an API key or a user and password, not both.")
    if api_key:
        key = api_key.strip()
        if not all("!" <= character <= "~" for character in key):
            raise CalaError("The cluster's API key must be its encoded form, or ID:KEY.")
        return {"authorization": f"ApiKey {_base64(key) if ':' in key else key}"}
    if auth and ":" not in auth:
        raise CalaError("The cluster's credentials must be written as USER:PASSWORD.")
    return {"authorization": "Basic " + _base64(auth.rstrip("\r\n"))} if auth else {}


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()
