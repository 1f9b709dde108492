"""A small site with everything that the pages can show, and ways to serve and read it."""

import threading
from contextlib import contextmanager

import lxml.html
from werkzeug.serving import make_server

from cala_core.model.tree import Claim
from indexer.backends.embedded import EmbeddedBackend
from indexer.config import Config
from tests.indexer.backends.contract.sites import HOST, P, Published
from webui.app import create_app

TOKEN = "a-token-for-the-tests"
OWNER = {"Authorization": f"Bearer {TOKEN}"}
BOATS = ["Yawl", "Sloop", "Ketch", "Cutter", "Dinghy", "Barque", "Junk", "Lugger", "Trawler", "Punt"]


def harbour(host=HOST):
    evidence = {"confidence": 0.6, "witnesses": ("trail",), "rivals": (Claim(f"{host}/boats", 0.3, ("list page",)),)}
    return [
        P("/boats", "Boats", "Every kind in the harbour.", links=("/fees",)),
        *(P(f"/boats/{name.lower()}", name, f"A {name.lower()} is a vessel.", "/boats") for name in BOATS),
        P("/guide", "Guide", "How to arrive by sea."),
        P("/guide/changes", "Changelog", "What is new for sailors.", "/guide"),
        P("examples", "Examples", parent="/guide"),
        P("/e/anchor", "Anchoring", "Drop it in sand.", "examples"),
        P("/fees", "Fees", "What a vessel pays.", sections=(("Winter", "winter", "Berths are cheap in January."),)),
        P("/fees/changes", "Changelog", "Each vessel pays more this year.", "/fees", node=evidence),
        P("/markup", "<Component> & co", "Write <script>alert(1)</script> & <b>gadget</b> here."),
        P("/lost", "Lost property", "Umbrellas.", None, node={"rivals": (Claim(f"{host}/fees", 0.2, ("link",)),)}),
    ]


def publish(data, pages=None, host=HOST, private=False):
    Published(EmbeddedBackend(data), *(harbour(host) if pages is None else pages), host=host, private=private)
    return data


def client_for(data, token=TOKEN, public=False, **tables):
    return create_app(data, Config(tables, data / "cala.toml"), token=token, public=public).test_client()


def read(client, path, status=200, headers=None, **parameters):
    response = client.get(path, query_string=parameters or None, headers=headers)
    assert response.status_code == status
    return lxml.html.fromstring(response.text)


def texts(element, selector):
    return [" ".join(found.text_content().split()) for found in element.cssselect(selector)]


def href(element, text):
    [address] = {link.get("href") for link in element.cssselect("a") if link.text_content().strip().startswith(text)}
    return address


@contextmanager
def running(app):
    """Serve a WSGI app on a free loopback port, and give its origin."""
    with make_server("127.0.0.1", 0, app, threaded=True) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.port}"
        finally:
            server.shutdown()
