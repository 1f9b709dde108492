import ssl
import subprocess
from types import SimpleNamespace

import pytest

from tests.indexer.live_site import LiveSite


@pytest.fixture
def serve(monkeypatch):
    """Starts a `LiveSite`. The fetcher's pauses between tries are cut short."""
    monkeypatch.setattr("indexer.sources.http.fetcher._PAUSES", (0.001, 0.001))
    sites = []

    def start(*args, **options):
        sites.append(LiveSite(*args, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def certificate(tmp_path):
    """For 127.0.0.1: a server's TLS `context`, and the `file` that makes a client trust it."""
    key, file = tmp_path / "key.pem", tmp_path / "ca.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 2"
    naming = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", file]
    subprocess.run([*request.split(), *naming], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file, key)
    return SimpleNamespace(context=context, file=str(file))
