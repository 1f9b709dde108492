"""The dialog, on a site with another origin than the search."""

import pytest
from playwright.sync_api import expect

from tests.webui.browser.accessibility import violations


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


def opened(page, address, query=""):
    page.goto(address)
    page.keyboard.press("Control+k")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type(query)
    expect(page.locator(".results")).not_to_have_attribute("aria-busy", "true")


def held_back(page, pattern):
    """Requests that wait until the test lets them go on."""
    routes = []
    page.route(pattern, lambda route: routes.append(route))
    return routes


def wait_for(page, routes):
    while not routes:
        page.wait_for_timeout(20)


def test_with_the_server_down_it_says_so_and_works_once_that_is_back(page, origins):
    page.goto(f"{origins[0]}/de")
    page.route(f"{origins[1]}/**", lambda route: route.abort())
    page.keyboard.press("Control+k")
    expect(page.get_by_role("alert")).to_have_text("Die Suche ist nicht verfügbar")
    expect(page).to_have_url(f"{origins[0]}/de")
    page.unroute_all()
    page.get_by_role("button", name="OK").click()
    page.keyboard.press("Control+k")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_slow_answer_shows_a_busy_sign_and_enter_waits_for_it(page, origins):
    opened(page, origins[0], "sloop")
    routes = held_back(page, "**/results?q=yawl*")
    page.get_by_role("searchbox").fill("yawl")
    expect(page.locator(".results")).to_have_css("pointer-events", "none")
    wait_for(page, routes)
    routes.clear()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    wait_for(page, routes)
    assert page.url == f"{origins[0]}/"
    routes[-1].continue_()
    expect(page).to_have_url(f"{origins[0]}/boats/yawl")


def test_closing_it_while_enter_waits_opens_nothing(page, origins):
    opened(page, origins[0], "sloop")
    routes = held_back(page, "**/results?q=yawl*")
    page.get_by_role("searchbox").fill("yawl")
    wait_for(page, routes)
    routes.clear()
    page.keyboard.press("Enter")
    wait_for(page, routes)
    page.keyboard.press("Escape")
    routes[-1].continue_()
    expect(page.locator("[data-hit]").first).to_have_attribute("href", f"{origins[0]}/boats/yawl")
    page.wait_for_timeout(200)  # time for a navigation to begin
    assert page.url == f"{origins[0]}/"


def test_back_closes_the_message_that_the_server_is_down(page, origins):
    page.goto(origins[0])
    page.route(f"{origins[1]}/**", lambda route: route.abort())
    page.keyboard.press("Control+k")
    page.wait_for_function("history.state?.calaSearch")
    page.go_back()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert page.url == f"{origins[0]}/"


def test_backspace_and_enter_are_kept_during_the_first_load(page, origins):
    page.goto(origins[0])
    routes = held_back(page, "**/dialog?*")
    for key in ("Control+k", *"ketcx", "Backspace", "h", "Enter"):
        page.keyboard.press(key)
    wait_for(page, routes)
    with page.expect_request("**/results?q=ketch&*"):
        routes[0].continue_()
    expect(page).to_have_url(f"{origins[0]}/boats/ketch")


def test_a_space_after_the_arrow_key_is_typed_and_arrows_work_after_tab(page, origins):
    opened(page, origins[0], "vessel")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(page.locator("[data-hit]").first).to_be_focused()
    page.locator(".trail a").last.focus()
    page.keyboard.press("ArrowUp")
    expect(page.locator("[data-hit]:focus")).to_have_count(1)
    page.keyboard.type(" pays")
    expect(page.get_by_role("searchbox")).to_have_value("vessel pays")


def test_the_shortcut_works_on_a_russian_keyboard(page, origins):
    page.goto(origins[0])
    page.locator("body").dispatch_event("keydown", {"key": "л", "code": "KeyK", "ctrlKey": True})
    expect(page.get_by_role("dialog")).to_be_visible()


def test_back_closes_it_and_closing_leaves_nothing_in_the_history(page, origins):
    page.goto(f"{origins[0]}/before")
    opened(page, f"{origins[0]}/here")
    page.evaluate("history.back()")
    expect(page.get_by_role("dialog")).to_be_hidden()
    for key in ("Control+k", "Escape", "Control+k"):
        page.keyboard.press(key)
        expect(page.get_by_role("dialog")).to_be_visible(visible=key != "Escape")
        page.wait_for_function("isOpen => Boolean(history.state?.calaSearch) === isOpen", arg=key != "Escape")
    page.get_by_role("searchbox").fill("yawl")
    page.keyboard.press("Enter")
    for address in ("/boats/yawl", "/here"):
        page.wait_for_url(origins[0] + address)
        page.go_back()
    expect(page).to_have_url(f"{origins[0]}/before")


def test_an_active_filter_stays_in_view_with_the_count_outside_it(new_page, origins):
    page = new_page(viewport={"width": 360, "height": 640})
    opened(page, origins[0], "vessel")
    page.get_by_role("link", name="Fees 2").click()
    expect(page.get_by_role("status")).to_have_text("2 results")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+k")
    page.get_by_role("searchbox").fill("yawl")
    expect(page.get_by_role("status")).to_have_text("No results")
    expect(page.locator(".applied").get_by_role("link", name="Fees")).to_be_in_viewport()
    page.get_by_role("link", name="Without filters: 1").click()
    expect(page.locator("[data-hit]")).to_have_text(["Yawl"])


def test_a_suggestion_takes_the_place_of_what_was_typed(page, origins):
    opened(page, origins[0], "lost pr")
    page.get_by_role("button", name="Lost property").click()
    expect(page.get_by_role("searchbox")).to_have_value("Lost property")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_skip_link_leads_to_the_filters(page, origins):
    opened(page, origins[0], "vessel")
    page.get_by_role("link", name="Skip to the filters").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Everywhere")).to_be_focused()
