"""Connections: through proxies, under TLS, and from one request to the next."""

import select
import socket
import threading
from contextlib import suppress

import pytest

from indexer.sources.http.fetcher import Fetcher, FetchError
from indexer.sources.settings import CrawlSettings
from tests.indexer.live_site import Reply
from tests.indexer.sources.http.test_fetcher import get


def tunnel_to(site):
    def relay(request):
        with socket.create_connection(site.server_address) as far, suppress(OSError):
            request.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            other = {request.connection: far, far: request.connection}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)

    return relay


def noting(clients, reply):
    return lambda request: clients.append(request.client_address) or reply


def test_requests_go_through_the_proxy_that_is_given_or_is_in_the_environment(serve, monkeypatch):
    site, proxy = serve({}), serve({}, "relayed")
    assert get(site, proxy=proxy.origin.replace("//", "//me:pw@")).body == b"relayed"
    assert (proxy.log[-1].path, proxy.log[-1].headers["Proxy-Authorization"]) == (site.url, "Basic bWU6cHc=")
    monkeypatch.setenv("http_proxy", proxy.origin)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert get(site).body == b"relayed"
    assert not site.log


def test_a_private_ca_is_trusted_only_when_given(serve, certificate):
    site = serve({"/": "secure"}, tls=certificate.context)
    with pytest.raises(FetchError, match=r"untrusted certificate.*--ca-bundle"):
        get(site)
    assert get(site, ca_bundle=certificate.file).body == b"secure"


@pytest.mark.parametrize("proxy_is_secure", [False, True])
def test_a_secure_site_is_reached_through_a_tunnel_and_never_sees_the_proxys_password(
    serve, certificate, proxy_is_secure
):
    site = serve({"/": "secure", "/last": Reply("bye", headers={"Connection": "close"})}, tls=certificate.context)
    proxy = serve({}, tunnel_to(site), tls=certificate.context if proxy_is_secure else None)
    settings = CrawlSettings(proxy=proxy.origin.replace("//", "//me:pw@"), ca_bundle=certificate.file)
    with Fetcher(site.url, settings) as fetcher:
        assert [fetcher.get(site.origin + path).body for path in ("/", "/last", "/")] == [b"secure", b"bye", b"secure"]
    address = site.origin.removeprefix("https://")
    tunnels = [(entry.method, entry.path, entry.headers["Proxy-Authorization"]) for entry in proxy.log]
    assert tunnels == [("CONNECT", address, "Basic bWU6cHc=")] * 2
    assert {(entry.headers["Host"], entry.headers["Proxy-Authorization"]) for entry in site.log} == {(address, None)}


def test_a_secure_proxy_relays_a_plain_site_only_if_it_is_trusted(serve, certificate):
    site, proxy = serve({}), serve({}, "relayed", tls=certificate.context)
    with pytest.raises(FetchError, match="untrusted certificate"):
        get(site, proxy=proxy.origin)
    assert not proxy.log
    assert get(site, proxy=proxy.origin, ca_bundle=certificate.file).body == b"relayed"
    assert (proxy.log[-1].method, proxy.log[-1].path) == ("GET", site.url)


def test_a_certificate_is_checked_through_a_tunnel_too(serve, certificate):
    site = serve({"/": "secure"}, tls=certificate.context)
    with pytest.raises(FetchError, match="untrusted certificate"):
        get(site, proxy=serve({}, tunnel_to(site)).origin)
    assert not site.log


def test_a_proxy_that_refuses_or_is_down_is_named_as_the_cause(serve, certificate):
    plain, secure = serve({}), serve({}, tls=certificate.context)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{unused.getsockname()[1]}"
        for site, proxy in ((secure, serve({}, Reply(status=407)).origin), (secure, down), (plain, down)):
            with pytest.raises(FetchError, match="the proxy cannot be reached or refuses"):
                get(site, proxy=proxy, ca_bundle=certificate.file)
    assert not plain.log + secure.log


def test_a_socks_proxy_that_refuses_the_password_or_is_down_is_named_as_the_cause(serve):
    def refuse():
        with listener.accept()[0] as client:
            for answer in (b"\x05\x02", b"\x01\x01"):  # asks for a password, and finds it wrong
                client.recv(1024)
                client.sendall(answer)

    site = serve({})
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        threading.Thread(target=refuse, daemon=True).start()
        for proxy in (listener, unused):
            with pytest.raises(FetchError, match="the proxy cannot be reached or refuses"):
                get(site, proxy=f"socks5://me:wrong@127.0.0.1:{proxy.getsockname()[1]}")
    assert not site.log


@pytest.mark.parametrize("scheme", ["ftp", "socks", "socks6"])
def test_a_proxy_of_an_unknown_kind_is_refused_without_showing_its_password(serve, scheme):
    with pytest.raises(FetchError, match="a proxy's address is http://") as refusal:
        get(serve({}), proxy=f"{scheme}://me:sesame@127.0.0.1:{serve({}).server_port}")
    assert "sesame" not in str(refusal.value)


def test_a_connection_is_kept_unless_an_answer_is_left_unread_on_it(serve):
    clients = []
    site = serve({"/film": noting(clients, Reply(bytes(10**5), content_type="video/mp4"))}, noting(clients, "page"))
    with Fetcher(site.url) as fetcher:
        answers = [fetcher.request(site.origin + path, wanted="text/html".__eq__) for path in ("/a", "/film", "/b")]
        assert fetcher.requests == 4
    assert [answer.body for answer in answers] == [b"page", b"", b"page"]
    assert clients[0] == clients[1] == clients[2] != clients[3]


def test_a_connection_is_kept_after_an_answer_without_a_body(serve):
    clients = []
    site = serve({}, noting(clients, Reply(status=304)))
    assert get(site).status == 304
    assert clients[0] == clients[1]


def test_a_connection_on_which_an_answer_failed_is_not_used_again(serve):
    def garbled(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nnot a size\r\n")
        request.handle_one_request()

    clients = []
    site = serve({"/garbled": garbled}, noting(clients, "page"))
    with Fetcher(site.url) as fetcher:
        with pytest.raises(FetchError):
            fetcher.get(site.origin + "/garbled")
        assert fetcher.get(site.url).body == b"page"
    assert clients[0] != clients[1]


@pytest.mark.parametrize("answer", [b"SSH-2.0-OpenSSH\r\n", b"HTTP/1.1 200 OK\r\n" + b"A: b\r\n" * 200 + b"\r\n"])
def test_an_answer_that_is_not_http_is_called_malformed(serve, answer):
    with pytest.raises(FetchError, match="malformed answer"):
        get(serve({"/": lambda request: request.wfile.write(answer) and None}))


def test_a_url_is_asked_for_as_a_browser_would(serve):
    site = serve({}, "page")
    get(site, "/café 50%/a%2fb?tag[]=x|y#top")
    assert site.requested()[-1] == "/caf%C3%A9%2050%/a%2fb?tag[]=x|y"
