import pytest

from cala_core.errors import CalaError
from cala_core.patterns.focus import Focus
from cala_core.patterns.learning import learn_classes, learn_from_hubs
from tests.cala_core.patterns.small_sites import links, shop, site

URLS = ["/shelf/new", "/book/99", "/book/99/reviews", "/unknown/kind/of/page"]


@pytest.mark.parametrize(
    ("only", "skip", "fetched", "wanted"),
    [
        (["book"], [], [0, 1, 3], [1]),
        (["shelf"], [], [0, 3], [0]),
        (["reviews"], [], [0, 1, 2, 3], [2]),
        ([], ["reviews"], [0, 1, 3], [0, 1, 3]),
        ([], ["shelf"], [0, 1, 2, 3], [1, 2, 3]),
    ],
)
def test_a_crawl_passes_only_through_what_leads_to_wanted_pages(only, skip, fetched, wanted):
    focus = Focus(learn_classes(site(shop())), only, skip)
    assert [number for number, url in enumerate(URLS) if focus.fetches(url)] == fetched
    assert [number for number, url in enumerate(URLS) if focus.wants(url)] == wanted


def test_lists_are_passed_through_though_wanted_pages_lead_to_each_other():
    pages = shop()
    pages["/"] += links("offer", "/book/5")
    for book in range(5, 34):
        pages[f"/book/{book}"] += links("next", f"/book/{book + 1}")
    assert Focus(learn_classes(site(pages)), ["book"]).fetches("/shelf/new")


def test_classes_from_hubs_pass_through_what_menus_link_to():
    menu = links("menu", "/shelf/art", "/shelf/law")
    hubs = {f"/find?q={n}": menu + links("found", f"/book/{n}", f"/book/{n}/reviews") for n in range(5, 15)}
    start, *pages = site({"/": menu} | hubs).pages
    focus = Focus(learn_from_hubs(start, pages), ["book"])
    assert [focus.fetches(url) for url in URLS] == [True, True, False, True]


def test_an_unknown_class_is_refused_with_the_known_ones():
    with pytest.raises(CalaError, match=r"no URL class 'books'; the classes are .*shelf"):
        Focus(learn_classes(site(shop())), ["books"])
