"""Editors make each kind of edit in a browser. Visitors get them at once, and after a restart and a re-index."""

from playwright.sync_api import expect

from indexer.searcher import Searcher
from tests.cala_core.tiny_sites import html
from tests.webui.browser.accessibility import violations
from tests.webui.harbour import TOKEN, client_for, read, running, texts
from tests.webui.nursery import SHELVES, SHOP, hits, index_shop, name, plants, write_shop


def press(page, label, role="button"):
    """By keyboard."""
    page.locator("main").get_by_role(role, name=label).first.press("Enter")


def saved(page, summary):
    expect(page.locator(".saved").first).to_contain_text(summary)
    expect(page.locator(".progress")).to_have_count(0)


def open_place(page, title):
    page.get_by_label("Title or address").fill(title)
    page.keyboard.press("Enter")
    expect(page.locator(".detail h2")).to_have_text(title)


def correct_the_tree(page):
    open_place(page, "Contact")
    press(page, "Move…", "link")
    expect(page.locator(".saved")).to_contain_text("Choose the page or heading")
    open_place(page, "Advice")
    press(page, "Put it under “Advice”")
    saved(page, "“Contact” was moved under “Advice”.")
    press(page, "Up")
    saved(page, "“Contact” comes after “Pruning”.")
    expect(page.get_by_role("button", name="Up")).to_be_focused()
    page.get_by_label("Title in the search").fill("Visit us")
    page.keyboard.press("Enter")
    saved(page, "“Contact” is called “Visit us”.")
    page.locator(".node", has_text="Herbs").drag_to(page.locator(".node", has_text="Ferns"))
    saved(page, "“Herbs” was moved under “Ferns”.")
    open_place(page, "Watering")
    press(page, "Hide from results")
    saved(page, "“Watering” is hidden from results.")


def tune(page, subject, fields, shown_after):
    press(page, subject, "link")
    expect(page.locator(".subjects [aria-current]")).to_have_text(subject)
    for label, value in fields.items():
        page.get_by_label(label).first.fill(value)
    press(page, "Show before and after")
    before, after = (page.locator(".preview").nth(side) for side in (0, 1))
    expect(after).to_contain_text(shown_after)
    expect(before).not_to_contain_text(shown_after)
    press(page, "Save")
    saved(page, "Saved.")


def tune_the_search(page):
    tune(page, "Synonyms", {"Words that mean": "mulch, compostlore"}, "Compost")
    forum = {"Words": "ask expert", "Address": "https://forum.test/", "Title": "Our forum"}
    tune(page, "Promoted results", forum, "Our forum")
    tune(page, "Links under a result", {"of the result": "/trees/", "pages to link": "/pruning/"}, "Pruning")
    tune(page, "Kinds of page", {"Call them": "Seedlings"}, "Seedlings")
    tune(page, "Names of sites", {"Call it": "Green Acre"}, "Green Acre")


def assert_visitors_get_the_edits(client):
    assert hits(client, "contactlore") == ["Advice > Visit us"]
    assert hits(client, "herbs")[0] == "Ferns > Herbs"
    assert hits(client, "wateringlore") == []
    assert texts(read(client, "/", q="homelore"), ".children details a")[-3:] == ["Pruning", "Visit us", "Compost"]
    assert texts(read(client, "/", q="pruninglore"), ".hit .trail li") == ["Green Acre", "Advice"]
    assert hits(client, "mulch") == ["Advice > Compost"]
    assert hits(client, "asking experts")[0] == "Our forum"
    assert texts(read(client, "/", q="trees"), ".brand, .hit .top a") == ["Green Acre", "Pruning"]
    assert client.get("/api/search?q=grows&kind=Seedlings").json["total"] == len(plants(12))


def test_each_kind_of_edit_reaches_visitors_and_lasts(page, tmp_path):
    index_shop(shop := write_shop(tmp_path / "site"), data := tmp_path / "data")
    with running((client := client_for(data)).application) as server:
        page.goto(f"{server}/explore?token={TOKEN}")
        correct_the_tree(page)
        page.get_by_role("link", name="Tune").click()
        tune_the_search(page)
    assert_visitors_get_the_edits(client)
    assert_visitors_get_the_edits(client_for(data))
    assert index_shop(write_shop(shop), data, force=True).published
    assert_visitors_get_the_edits(client_for(data))


