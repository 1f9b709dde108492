import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cala_core.patterns.classes import UrlClasses
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from tests.cala_core.patterns.small_sites import ORIGIN, WORDS, links, pattern_of, shop, site


def linking(*urls):
    return pattern_of({"/": links("all", *urls)})


def test_a_class_has_a_name_a_pattern_a_size_and_examples():
    classes = {entry.name: entry for entry in learn_classes(site(shop())).classes}
    assert {name: (entry.patterns, entry.size) for name, entry in classes.items()} == {
        "book": (("/book/{number}",), 30),
        "reviews": (("/book/{number}/reviews",), 30),
        "shelf": (("/shelf/{slug}",), 3),
        "home": (("/",), 1),
    }
    assert classes["shelf"].examples == tuple(f"{ORIGIN}/shelf/{name}" for name in ("art", "law", "sea"))


@pytest.mark.parametrize(
    ("route", "pattern"),
    [
        ("/day/2024-05-{n}", "/day/{date}"),
        ("/commit/{n}ab34cd{n}ef", "/commit/{hash}"),
        ("/item/{word}_{n}", "/item/{slug}_{number}"),
        ("/{word}-p-{n}.html", "/{slug}-p-{number}.html"),
        ("/bug{n}", "/bug{number}"),
        ("/caf%C3%A9/{word}", "/café/{slug}"),
        ("/caf%E9/{word}", "/caf%E9/{slug}"),
        ("/a*b/{n}", "/a%2Ab/{number}"),
    ],
)
def test_wildcards_have_types(route, pattern):
    learnt = linking(*(route.format(n=n, word=WORDS[n]) for n in range(10, 20)))
    assert learnt(route.format(n=27, word="unseen")) == pattern


def test_a_few_numbers_among_words_are_words():
    learnt = linking(*(f"/post/{word}" for word in (*WORDS, "2048", "a-1", "bb-2", "cc-3")))
    assert learnt("/post/2048") == learnt("/post/bb-2") == "/post/{slug}"


def test_titles_that_recur_with_different_ids_are_one_class():
    learnt = linking(*(f"/item/{word}-{number}{len(word)}" for word in WORDS for number in range(1, 5)))
    assert learnt("/item/unseen-77") == "/item/{slug}-{number}"


@pytest.mark.parametrize("route", ["{n}-{word}", "{word}-{n}"])
def test_a_title_may_have_a_number_at_its_other_end(route):
    titles = [*WORDS[:20], *(f"3-{word}-7" for word in WORDS[20:28])]
    learnt = linking(*("/t/" + route.format(n=n, word=word) for n, word in enumerate(titles, 100)))
    assert learnt("/t/1-new-2") == "/t/" + route.format(n="{number}", word="{slug}")


def test_years_are_no_words_however_few():
    posts = [f"/{year}/{month}/{word}" for year in (2023, 2024) for month, word in enumerate(WORDS[:12])]
    learnt = linking(*posts, *(f"/{word}/{word}x/{word}y" for word in WORDS[:5]))
    assert learnt("/2031/4/unseen") == "/{number}/{number}/{slug}"


def test_a_tree_of_pages_is_one_class_at_any_depth():
    paths = [f"/wiki/{word}" for word in WORDS[:20]]
    paths += [f"{path}/{word}" for path, word in zip(paths[:4], WORDS[20:], strict=False)]
    assert linking(*paths)("/wiki/one/two/three/four") == "/wiki/{path}"


def test_an_action_is_one_class_at_any_depth():
    paths = [f"/{word}" for word in WORDS[:4]]
    for number, word in enumerate(WORDS[4:40]):
        paths.append(f"{paths[number // 3]}/{word}")
    pages = {path: links("tools", f"{path}/_edit", f"{path}/_plugin/files") for path in paths}
    learnt = pattern_of({"/": links("all", *paths)} | pages)
    assert learnt("/new/newer") == "/{path}"
    assert learnt("/new/_edit") == learnt("/a/b/c/d/e/_edit") == "/{path}/_edit"
    assert learnt("/new/newer/_plugin/files") == "/{path}/_plugin/files"


