"""Where templates correct what URLs suggest."""

import pytest

from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import Classifier, regular_expressions
from cala_core.patterns.focus import Focus
from cala_core.patterns.learning import learn_classes
from tests.cala_core.patterns.small_sites import ORIGIN, WORDS, links, pattern_of, site

CATEGORIES, PRODUCTS = [f"/{word}" for word in WORDS[:6]], [f"/{word}" for word in WORDS[6:36]]


def within(names, markup):
    return f'<main class="{names}">{markup}</main>'


def template(name, parts):
    """So many regions and names that no other template has."""
    return within(" ".join(f"{name}-{word}" for word in WORDS[: parts - 2]), links(name, "/"))


def flat_shop():
    pages = {"/": links("menu", *CATEGORIES)}
    for number, category in enumerate(CATEGORIES):
        pages[category] = within("category-view", links("grid", *PRODUCTS[number::6]))
    return pages | dict.fromkeys(PRODUCTS, within("product-view", links("buy", "/")))


def test_templates_part_the_pages_of_one_pattern():
    stored = UrlClasses.from_json(learn_classes(site(flat_shop())).to_json())
    classify = Classifier(stored)
    assert set(map(classify, PRODUCTS)) == {"/{slug}"} == {classify("/never-fetched")}
    assert set(map(classify, CATEGORIES)) == {"/{slug} (category)"} == {classify(f"{ORIGIN}{CATEGORIES[0]}/")}
    assert classify(f"https://elsewhere.example{CATEGORIES[0]}") is None
    assert {entry.name: entry.size for entry in stored.classes} == {"page": 30, "category": 6, "home": 1}
    assert {key for key, _ in regular_expressions(stored)} == {"/", "/{slug}"}


def test_the_owners_pattern_is_never_split():
    classify = pattern_of(flat_shop(), {"stock": ["/{slug}"]})
    assert classify(CATEGORIES[0]) == classify(PRODUCTS[0]) == "stock"


@pytest.mark.parametrize(("only", "wanted"), [("category", [True, False, True]), ("page", [False, True, True])])
def test_a_focused_crawl_wants_a_new_page_that_may_be_of_its_class(only, wanted):
    focus = Focus(learn_classes(site(flat_shop())), [only])
    assert list(map(focus.wants, [CATEGORIES[0], PRODUCTS[0], "/new"])) == wanted


@pytest.mark.parametrize(
    ("some", "others"),
    [
        ("", within("comments replies thread", links("respond", "/"))),
        (within("plain topic-sport", links("x", "/")), within("plain topic-art", links("x", "/"))),
        (f"<p class=short>{links('x', '/')}", f"<nav class=pagination>{links('pages', '/')}</nav>"),
    ],
    ids=["an optional block", "a name that describes the item", "a pager"],
)
def test_variants_of_a_template_stay_one_class(some, others):
    body = within("post", links("tags", "/"))
    pages = {path: body + (some if number % 2 else others) for number, path in enumerate(PRODUCTS)}
    assert set(map(pattern_of({"/": links("all", *pages)} | pages), pages)) == {"/{slug}"}


def test_a_collection_in_a_tree_of_pages_gets_a_pattern():
    tops = [f"/wiki/{word}" for word in WORDS[:30]]
    subpages = [f"{top}/{word}" for top in tops for word in (top[6:] + "a", top[6:] + "b")]
    letters = [f"{tops[0]}/{word}" for word in WORDS[30:42]]
    pages = dict.fromkeys([*tops, *subpages[2:]], links("tools", "/"))
    pages |= dict.fromkeys(letters, links("tools", "/") + template("letter", 6))
    classify = pattern_of({"/": links("all", *pages)} | pages)
    assert (classify(f"{tops[0]}/new"), classify(f"{tops[1]}/new")) == (f"{tops[0]}/{{slug}}", "/wiki/{path}")


def two_folders(first, second, parts):
    """Pages of one template in both, on a site with several other kinds."""
    pages = {f"{first}/{word}": template("ours", parts) for word in WORDS[:9]}
    pages |= {f"{second}/{word}": template("ours", parts) for word in WORDS[9:15]}
    for kind in ("post", "event", "job"):
        pages |= {f"/{kind}/{number}": links(kind, "/") for number in range(20)}
    classify = pattern_of({"/": links("all", *pages)} | pages)
    return classify(f"{first}/new"), classify(f"{second}/new")


@pytest.mark.parametrize(
    ("first", "second", "parts", "are_one"),
    [
        ("/about/staff/maths", "/about/staff/arts", 3, True),
        ("/docs/basics", "/docs/advanced", 3, False),
        ("/docs/basics", "/docs/advanced", 5, True),
        ("/news", "/press", 5, False),
        ("/chemicals", "/tools", 14, True),
    ],
)
def test_the_less_two_routes_share_the_more_of_a_template_it_takes_to_join_them(first, second, parts, are_one):
    ours, theirs = two_folders(first, second, parts)
    assert (ours, theirs) == (f"{first}/{{slug}}", f"{first if are_one else second}/{{slug}}")


def test_lists_with_one_template_stay_apart():
    posts = [f"/post/{number}" for number in range(30)]
    pages = dict.fromkeys(posts, links("post", "/"))
    pages |= {f"/{kind}/{number}": links(kind, "/") for kind in ("event", "job") for number in range(9)}
    for number, word in enumerate(WORDS[:12]):
        folder = "/blog/tag" if number % 2 else "/blog/author"
        pages[f"{folder}/{word}"] = template("archive", 14) + links("found", *posts[number : number + 5])
    classify = pattern_of({"/": links("all", *pages)} | pages)
    assert (classify("/blog/tag/new"), classify("/blog/author/new")) == ("/blog/tag/{slug}", "/blog/author/{slug}")


def test_some_tags_that_look_like_categories_are_no_categories():
    pages = {f"/category/{word}": template("grid", 14) for word in WORDS[:12]}
    pages |= {f"/tags/{word}": template("grid", 14) for word in WORDS[:6]}
    pages |= {f"/tags/{word}": template("plain", 14) for word in WORDS[6:20]}
    pages |= {f"/{kind}/{number}": links(kind, "/") for kind in ("post", "event", "job") for number in range(20)}
    classify = Classifier(learn_classes(site({"/": links("all", *pages)} | pages)))
    assert classify(f"/tags/{WORDS[0]}").startswith("/tags/")
