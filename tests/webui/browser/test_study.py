from playwright.sync_api import expect

from indexer.logs.samples import sample_logs
from tests.indexer.logs.town import index_town
from tests.webui.browser.accessibility import violations
from tests.webui.harbour import TOKEN, client_for, running

A4_WIDTH = 688  # pixels, within the margins
CUT_OFF = """[...document.querySelectorAll("main :is(svg, table, p, .card)")]
    .filter((part) => part.getBoundingClientRect().right > innerWidth).map((part) => part.outerHTML.slice(0, 80))"""


def test_the_owner_uploads_logs_reads_the_study_and_applies_it(tmp_path, page):
    client = client_for(index_town(tmp_path), logs={"count_searches": True})
    with running(client.application) as origin:
        page.goto(f"{origin}/logs?token={TOKEN}")
        chooser = page.get_by_label("Choose files")
        chooser.set_input_files({"name": "prices.csv", "mimeType": "text/csv", "buffer": b"name,price\n"})
        status = page.locator("#upload [role=status]")
        expect(status).to_contain_text("prices.csv is not an access log")
        expect(status).not_to_contain_text("--format")
        for fail, message in (
            (lambda route: route.abort(), "connection to the server was lost"),
            (lambda route: route.fulfill(status=401), "sign-in has ended"),
            (lambda route: page.get_by_role("button", name="Cancel").click(), "Cancelled"),
        ):
            page.route("**/logs/uploads", fail, times=1)
            chooser.set_input_files(sample_logs()[-1].path)
            expect(status).to_contain_text(message)

        chooser.set_input_files([file.path for file in sample_logs()])
        expect(page.locator(".verdict")).to_contain_text("Links learnt per page do best")
        assert violations(page) == []
        for media, width in (("print", A4_WIDTH), ("screen", 360)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(CUT_OFF) == []
            expect(page.locator(".chart:visible")).to_have_count(4)

        page.get_by_role("button", name="Show learnt links").click()
        expect(page.locator("#apply [role=status]")).to_contain_text("now show learnt links")
    assert client.get("/api/search?q=parking+permits").json["hits"][0]["top_links"]
