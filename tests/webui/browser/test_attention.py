from playwright.sync_api import expect

from indexer.pipeline import index
from tests.indexer.faulty_site import faulty_site
from tests.indexer.live_site import LiveSite
from tests.webui.browser.accessibility import violations
from tests.webui.harbour import TOKEN, client_for, running


def test_the_owner_goes_from_the_overview_to_a_fix_and_the_audit_on_a_phone(new_page, tmp_path, monkeypatch):
    monkeypatch.setattr("webui.views.overview._PATIENCE", 60)
    with LiveSite(faulty_site()) as site:
        index(site.url, data=tmp_path)
        site.shutdown()
    client = client_for(tmp_path, logs={"count_searches": True, "compare_links": True})
    for _ in range(2):
        client.post("/count?q=zzzzqq&outcome=fruitless", json={"trial": {"links": "top", "is_new": True}})
    page = new_page(viewport={"width": 360, "height": 800})

    def follow(name):
        page.get_by_role("link", name=name).click()
        page.wait_for_load_state()
        assert (violations(page), page.evaluate("document.documentElement.scrollWidth")) == ([], 360)

    with running(client.application) as origin:
        page.goto(f"{origin}/overview?token={TOKEN}")
        follow("Mend the searches")
        page.get_by_label("Address of the right one").fill("/lonely")
        page.keyboard.press("Enter")
        expect(page.locator(".remedies .badge")).to_have_text("Mended")
        follow("Overview")
        follow("Broken links")
        expect(page.locator(".findings > li")).to_have_count(3)
    assert client.get("/api/search?q=zzzzqq").json["hits"][0]["title"] == "Lonely"
