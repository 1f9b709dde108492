"""The dialog, on a site with another origin than the search."""

import pytest
from flask import Flask
from playwright.sync_api import expect

from indexer.config import Config
from tests.webui.browser.accessibility import violations
from tests.webui.harbour import publish, running
from webui.blueprint import create_blueprint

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


def test_ctrl_k_then_typing_at_once_then_enter_opens_the_best_hit(page, origins):
    page.goto(origins[0])
    page.keyboard.press("Control+k")
    page.keyboard.type("sloop")
    expect(page.get_by_role("dialog").locator("[data-hit]")).to_have_text(["Sloop"])
    expect(page.get_by_role("searchbox")).to_have_value("sloop")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{origins[0]}/boats/sloop")


def test_narrowing_stays_in_the_dialog_and_escape_gives_the_focus_back(page, origins):
    page.goto(origins[0])
    page.get_by_role("button", name="Find").click()
    page.get_by_role("searchbox").fill("vessel")
    page.get_by_role("link", name="Fees 2").click()
    expect(page.get_by_role("status")).to_have_text("2 results")
    page.get_by_role("searchbox").fill("changelog")
    expect(page.get_by_role("status")).to_have_text("1 result")
    full_page = page.get_by_role("link", name="Open the search page").get_attribute("href")
    assert full_page.startswith(f"{origins[1]}/?q=changelog")
    assert "section=" in full_page
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("button", name="Find")).to_be_focused()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_neither_sides_styles_or_shortcuts_reach_the_other(new_page, origins, scheme):
    page = new_page(color_scheme=scheme)
    page.goto(origins[0])
    welcome = page.get_by_text("Welcome").bounding_box()
    page.keyboard.press("Control+k")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("boats")
    snippet = page.locator(".snippet").first
    expect(snippet).to_have_css("color", "rgb(28, 36, 38)" if scheme == "light" else "rgb(229, 235, 236)")
    expect(snippet).to_have_css("letter-spacing", "normal")
    expect(page.get_by_role("dialog")).to_have_css("font-size", "16px")
    assert page.get_by_text("Welcome").bounding_box() == welcome
    assert page.title() == "Harbour"
    assert violations(page) == []


def test_it_closes_on_the_backdrop_and_outlives_a_replaced_body(page, origins):
    page.goto(origins[0])
    for _ in range(2):
        page.keyboard.press("Control+k")
        expect(page.get_by_role("dialog")).to_be_visible()
        page.mouse.click(2, 2)
        expect(page.get_by_role("dialog")).to_be_hidden()
        page.evaluate("document.body.innerHTML = '<h1>Next page</h1>'")


def test_it_speaks_the_language_of_the_page(page, origins):
    page.goto(f"{origins[0]}/de")
    page.keyboard.press("Control+k")
    page.get_by_role("searchbox", name="Diese Website durchsuchen").fill("yawl")
    expect(page.get_by_role("status")).to_have_text("1 Ergebnis")


def test_on_an_unknown_origin_the_search_page_stands_in(page, origins):
    page.goto(origins[2])
    page.keyboard.press("Control+k")
    expect(page).to_have_url(f"{origins[1]}/?locale=en")
