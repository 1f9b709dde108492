import pytest
from flask import Flask
from playwright.sync_api import expect

from indexer.logs.search_counts import own_search_report
from tests.indexer.backends.contract.sites import HOST, P
from tests.webui.browser.conftest import HOST_PAGE
from tests.webui.harbour import client_for, publish, running

BEACONS = """const send = navigator.sendBeacon.bind(navigator);
navigator.sendBeacon = (...values) => ((localStorage.sent = +(localStorage.sent ?? 0) + 1), send(...values));"""


class Counted:
    def __init__(self, page, data, **settings):
        self.page, self.data, self.received = page, data, []
        self.app = client_for(publish(data), logs={"count_searches": True, **settings}).application
        self.app.after_request(self._note)
        page.context.add_init_script(BEACONS)

    def _note(self, response):
        self.received += [response] * (response.status_code == 204)
        return response

    def totals(self):
        """Searches, then links shown and clicked by kind, once all that the browser has sent has arrived."""
        while len(self.received) < self.page.evaluate("+localStorage.sent"):
            self.page.wait_for_timeout(20)
        report = own_search_report(self.data)
        return report.searches, {use.kind: (use.shown, use.clicked) for use in report.links if use.shown}


@pytest.fixture
def counted(page, tmp_path, request):
    counted = Counted(page, tmp_path, **getattr(request, "param", {}))
    with running(counted.app) as counted.origin:
        yield counted


def stay(page):
    page.evaluate("onclick = onauxclick = (event) => !event.target.closest('a'); null")


def test_a_reload_a_filter_and_back_count_nothing_again(page, counted):
    page.goto(f"{counted.origin}/?q=vessel")
    trails, hits = page.locator(".trail a, .step a").count(), page.locator("[data-hit]").count()
    first = counted.totals()
    assert (first[0], first[1]["result"], first[1]["ancestor"]) == (1, (hits, 0), (trails, 0))
    page.reload()
    page.goto(f"{counted.origin}/explore")
    page.go_back()
    assert counted.totals() == first
    page.locator("#filters a", has_text="Boats").first.click()
    expect(page.locator(".chosen")).to_be_visible()
    assert counted.totals()[0] == 1


def test_enter_counts_at_once_also_in_the_tree_and_so_does_leaving(page, counted):
    page.goto(f"{counted.origin}/?view=tree")
    page.clock.install()
    page.clock.pause_at("2100-01-01")  # typing never settles
    for query, searches in (("yawl", 1), ("sloop", 2)):
        page.get_by_role("searchbox").fill(query)
        page.keyboard.press("Enter")
        expect(page.locator("[data-hit]")).to_have_text([query.title()])
        assert counted.totals()[0] == searches
    page.get_by_role("searchbox").fill("ketch")
    page.clock.run_for(100)
    expect(page.locator("[data-hit]")).to_have_text(["Ketch"])
    page.goto(f"{counted.origin}/explore")
    assert counted.totals()[0] == 3


@pytest.mark.parametrize("counted", [{"compare_links": True}], indirect=True)
def test_each_click_counts_once_and_a_visit_once_for_the_experiment(page, counted, monkeypatch):
    monkeypatch.setattr("indexer.logs.search_counts.ARMS", ("children", "children"))
    page.goto(f"{counted.origin}/?q=zzzzqq")
    page.reload()
    stay(page)
    page.get_by_role("searchbox").fill("boats")
    children = page.locator(".children")
    for name, button in (("Sloop", "middle"), ("Sloop", "left"), ("Yawl", "left"), ("Ketch", "right")):
        children.get_by_role("link", name=name).click(button=button)
    assert counted.totals()[1]["child"] == (6, 2)
    children.get_by_text("4 more").click()
    children.get_by_role("link", name="Punt").click()
    assert counted.totals()[1]["child"] == (10, 3)

    monkeypatch.undo()
    counts = counted.app.extensions["cala"].counts
    arm, [site] = counts.experiment().children, counted.app.extensions["cala"].searcher.sites()
    assert (arm.visits, arm.visits_with_click, arm.clicks) == (1, 1, 3)
    assert [(lead.wording, lead.url.rpartition("/")[2]) for lead in counts.leads("zzzzqq", site)] == [
        ("boats", "sloop")
    ]


def test_a_search_in_the_dialog_is_not_counted_again_on_the_search_page(page, counted):
    site = Flask("site")
    site.get("/")(lambda: HOST_PAGE.format(language="en", search=counted.origin))
    with running(site) as origin:
        publish(counted.data, [P("/kites", "Kites", "They fly.")], host=origin)
        page.goto(origin)
        page.get_by_role("button", name="Find").click()
        page.get_by_role("searchbox").fill("zzzzqq")
        expect(page.get_by_text("Nothing found for")).to_be_visible()
        with page.expect_request("**/count?*"):
            page.get_by_role("link", name="Open the search page").click()
        page.wait_for_url(f"{counted.origin}/**")
    while not counted.received:
        page.wait_for_timeout(20)
    assert page.evaluate("localStorage.sent") is None
    sites = counted.app.extensions["cala"].searcher.sites()
    searches = {site.home.rstrip("/"): own_search_report(counted.data, key).searches for key, site in sites.items()}
    assert searches == {HOST: 0, origin: 1}