def test_a_namespace_is_a_class_unless_every_name_has_one():
    learnt = linking(*(f"/wiki/{space}{word}" for word in WORDS[:9] for space in ("", "Talk:")))
    assert (learnt("/wiki/Talk%3Anew"), learnt("/wiki/new")) == ("/wiki/Talk:{slug}", "/wiki/{slug}")
    learnt = linking(*(f"/wiki/{space}{word}" for word in WORDS[:9] for space in ("sea:", "sky:")))
    assert learnt("/wiki/sea:new") == "/wiki/{slug}"


def test_views_of_the_same_things_stay_apart():
    files = [f"src/{word}" for word in WORDS[:9]] + [f"doc/{word}" for word in WORDS[9:18]]
    learnt = linking(*(f"/{view}/{file}" for view in ("tree", "blame") for file in files))
    assert learnt("/tree/src/new").startswith("/tree/")
    assert learnt("/blame/src/new").startswith("/blame/")


def test_pages_of_a_list_have_its_class():
    lists = [f"/{kind}/{word}" for kind in ("tag", "author") for word in WORDS[:5]]
    learnt = linking(*lists, *(f"{path}/page/{number}/" for path in lists[:3] for number in (2, 3)))
    assert learnt("/tag/new/page/9/") == "/tag/{slug}"
    assert learnt("/author/new/page/2") == learnt("/author/new?page=2") == "/author/{slug}"


def test_ids_are_not_taken_for_page_numbers():
    books = [f"/book/{word}" for word in WORDS[:9]]
    learnt = linking(*books, *(f"{book}/note/{number}" for number, book in enumerate(books, 1)))
    assert learnt("/book/new/note/2") == "/book/{slug}/note/{number}"


def test_an_action_parts_a_class_and_a_sort_order_does_not():
    queries = ("", "?action=edit", "?v=1;action=history", "?sort=name", "?sort=date", "?colour=red", "?colour=blue")
    learnt = linking(*(f"/wiki/{word}{query}" for word in WORDS[:9] for query in queries))
    assert learnt("/wiki/new?action=history&v=3") == "/wiki/{slug}?action=history"
    assert learnt("/wiki/new?sort=name") == learnt("/wiki/new?colour=red") == "/wiki/{slug}"


@pytest.mark.parametrize(("variant", "pattern"), [("items", "/shelf/{slug}"), ("map", "/shelf/{slug}?view=other")])
def test_templates_tell_whether_a_parameter_is_an_action(variant, pattern):
    pages = {"/": ""}
    for word in WORDS[:6]:
        pages[f"/shelf/{word}"] = links("items", "/", f"/{word}")
        pages[f"/shelf/{word}?view=other"] = links(variant, "/", f"/{word}")
    assert pattern_of(pages)("/shelf/new?view=other") == pattern


def test_a_front_controller_is_routed_by_a_parameter_of_any_name():
    keys = {"thread": "t", "member": "u", "board": "b"}
    learnt = linking(*(f"/?x={kind}&{key}={number}" for kind, key in keys.items() for number in range(9)))
    assert learnt("/?u=77&x=member") == "/?x=member"


def test_a_second_key_asks_for_another_view():
    learnt = linking(*(f"/?id={word}{more}" for word in WORDS for more in ("", "&rev=5", "&lang=de")))
    assert learnt("/?rev=9&id=new") == "/?id={text}&rev={number}"
    assert learnt("/?id=new&lang=fr") == "/?id={text}"


@pytest.mark.parametrize(("part", "pattern"), [("members", "/{slug}-members.html"), ("text", "/{slug}.html")])
def test_an_affix_is_a_class_where_its_pages_differ(part, pattern):
    pages = {f"/{word}.html": links("text", "/") for word in WORDS[:9]}
    pages |= {f"/{word}-members.html": links(part, "/") for word in WORDS[:9]}
    assert pattern_of({"/": links("all", *pages)} | pages)("/new-members.html") == pattern


