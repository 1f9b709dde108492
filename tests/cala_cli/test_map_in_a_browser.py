from playwright.sync_api import expect

from cala_cli import example_site
from cala_cli.tree_formats import html
from cala_cli.tree_formats.forest import Forest
from tests.webui.browser.conftest import browser  # noqa: F401


def test_the_map_folds_and_filters(browser):  # noqa: F811
    forest = Forest()
    forest.add_site(example_site.true_tree("https://town.example"), None)
    page = browser.new_page()
    page.set_content(html.render(forest))
    links = page.get_by_role("link")

    expect(links).to_have_count(1 + 5 + 16)
    page.get_by_label("Pages below Car parks").press("Enter")
    expect(links).to_have_count(1 + 5 + 16 + 3)
    page.get_by_role("button", name="Open all").click()
    expect(links).to_have_count(79)
    page.get_by_role("button", name="Close all").click()
    page.get_by_role("searchbox").fill("Lido")
    expect(links).to_have_text(["Alder Bay Council", "Leisure and culture", "Parks and beaches", "Tidal lido"])
