"""trails.js on the results of the example site's own search, and on other people's markup."""

import pytest
from playwright.sync_api import expect

from indexer.config import Config
from tests.recipes import recipe
from tests.webui.browser.accessibility import violations
from tests.webui.harbour import running
from webui.app import create_app

PERMITS, CAR_PARKS = "/info/parking-permits", "/info/car-parks"


@pytest.fixture(scope="module")
def script(town):
    with running(create_app(town[1], Config())) as search:
        tag = recipe("augmenting.md", "trails.js").replace("https://search.example.org", search)
        yield lambda selector: tag.replace(".results h3 a", selector)


def test_a_sites_own_search_gains_trails_and_child_links(page, town, script, visit_town):
    visit_town(page, "/find?q=parking+permit", script(".found a"))
    result = page.locator(".found > li", has=page.locator(f':scope > a[href="{PERMITS}"]'))
    expect(result.locator(".trail a")).to_have_text(["Alder Bay Council", "Parking and travel"])
    expect(result.locator(".children a")).to_have_text(
        ["Resident permits", "Visitor vouchers", "Blue Badges", "Renew a permit"]
    )
    assert violations(page) == []
    result.get_by_role("link", name="Blue Badges").click()
    expect(page).to_have_url(f"{town[0]}/info/blue-badges")


@pytest.mark.parametrize(
    "result",
    [
        '<h3><a href="{0}">Title</a></h3><p>Snippet</p>',
        '<div><div><a href="{0}#top">Title</a></div><div><p>Snippet <a href="{0}">on</a></p></div></div>',
        '<div style="display: flex"><a href="{0}"></a><div><h3><a href="{0}">Title</a></h3><p>Snippet</div></div>',
    ],
    ids=["flat", "nested", "with a picture"],
)
def test_the_trail_goes_above_each_title_and_the_links_below_its_snippet(page, script, visit_town, result):
    results = "".join(map(result.format, (PERMITS, "https://else.test/", CAR_PARKS)))
    visit_town(page, "/", f'<section id="theirs">{results}</section>{script("#theirs a")}')
    theirs = page.locator("#theirs")
    expect(theirs.locator(".children")).to_have_count(2)
    expect(theirs.locator(".trail")).to_have_count(2)
    for ours, own in ((0, 0), (1, 2)):
        parts = theirs.locator(".trail").nth(ours), theirs.get_by_text("Title").nth(own), theirs.locator("p").nth(own)
        tops = [part.bounding_box()["y"] for part in (*parts, theirs.locator(".children").nth(ours))]
        assert tops == sorted(set(tops))


def test_it_follows_results_that_come_and_change_and_asks_in_batches(page, script, visit_town):
    visit_town(page, "/", f'<ul id="theirs"></ul>{script("#theirs a")}')
    paths = [*(f"/unknown/{number}" for number in range(60)), PERMITS]
    page.evaluate("paths => theirs.innerHTML = paths.map(path => `<li><a href=${path}>Title</a>`).join('')", paths)
    children = page.locator("#theirs .children a")
    expect(children.first).to_have_text("Resident permits")
    page.evaluate("path => theirs.lastChild.querySelector('a').href = path", CAR_PARKS)
    expect(children).to_have_text(["Harbour car park", "Station Road multi-storey", "Downs park and ride"])
