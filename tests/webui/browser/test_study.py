from playwright.sync_api import expect

from indexer.logs.samples import sample_logs
from tests.indexer.logs.town import index_town
from tests.webui.browser.accessibility import violations
from tests.webui.harbour import TOKEN, client_for, running


def test_the_owner_uploads_logs_reads_the_study_and_applies_it(tmp_path, page):
    client = client_for(index_town(tmp_path), logs={"count_searches": True})
    with running(client.application) as origin:
        page.goto(f"{origin}/logs?token={TOKEN}")
        chooser = page.get_by_label("Choose files")
        chooser.set_input_files({"name": "prices.csv", "mimeType": "text/csv", "buffer": b"name,price\n"})
        expect(page.locator("#upload [role=status]")).to_contain_text("prices.csv is not an access log")

        chooser.set_input_files([file.path for file in sample_logs()])
        expect(page.locator(".verdict")).to_contain_text("Links learnt per page do best")
        assert violations(page) == []
        page.set_viewport_size({"width": 360, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.get_by_role("button", name="Show learnt links").click()
        expect(page.locator("#apply [role=status]")).to_contain_text("now show learnt links")
    assert client.get("/api/search?q=parking+permits").json["hits"][0]["top_links"]
