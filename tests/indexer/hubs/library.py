"""A library with a search form, served on loopback."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from urllib.parse import parse_qsl

WORDS = ["".join(parts) for parts in product("bdfgklmnprst", "aeiou", ["lor", "nix", "mby", "sk", "ck"])]


@dataclass
class Library:
    method: str = "get"  # empty for no form
    robots: str = ""
    answer: str = "results"  # or: nothing, the same, jump (to the first book), see other
    requests: list = field(default_factory=list)

    def respond(self, method, target, body):
        self.requests.append((method, target))
        path, _, query = target.partition("?")
        fields = dict(parse_qsl(body or query))
        if path == "/robots.txt":
            return 200, f"User-agent: *\n{self.robots}"
        if path == "/":
            return 200, self.page(" ".join(WORDS[:30]))
        if path.startswith("/shelf/"):
            return 200, self.books(int(path[7:]) * 40, 40)
        if path.startswith("/book/"):
            return 200, self.page("A book.")
        if path == "/results" or (path == "/search" and method == self.method.upper() and fields.get("token") == "7"):
            return self.search(path, fields["q"])
        return 404, ""

    def search(self, path, word):
        if self.answer == "see other" and path == "/search":
            return 303, f"/results?q={word}"
        if word not in WORDS or self.answer == "nothing" or word.endswith("ck"):
            return 200, self.page(f"Nothing for {word}. <a href='/search?q={word}&fuzzy=1'>Try harder</a>")
        if self.answer == "jump" and word.endswith("sk"):
            return 302, "/book/1"
        return 200, self.books(0 if self.answer == "the same" else WORDS.index(word) * 7, 8)

    def books(self, first, count):
        numbers = range(first, first + count)
        return self.page("".join(f"<p><a href=/book/{n}>{WORDS[n % len(WORDS)]}</a></p>" for n in numbers))

    def page(self, content):
        menu = "".join(f"<li><a href=/shelf/{number}>{number}</a>" for number in range(4))
        forms = "<form method=post action=/newsletter><input name=address><button>Join</button></form>"
        if self.method:
            forms += (
                f"<form method={self.method} action=/search><input type=hidden name=token value=7><input name=q></form>"
            )
        return f"<ul>{menu}</ul>{forms}<main>{content}</main>"


@contextmanager
def serving(library):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            status, text = library.respond(self.command, self.path, body)
            self.send_response(status)
            self.send_header(*(("Location", text) if 300 < status < 400 else ("Content-Type", "text/html")))
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
