import os
import shutil
from urllib.parse import quote, unquote

import pytest
from flask import Flask, request, send_from_directory
from playwright.sync_api import expect, sync_playwright

from cala_cli.example_site.app import create_app as create_example_site
from indexer.config import Config
from indexer.pipeline import index
from tests.webui.harbour import publish, running
from webui.blueprint import create_blueprint

expect.set_options(timeout=20_000)


# Playwright holds its thread's event loop, so it must be gone before other modules' tests run.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("There is no `chromium` on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    """Opens pages, and fails the test if one throws, breaks its security policy or calls another host."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="module")
def server(harbour_app):
    with running(harbour_app) as origin:
        yield origin


HOST_PAGE = """<!doctype html><html lang="{language}"><title>Harbour</title>
<style>html {{ font-size: 10px }} body {{ display: flex; justify-content: space-around }}
* {{ color: darkred !important; letter-spacing: 3px }}
input {{ display: none }}</style>
<main><h1>Harbour</h1><p class="hit button">Welcome</p><button data-cala-search>Find</button></main>
<script>addEventListener("keydown", (event) => event.key === "s" && (document.title = "shortcut"))</script>
<script src="{search}/assets/dialog.js" defer></script>"""


@pytest.fixture(scope="module")
def origins(tmp_path_factory):
    """The indexed site, its search, and a site that is not indexed but has the script."""
    site, app = Flask("site"), Flask("search")

    @site.get("/")
    @site.get("/<path:path>")
    def any_page(path=""):
        return HOST_PAGE.format(language="de" if path == "de" else "en", search=f"{search}/tools")

    with running(site) as indexed, running(site) as stranger, running(app) as search:
        data = publish(tmp_path_factory.mktemp("dialog"), host=indexed)
        app.register_blueprint(create_blueprint(data, Config()), url_prefix="/tools")
        yield indexed, f"{search}/tools", stranger


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    """The example site's origin and workspace. Its pages end with the HTML of the cookie `end`, and it serves the
    folder `published` beside the workspace as /project/."""
    folder, site = tmp_path_factory.mktemp("town"), create_example_site()

    @site.get("/project/<path:path>")
    def published(path):
        return send_from_directory(folder / "published", f"{path}index.html" if path.endswith("/") else path)

    @site.after_request
    def with_end(response):
        if request.endpoint in ("page", "find"):
            response.data += unquote(request.cookies.get("end", "")).encode()
        return response

    with running(site) as origin:
        index(origin, data=folder / "data")
        yield origin, folder / "data"


@pytest.fixture
def visit_town(town):
    """Opens a page of the example site, to which its owner has added `html`."""

    def visit(page, path, html):
        page.context.add_cookies([{"name": "end", "value": quote(html), "url": town[0]}])
        page.goto(town[0] + path)

    return visit
