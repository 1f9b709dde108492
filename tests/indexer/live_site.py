"""A web site on loopback that a test writes, changes and makes misbehave."""

import hashlib
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cala_core.search.query.request import SearchRequest
from indexer.searcher import Searcher
from indexer.workspace.export import export


def page(title, *links, text=None, head=""):
    anchors = "".join(f'<li><a href="{link}">{link}</a></li>' for link in links)
    text = f"All about {title}." if text is None else text
    return (
        f"<html><head><title>{title}</title>{head}</head><body><h1>{title}</h1><p>{text}</p><ul>{anchors}</ul></body>"
    )


def word(number):
    """A made-up word for each number."""
    return "zo" + "".join("bcdfghklmn"[int(digit)] + "a" for digit in str(number))


def flat_site(count, folder="/"):
    pages = {f"{folder}p{number}": page(word(number), folder) for number in range(count)}
    return {folder: page(f"Home of {folder}", *pages), **pages}


def paths(data):
    return sorted("/" + exported.url.split("/", 3)[3] for exported in export(data))


def found(data, query):
    results = Searcher.open(data).search(SearchRequest(query=f'"{query}"'))
    return [] if results.corrected else ["/" + hit.url.split("/", 3)[3] for hit in results.hits]


def pdf(text, title=""):
    stream = f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</Title({title})>>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 7\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 7/Root 1 0 R/Info 6 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str = "text/html"


def redirect(target, status=301):
    return Reply(status=status, headers={"Location": target})


class LiveSite(ThreadingHTTPServer):
    """`routes` gives a path's HTML, its `Reply`, or a function from the request to either; None sends nothing more."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 64

    def __init__(self, routes, fallback=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = dict(routes)
        self.fallback = fallback or Reply("Nothing here", 404)
        self.etags = True
        self.log = []
        self.origin = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.url = self.origin + "/"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def requested(self, status=None):
        return [entry.path for entry in self.log if status in (None, entry.status)]

    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose


@dataclass
class Entry:
    method: str
    path: str
    headers: object
    body: bytes
    time: float
    status: int = 0


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, sent = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.log.append(entry := Entry(self.command, self.path, self.headers, sent, time.monotonic()))
        reply = site.routes.get(self.path, site.fallback)
        while callable(reply):
            reply = reply(self)
        if reply is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        entry.status, headers = reply.status, {"Content-Type": reply.content_type, **reply.headers}
        if site.etags and reply.status == 200:
            headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
            if self.headers["If-None-Match"] == headers["ETag"]:
                entry.status, body = 304, b""
        self.send_response(entry.status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        with suppress(OSError):
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass
