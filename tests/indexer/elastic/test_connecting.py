"""Addresses, credentials and TLS, through both clients."""

import logging
import socket
import ssl
import subprocess
import sys
import traceback
from base64 import b64encode

import pytest

from cala_core.errors import CalaError
from indexer.elastic import Cluster
from indexer.elastic.connection import Connection
from tests.indexer.live_site import Reply

BASIC = "Basic " + b64encode("ann:sesame/é:1".encode()).decode()


@pytest.fixture
def no_credentials(monkeypatch):
    for name in ("CALA_TO_API_KEY", "CALA_TO_AUTH", "CALA_TO_CA"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A self-signed one for 127.0.0.1, and a server's context with it."""
    pem, key = (tmp_path_factory.mktemp("tls") / name for name in ("ca.pem", "key.pem"))
    request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-out", pem, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, key)
    return pem, context


def ask(cluster):
    return Connection(cluster).get("/cala-test-none*/_alias")


def failure(cluster):
    with pytest.raises(CalaError) as caught:
        ask(cluster)
    return caught.value


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ("https://Search.test", "https://search.test:443"),
        ("http://ann:secret@search.test:9200/es/", "http://search.test:9200/es"),
        ("http://[::1]:9200", "http://[::1]:9200"),
    ],
)
def test_an_address_is_spelled_one_way_and_without_secrets(given, url):
    assert (Cluster(given).url, repr(Cluster(given))) == (url, f"Cluster({url!r})")


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "ann:sesame@search.test:9200"},
        {"url": "https://ann:sesame/x@search.test"},
        {"url": "https://ann:1/sesame@search.test"},
        {"url": "https://search.test/?key=sesame"},
        {"url": "https://search.test", "auth": "sesame"},
        {"url": "https://search.test", "api_key": "sesame\nx"},
        {"url": "https://ann:sesame@search.test", "api_key": "sesame"},
    ],
)
def test_a_mistake_is_refused_without_repeating_it(arguments):
    with pytest.raises(CalaError) as caught:
        Cluster(**arguments)
    assert "sesame" not in "".join(traceback.format_exception(caught.value))


def test_credentials_come_from_options_the_url_or_the_environment(
    start_proxy, as_elasticsearch, no_credentials, monkeypatch
):
    proxy = start_proxy(as_elasticsearch=as_elasticsearch, authorization=BASIC)
    assert ask(Cluster(proxy.url, auth="ann:sesame/é:1")) == {}
    assert ask(Cluster(proxy.url.replace("//", "//ann:sesame%2F%C3%A9:1@"))) == {}
    monkeypatch.setenv("CALA_TO_AUTH", "ann:sesame/é:1")
    assert ask(Cluster(proxy.url)) == {}
    proxy.authorization = "ApiKey aWQ6a2V5"
    assert ask(Cluster(proxy.url, api_key="id:key")) == {}
    monkeypatch.delenv("CALA_TO_AUTH")
    monkeypatch.setenv("CALA_TO_API_KEY", "aWQ6a2V5\n")
    assert ask(Cluster(proxy.url)) == {}


def test_refused_credentials_are_not_tried_again_and_reach_no_message_or_log(start_proxy, as_elasticsearch, caplog):
    caplog.set_level(logging.INFO)
    proxy = start_proxy(as_elasticsearch=as_elasticsearch, authorization="ApiKey sesame")
    connection = Connection(Cluster(proxy.url, api_key="sesame"))
    connection.get("/cala-test-none*/_alias")
    proxy.authorization, proxy.requests = "ApiKey another", []
    with pytest.raises(CalaError, match="refused the credentials") as caught:
        connection.get("/cala-test-none*/_alias")
    assert "refused the credentials" in str(failure(Cluster(proxy.url, api_key="sesame")))
    assert len(proxy.requests) == 2
    assert "sesame" not in caplog.text + "".join(traceback.format_exception(caught.value))


def test_a_role_that_may_not_ask_the_version_still_connects(cluster_proxy):
    cluster_proxy.interfere = lambda request: (403, {"error": "no"}) if request.path == "/" else None
    assert ask(Cluster(cluster_proxy.url)) == {}


def test_tls_is_verified_and_a_private_ca_can_be_trusted(start_proxy, as_elasticsearch, no_credentials, certificate):
    pem, context = certificate
    proxy = start_proxy(as_elasticsearch=as_elasticsearch, tls=context)
    assert "--to-ca" in str(failure(Cluster(proxy.url)))
    assert "not trusted" in str(failure(Cluster(proxy.url.replace("127.0.0.1", "localhost"), ca=pem)))
    assert proxy.requests == []
    assert ask(Cluster(proxy.url, ca=pem)) == {}


def test_each_client_verifies_tls_itself(start_proxy, as_elasticsearch, no_credentials, certificate):
    pem, context = certificate
    proxy = start_proxy(as_elasticsearch=as_elasticsearch, tls=context)
    client = type(Connection(Cluster(proxy.url, ca=pem)).client)
    for cluster in (Cluster(proxy.url), Cluster(proxy.url.replace("127.0.0.1", "localhost"), ca=pem)):
        with pytest.raises(CalaError, match="not trusted"):
            client(cluster).send("GET", "/", {}, None, "application/json", 10)


def test_a_bad_ca_file_or_scheme_is_named(start_proxy, tmp_path):
    url = start_proxy().url.replace("http:", "https:")
    (tmp_path / "empty.pem").write_text("nothing")
    assert "No such file" in str(failure(Cluster(url, ca=tmp_path / "missing.pem")))
    assert "no certificate" in str(failure(Cluster(url, ca=tmp_path / "empty.pem")))
    assert "http:// address" in str(failure(Cluster(url)))


def test_a_cluster_that_is_down_is_named(monkeypatch):
    monkeypatch.setattr("indexer.elastic.failures.PAUSES", (0.001,))
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert str(failure(Cluster(url))) == f"Cannot reach the cluster at {url}: Connection refused."


@pytest.mark.parametrize(
    "reply",
    [
        Reply("<h1>Kibana</h1>"),
        Reply(status=302, headers={"Location": "/login"}),
        Reply('{"version": {"number": "7.17.0"}}', headers={"X-Elastic-Product": "Elasticsearch"}),
    ],
)
def test_another_kind_of_server_is_told_apart(serve, reply):
    server = serve({"/": reply})
    assert "neither Elasticsearch 8" in str(failure(Cluster(server.url)))
    assert server.requested() == ["/"]


def test_opensearch_without_its_client_says_what_to_install(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "opensearchpy", None)
    server = serve({"/": '{"tagline": "The OpenSearch Project"}'})
    assert "cala-search[opensearch]" in str(failure(Cluster(server.url)))
