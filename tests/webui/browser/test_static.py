"""A static build, served as plain files under a path prefix."""

import re
from html import escape

import pytest
from flask import Flask, send_from_directory
from playwright.sync_api import expect

from cala_search import write_static
from tests.cluster.foreign import PAGES, html_pages, write_site
from tests.recipes import recipe, run_commands
from tests.webui.browser.accessibility import violations
from tests.webui.harbour import running

TAG = "<img src=x> ?a&copy=1"
SCRIPT = recipe("static.md", "<script")


@pytest.fixture(scope="module")
def built(town):
    origin, data = town
    write_static(data.parent / "published/search", data)
    return f"{origin}/project/search/"


def test_the_dialog_shows_trails_child_links_and_sections(page, town, built, visit_town):
    visit_town(page, "/", SCRIPT)
    page.keyboard.press("Control+k")
    page.keyboard.type("parking permits")
    dialog = page.get_by_role("dialog")
    best = dialog.locator(".hit").first
    expect(best.locator("[data-hit]")).to_have_text("Parking permits")
    expect(best.locator(".trail a")).to_have_text(["Alder Bay Council", "Parking and travel"])
    expect(best.locator(".children a")).to_have_text(
        ["Resident permits", "Visitor vouchers", "Blue Badges", "Renew a permit"]
    )
    assert violations(page) == []

    dialog.get_by_role("searchbox").fill("permit")
    section = dialog.locator(".facets").get_by_role("link", name="Bins and recycling")
    count = int(section.locator(".count").inner_text())
    section.click()
    expect(dialog.locator(".applied")).to_contain_text("Bins and recycling")
    expect(dialog.locator(".hit")).to_have_count(count)
    expect(dialog.locator(".hit").first).to_contain_text("Apply for a van permit")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{town[0]}/form/WA15")


def test_the_script_can_start_in_a_section(page, built, visit_town):
    visit_town(page, "/", SCRIPT.replace(" defer", ' data-section="/info/car-parks" defer'))
    page.get_by_role("button", name="Search").last.click()
    expect(page.get_by_role("dialog").locator("[data-hit]")).to_have_count(4)


def test_the_search_page_takes_a_query_in_its_address_and_pages_on(page, built):
    page.goto(f"{built}?q=the")
    expect(page.locator(".hit")).to_have_count(10)
    first = page.locator("[data-hit]").all_inner_texts()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("link", name="Previous")).to_be_visible()
    assert set(first).isdisjoint(page.locator("[data-hit]").all_inner_texts())
    page.get_by_role("searchbox").fill("<img src=x> qqq")
    expect(page.get_by_role("heading", name="Nothing found for “<img src=x> qqq”")).to_be_visible()
    page.get_by_role("searchbox").fill("")
    expect(page.locator(".starts")).to_contain_text("Parking and travel")


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    """Built as the manual says, with pages in three languages, and previewed at another address than its own."""
    folder, server = tmp_path_factory.mktemp("zoo"), Flask("files")
    german = [("/eule.html", "Eule", "/", "Sie jagt Mäuse."), ("/dachs.html", "Dachs", "/", "Er jagt Würmer.")]
    pages = html_pages([*PAGES[:-2], PAGES[-1], *german, ("/ja.html", "動物紹介", "/", "ようこそ。")])
    pages["/birds/kite.html"] += "<h2 id=food>Food</h2><p>Mostly carrion.</p>"
    pages["/birds/kite.html"] += f"<h2 id=tags>{escape(TAG)}</h2><p>Quagga {escape(TAG)} end.</p>"
    pages["/mammals/mole.html"] += '<meta name="robots" content="nosnippet">'
    for path, html in pages.items():
        language = {"/eule.html": "de", "/dachs.html": "de", "/ja.html": "ja"}.get(path, "en")
        pages[path] = f"<html lang={language}>" + html.replace('href="/', 'href="/project/') + SCRIPT
    write_site(folder / "public", pages)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run_commands("static.md", "cala static")

    @server.get("/project/<path:path>")
    def file(path):
        return send_from_directory(folder / "public", f"{path}index.html" if path.endswith("/") else path)

    with running(server) as origin:
        yield f"{origin}/project/"


def found(page, url, query):
    page.goto(url)
    page.keyboard.press("Control+k")
    page.keyboard.type(query)
    return page.get_by_role("dialog").locator(".hit")


def test_a_build_within_the_sites_folder_links_to_wherever_that_is_served(page, zoo):
    hit = found(page, f"{zoo}birds/owl.html", "carrion")
    expect(hit.locator(".snippet")).to_have_text("Food Mostly carrion.")
    expect(hit.get_by_role("link", name="Food")).to_have_attribute("href", f"{zoo}birds/kite.html#food")
    hit.get_by_role("link", name="Birds").click()
    expect(page).to_have_url(f"{zoo}birds/")


def test_text_stays_text_and_a_page_that_asks_so_is_not_quoted(page, zoo):
    expect(found(page, f"{zoo}birds/", "write wait")).to_contain_text("Write <b>😀 heron</b> & wait.")
    expect(found(page, f"{zoo}birds/", "quagga").locator(".snippet")).to_have_text(f"{TAG} Quagga {TAG} end.")
    expect(found(page, f"{zoo}birds/", "digs")).to_have_text(re.compile(r"^\s*Zoo\s+Mammals\s+Mole\s*$"))


def test_a_page_searches_those_of_its_language_in_its_words(page, zoo):
    expect(found(page, f"{zoo}eule.html", "jagt")).to_have_count(2)
    expect(page.get_by_role("status")).to_have_text("2 Ergebnisse")
    page.get_by_role("link", name="Zur Suchseite").click()
    expect(page.locator("main .hit")).to_have_count(2)
    page.goto(f"{zoo}search/?locale=ja&q=紹介")
    expect(page.locator("[data-hit]")).to_have_text(["動物紹介"])


def test_after_a_failure_enter_tries_again(page, zoo):
    page.route("**/hits/*", lambda route: route.abort())
    hits = found(page, f"{zoo}birds/", "mice")
    expect(page.locator(".failure")).to_be_visible()
    expect(hits).to_have_count(0)
    page.unroute("**/hits/*")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{zoo}birds/owl.html")
