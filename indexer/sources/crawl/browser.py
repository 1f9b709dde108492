"""Runs a page's JavaScript in Chromium. The browser has no network of its own: the fetcher makes its requests."""

import shutil
from contextlib import ExitStack, suppress
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Self

from cala_core.errors import CalaError
from cala_core.urls import normalize
from indexer.sources.http.fetcher import Fetcher, FetchError, Response

try:
    from playwright import sync_api
except ImportError as missing:
    raise CalaError("--render needs Playwright: pip install 'cala-search[render]'.") from missing

_NEEDED = ("script", "xhr", "fetch")  # images, styles and frames add no text
_INSTALL = "--render needs Chromium: run `playwright install chromium`, or install your system's chromium."


class Browser:
    def __init__(self, fetcher: Fetcher, timeout: float) -> None:
        self._fetcher = fetcher
        self._milliseconds = timeout * 1000
        self._thread = ThreadPool(1)  # Playwright belongs to the thread that started it
        self._open = ExitStack()
        self._browser: sync_api.Browser | None = None
        self._scripts: dict[str, Response] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._thread:
            self._thread.apply(self._open.close)

    def render(self, shell: Response) -> bytes:
        """The page once its scripts have stopped asking for more, in UTF-8."""
        return self._thread.apply(self._render, (shell,))

    def _render(self, shell: Response) -> bytes:
        self._browser = self._browser or self._launch()
        try:
            with self._browser.new_context(service_workers="block") as context:
                context.set_default_timeout(self._milliseconds)
                context.route("**/*", lambda route: self._answer(route, shell))
                page = context.new_page()
                page.goto(shell.url)
                with suppress(sync_api.TimeoutError):  # some pages poll for ever
                    page.wait_for_load_state("networkidle")
                # Unlike `page.content`, this gives up on a script that never yields.
                html = page.wait_for_function("document.documentElement.outerHTML").json_value()
                return str(html).encode("utf-8", "replace")
        except sync_api.Error:
            raise FetchError(shell.url, "could not be rendered in time") from None

    def _answer(self, route: sync_api.Route, shell: Response) -> None:
        request = route.request
        url, response = normalize(request.url), None
        if url == shell.url and request.resource_type == "document":
            response = shell
        elif url and request.method == "GET" and request.resource_type in _NEEDED:
            with suppress(FetchError):
                response = self._scripts.get(url) or self._fetcher.get_resource(url)
                if request.resource_type == "script":
                    self._scripts[url] = response
        if response is None:
            route.abort("aborted")
        else:
            headers = {"Content-Type": response.content_type, "Access-Control-Allow-Origin": "*"}
            route.fulfill(status=response.status, headers=headers, body=response.body)

    def _launch(self) -> sync_api.Browser:
        chromium = self._open.enter_context(sync_api.sync_playwright()).chromium
        paths = (chromium.executable_path, *map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
        if not (path := next((path for path in paths if path and Path(path).exists()), None)):
            raise CalaError(_INSTALL)
        try:
            # No name or address resolves, so what routing does not cover, such as a WebSocket, goes nowhere.
            browser = chromium.launch(executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND"])
        except sync_api.Error as error:
            raise CalaError(f"Cannot start {path}: {error.message.splitlines()[0]}") from error
        return self._open.enter_context(browser)