def test_a_misreading_of_200_pages_is_put_right_in_three_clicks_without_script(new_page, tmp_path, monkeypatch):
    def trails():
        return [place.ancestors[-1].title for place in Searcher.open(data).locate(urls)]

    monkeypatch.setattr("webui.views.desk.review._PATIENCE", 60)
    index_shop(shop := write_shop(tmp_path / "site", 200), data := tmp_path / "data")
    urls, page = [f"{SHOP}{path}/" for path in plants(200)], new_page(java_script_enabled=False)
    assert trails() == ["Sale"] * 200
    with running(app := client_for(data).application) as server:
        page.goto(f"{server}/?q=variety7&token={TOKEN}")
        page.get_by_role("link", name="Show in the tree").first.click()
        page.get_by_role("link", name="Correct it for the whole site").click()
        expect(page.locator(".card").first).to_contain_text("200 pages would move.")
        page.get_by_role("button", name="Stop going by this").click()
        expect(page.locator(".saved").first).to_contain_text("Saved.")
        app.extensions["cala"].applier.wait(60)
    assert trails() == list(map(name, SHELVES)) * 50
    index_shop(shop, data, force=True)
    assert trails() == list(map(name, SHELVES)) * 50


def test_places_are_accepted_and_rejected_and_stay_so(page, tmp_path):
    def places(client):
        return [hits(client, f"{topic}lore")[0] for topic in ("moss", "slugs", "frost", "mulch")]

    shop = write_shop(tmp_path / "site")
    for topic in ("moss", "slugs", "frost", "mulch"):  # nothing but two passing links says where each belongs
        (shop / f"{topic}.html").write_text(html(name(f"/{topic}"), f"<p>Some {topic}lore.</p>"))
        for file in (shop / "pruning/index.html", shop / "watering/index.html"):
            file.write_text(
                file.read_text().replace("</main>", f"<p>Mind the <a href='/{topic}.html'>{topic}</a>.</p></main>")
            )
    index_shop(shop, data := tmp_path / "data")
    with running((client := client_for(data)).application) as server:
        page.goto(f"{server}/review?token={TOKEN}")
        press(page, "Reject : Moss")
        saved(page, "“Moss” belongs under “Watering”.")
        press(page, "Accept : Slugs")
        saved(page, "“Slugs” belongs under “Pruning”.")
        press(page, "Reject all")
        saved(page, "2 places were rejected")
        press(page, "Undo")
        saved(page, "Undone")
        press(page, "Accept all")
        saved(page, "2 places were accepted")
        expect(page.locator(".empty")).to_have_text("There is nothing to review here.")
    expected = ["Advice > Watering > Moss", *(f"Advice > Pruning > {title}" for title in ("Slugs", "Frost", "Mulch"))]
    assert places(client) == places(client_for(data)) == expected
    assert index_shop(shop, data, force=True).published
    assert places(client_for(data)) == expected


def test_back_and_the_arrow_keys_stay_in_the_explorer(page, server):
    page.goto(f"{server}/explore")
    page.get_by_role("link", name="Guide 3").click()
    expect(page.get_by_role("link", name="Examples 1")).to_be_visible()
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".detail h2:focus")).to_have_text("Examples")
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="Examples 1")).to_be_focused()
    for title in ("Guide", "Home"):
        page.go_back()
        expect(page.locator(".detail h2")).to_have_text(title)


def test_on_a_phone_a_tapped_leaf_stays_in_view_and_the_desk_fits(new_page, server):
    page = new_page(viewport={"width": 340, "height": 600}, has_touch=True, color_scheme="dark")
    page.goto(f"{server}/explore?at=/boats&token={TOKEN}")
    (leaf := page.locator(".node", has_text="Lugger")).tap()
    expect(page.locator(".detail h2")).to_have_text("Lugger")
    for part in (leaf, page.locator(".detail h2")):
        expect(part).to_be_in_viewport()
    for path in ("/tune?kind=promotion&words=vessel&url=/fees", "/review?list=doubtful", "/edits"):
        page.goto(server + path)
        assert violations(page) == [], path
        assert page.locator("html").evaluate("page => page.scrollWidth - page.clientWidth") == 0, path