@pytest.mark.parametrize(("part", "pattern"), [("post", "/{title}"), ("page", "/{slug}")])
def test_long_titles_are_a_class_where_their_pages_differ(part, pattern):
    pages = {f"/{word}": links("page", "/") for word in WORDS[:12]}
    pages |= {f"/{a}-{b}-{a}-{b}": links(part, "/") for a, b in zip(WORDS[:12], WORDS[12:], strict=False)}
    assert pattern_of({"/": links("all", *pages)} | pages)("/what-we-did-next") == pattern


def test_no_pattern_stands_for_one_url():
    classes = learn_classes(site({"/": links("all", "/a/only", "/b/lonely/one")}))
    assert [entry.patterns for entry in classes.classes] == [("/",)]


def test_the_order_of_fetching_makes_no_difference():
    home, *others = shop().items()
    random.Random(1).shuffle(others)
    assert learn_classes(site(dict([home, *others]))) == learn_classes(site(shop()))


TOKENS = st.sampled_from([*"/////??&;==.-_:*{}+@#", "a", "b", "1", "22", "%2F", "%E9", "%", "é", "page", "do", ".html"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(TOKENS, max_size=7).map("".join), max_size=12), st.lists(TOKENS, max_size=3).map("".join))
def test_any_urls_give_classes_that_survive_storing_and_hold_their_examples(tails, prefix):
    urls = (f"{ORIGIN}/{prefix}{middle}{tail}" for tail in tails for middle in ("", "/5", "/6"))
    classes = learn_classes(site({"/": links("all", *urls)}))
    classify = Classifier(UrlClasses.from_json(classes.to_json()))
    assert classes.classes
    assert all(classify(url) == entry.key for entry in classes.classes for url in entry.examples)


def test_a_level_of_a_tree_may_add_a_block():
    tops = [f"/wiki/{word}" for word in WORDS[:40]]
    subpages = [f"{top}/{word}" for top, word in zip(tops, WORDS[40:], strict=False)]
    pages = {"/": links("all", *tops, *subpages)} | dict.fromkeys(tops, links("tools", "/"))
    learnt = pattern_of(pages | dict.fromkeys(subpages, links("tools", "/") + links("trail", tops[0])))
    assert learnt("/wiki/new") == learnt("/wiki/new/below") == "/wiki/{path}"


def test_the_folders_of_one_menu_are_one_class():
    paths = [f"/{folder}/{folder}-{word}" for folder in ("start", "guide", "deploy", "api") for word in WORDS[:5]]
    learnt = pattern_of(dict.fromkeys(["/", *paths], links("sidebar", *paths)))
    assert learnt("/guide/new") == learnt("/appendix/new") == "/{slug}/{slug}"


def test_folders_in_the_menu_stay_apart_where_the_site_has_much_else():
    lists = [f"/{folder}/{folder}-{word}" for folder in ("tag", "author", "topic") for word in WORDS[:5]]
    menu, posts = links("sidebar", *lists), [f"/post/{word}" for word in WORDS]
    learnt = pattern_of({"/": menu + links("posts", *posts)} | dict.fromkeys([*lists, *posts], menu))
    assert (learnt("/tag/new"), learnt("/author/new")) == ("/tag/{slug}", "/author/{slug}")


def test_archives_of_years_and_of_months_are_one_class():
    paths = [f"/archive/{year}{month}" for year in range(2020, 2024) for month in ("", "/3", "/7")]
    learnt = pattern_of(dict.fromkeys(["/", *paths], links("archives", *paths)))
    assert learnt("/archive/2031") == learnt("/archive/2031/5") == "/archive/{number}/{number}"


def test_a_namespace_in_an_argument_makes_no_class():
    titles = [prefix + word for prefix in ("", "Talk:") for word in WORDS[:20]]
    learnt = linking(*(f"/wiki/{tool}{title}" for tool in ("", "Special:History/") for title in titles))
    assert learnt("/wiki/Special:History/Talk:new") == learnt("/wiki/Special:History/new") is not None
    assert learnt("/wiki/Talk:new") != learnt("/wiki/new")


def test_data_files_of_one_type_are_one_class():
    learnt = linking(
        *(f"/{kind}/{n}{ending}" for kind in ("book", "film") for n in range(9) for ending in ("", ".json"))
    )
    assert learnt("/book/77.json") == learnt("/film/77.json") != learnt("/film/77")
