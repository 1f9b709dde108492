import re

import pytest
from playwright.sync_api import expect

from tests.indexer.backends.contract.sites import P
from tests.webui.browser.accessibility import violations
from tests.webui.harbour import BOATS, OWNER, client_for, publish, running


def test_results_follow_typing_and_only_the_count_is_announced(page, server):
    page.goto(server)
    expect(page.get_by_role("searchbox", name="Search this site")).to_be_focused()
    page.keyboard.type("changel")
    expect(page.get_by_role("status")).to_have_text("2 results")
    expect(page.locator("[data-hit]")).to_have_text(["Changelog", "Changelog"])
    expect(page).to_have_url(f"{server}/?q=changel")
    expect(page).to_have_title("changel · Search · Home")
    assert page.locator("[aria-live] .hit, [role=status] .hit").count() == 0
    page.keyboard.type("zzqqzz")
    expect(page.get_by_role("status")).to_have_text("No results")


def test_arrow_keys_walk_the_hits_and_typing_returns_to_the_field(page, server):
    page.goto(f"{server}/?q=vessel")
    page.keyboard.press("Control+k")
    for key in ("End", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator("[data-hit]").nth(1)).to_be_focused()
    page.keyboard.type("s")
    expect(page.get_by_role("searchbox")).to_have_value("vessels")


@pytest.mark.parametrize("scripts", [True, False])
def test_searching_narrowing_and_more_links(new_page, server, scripts):
    page = new_page(java_script_enabled=scripts)
    page.goto(server)
    page.get_by_role("searchbox").fill("boats")
    page.keyboard.press("Enter")
    children = page.locator(".hit").first.locator(".children a:visible")
    expect(children).to_have_text(BOATS[:6])
    expect(page).to_have_url(f"{server}/?q=boats")
    page.locator(".hit").get_by_text("4 more").click()
    expect(children).to_have_text(BOATS)

    page.goto(f"{server}/?q=vessel")
    page.get_by_role("link", name="Fees 2").click()
    expect(page.get_by_role("status")).to_have_text("2 results")
    page.get_by_role("searchbox").fill("changelog")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("1 result")


def test_back_returns_to_the_search_submitted_before(page, server):
    page.goto(server)
    for boat in ("Yawl", "Sloop", "Ketch"):
        page.get_by_role("searchbox").fill("")
        page.keyboard.type(boat, delay=100)
        page.keyboard.press("Enter")
        expect(page.locator("[data-hit]")).to_have_text([boat])
    for boat in ("Sloop", "Yawl"):
        page.evaluate("history.back()")
        expect(page.get_by_role("searchbox")).to_have_value(boat)
        expect(page.locator("[data-hit]")).to_have_text([boat])


def test_a_declined_correction_stays_away_when_the_query_is_entered_again(page, server):
    page.goto(f"{server}/?q=trawlre")
    page.get_by_role("link", name="instead").click()
    expect(page).to_have_url(re.compile("correct=false"))
    with page.expect_request("**/results?*correct=false*"):
        page.get_by_role("searchbox").press("Enter")


def test_child_links_fit_a_finger_on_a_phone(new_page, server):
    page = new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    page.goto(f"{server}/?q=boats")
    assert min(link.bounding_box()["height"] for link in page.locator(".children :is(a, summary):visible").all()) >= 44


def test_a_slow_answer_never_replaces_a_later_one(page, server):
    page.route("**/results?q=yawl", lambda route: None)
    page.goto(server)
    with page.expect_request("**/results?q=yawl"):
        page.get_by_role("searchbox").fill("yawl")
    with page.expect_event("requestfailed"):
        page.get_by_role("searchbox").fill("sloop")
    expect(page.locator("[data-hit]")).to_have_text(["Sloop"])
    expect(page.locator(".failure")).to_be_hidden()


def test_the_focus_survives_an_answer_that_comes_after_the_arrow_key(page, server):
    page.goto(f"{server}/?q=sloop")
    page.get_by_role("searchbox").evaluate(
        """field => {
            field.value = "yawl";
            field.dispatchEvent(new Event("input"));
            document.querySelector("[data-hit]").focus();
        }"""
    )
    expect(page.get_by_role("link", name="Yawl")).to_be_focused()


def test_a_failed_search_says_what_to_do_and_that_works(page, server):
    page.goto(f"{server}/?q=sloop")
    page.context.set_offline(True)
    page.get_by_role("searchbox").fill("yawl")
    expect(page.get_by_role("status")).to_contain_text("press Enter")
    expect(page.locator("[data-hit]")).to_be_hidden()
    page.context.set_offline(False)
    page.keyboard.press("Enter")
    expect(page.locator("[data-hit]")).to_have_text(["Yawl"])


def test_the_explorer_opens_branches_and_shows_evidence_by_keyboard(new_page, server):
    page = new_page(extra_http_headers=OWNER)
    page.goto(f"{server}/explore")
    page.evaluate("window.stayed = true")
    page.get_by_role("link", name="Fees 2").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Changelog")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".claim").first).to_contain_text("breadcrumb trail")
    expect(page).to_have_url(re.compile("fees/changes"))
    assert page.evaluate("window.stayed")


def test_the_explorer_works_without_scripts(new_page, server):
    page = new_page(java_script_enabled=False)
    page.goto(f"{server}/explore")
    page.locator("summary", has_text="Below Boats").click()
    page.get_by_role("link", name="10 more").click()
    expect(page.locator("[aria-current] + details .node")).to_have_text(BOATS)


def test_the_explorer_unfolds_a_huge_section_in_both_directions(page, tmp_path):
    with running(client_for(publish(tmp_path, [P(f"/{n}", f"Page {n}") for n in range(250)])).application) as server:
        page.goto(f"{server}/explore?at=/150")
        page.get_by_role("link", name="50 more").click()
        expect(page.get_by_role("link", name="Page 200")).to_be_focused()
        page.get_by_role("link", name="Show earlier pages").click()
        expect(page.locator(".tree details li")).to_have_text([f"Page {n}" for n in range(250)])


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 340)])
def test_every_page_is_accessible_and_fits_the_screen(new_page, server, scheme, width):
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    visitor = ["/", "/?q=vessel+boats", "/?q=trawlre&view=tree", "/?q=zzzzqq", "/nothing", "/review"]
    owner = ["/explore?at=/fees/changes", "/review", "/compare?q=boats"]
    for headers, paths in (({}, visitor), (OWNER, owner)):
        page.set_extra_http_headers(headers)
        for path in paths:
            page.goto(server + path)
            assert violations(page) == [], path
            assert page.locator("html").evaluate("page => page.scrollWidth - page.clientWidth") == 0, path
