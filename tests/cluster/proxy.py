"""A proxy on loopback that stands before the real server: as Elasticsearch, behind TLS and credentials, or faulty."""

import inspect
import json
import re
import threading
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from operator import attrgetter
from urllib.parse import parse_qs

import urllib3

_COMPATIBLE = re.compile(r"application/vnd\.elasticsearch\+([\w-]+); ?compatible-with=8")

# The official client's methods are generated from Elasticsearch's specification, and so list what it documents.
_ENDPOINTS = {
    r"GET /": "info",
    r"POST /_msearch": "msearch",
    r"POST /_aliases": "indices.update_aliases",
    r"POST /_search/scroll": "scroll",
    r"DELETE /_search/scroll": "clear_scroll",
    r"POST (/[^_/][^/]*)?/_bulk": "bulk",
    r"PUT /[^_/][^/]*": "indices.create",
    r"DELETE /[^_/][^/]*": "indices.delete",
    r"GET /[^/]+/_alias": "indices.get_alias",
    r"GET /[^/]+/_mapping": "indices.get_mapping",
    r"PUT /[^/]+/_mapping": "indices.put_mapping",
    r"POST /[^/]+/_delete_by_query": "delete_by_query",
    r"POST /[^/]+/_mget": "mget",
    r"POST /[^/]+/_search": "search",
    r"POST /[^/]+/_refresh": "indices.refresh",
}


@dataclass
class Request:
    method: str
    path: str
    query: str
    headers: dict
    body: bytes


class Proxy(ThreadingHTTPServer):
    """`interfere(request)` may return a status and a JSON value in the server's place, or `HANG_UP`."""

    HANG_UP = (0, None)
    request_queue_size = 64

    def __init__(self, cluster, *, as_elasticsearch=False, tls=None, authorization=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.as_elasticsearch = as_elasticsearch
        self.authorization = authorization
        self.interfere = lambda request: None
        self.requests = []
        self._cluster = cluster
        self._pool = urllib3.PoolManager(ssl_context=cluster.tls(), retries=False, maxsize=8)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        self.requests.append(request)
        if self.authorization and request.headers.get("authorization") != self.authorization:
            return 401, {"error": f"cannot authenticate {request.headers.get('authorization')}"}
        if self.as_elasticsearch and not _is_documented(request):
            return 400, {"error": f"Elasticsearch documents no {request.method} {request.path}?{request.query}"}
        return self.interfere(request) or self.forward(request)

    def forward(self, request):
        media_type = _COMPATIBLE.sub(r"application/\1", request.headers.get("content-type", "application/json"))
        body = request.body
        if self.as_elasticsearch and not self._serves_elasticsearch():
            body = body.replace(b'"max_analyzed_offset"', b'"max_analyzer_offset"')
        response = self._pool.request(
            request.method,
            f"{self._cluster.url}{request.path}?{request.query}",
            body=body or None,
            headers={"content-type": media_type, **self._cluster.headers},
        )
        answer = json.loads(response.data)
        if request.path == "/" and self.as_elasticsearch:
            answer = {"version": {"number": "8.19.0"}, "tagline": "You Know, for Search"}
        return response.status, answer

    def _serves_elasticsearch(self):
        if not hasattr(self, "_product"):
            greeting = self._pool.request("GET", f"{self._cluster.url}/", headers=self._cluster.headers)
            self._product = greeting.headers.get("x-elastic-product")
        return self._product == "Elasticsearch"

    def handle_error(self, request, client_address):
        """Clients hang up and are killed here."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        path, _, query = self.path.partition("?")
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        status, answer = self.server.answer(Request(self.command, path, query, headers, body))
        if not status:
            self.close_connection = True
            return
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        if self.server.as_elasticsearch:
            self.send_header("X-Elastic-Product", "Elasticsearch")
            self.send_header("Content-Type", "application/vnd.elasticsearch+json;compatible-with=8")
        else:
            self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_DELETE = relay

    def log_message(self, *arguments):
        pass


def _is_documented(request):
    for pattern, name in _ENDPOINTS.items():
        if re.fullmatch(pattern, f"{request.method} {request.path}"):
            return {key.lstrip("_") for key in parse_qs(request.query)} <= _parameters(name)
    return False


@cache
def _parameters(name):
    from elasticsearch import Elasticsearch

    unconnected = Elasticsearch("http://cluster.invalid:9200")
    return set(inspect.signature(attrgetter(name)(unconnected)).parameters)
