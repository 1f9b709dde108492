import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cala_core.errors import CalaError
from cala_core.patterns.classes import UrlClass, UrlClasses
from cala_core.patterns.classifier import Classifier, regular_expressions
from cala_core.patterns.syntax import compose

PATTERNS = {
    "home": "/",
    "page": "/{slug}",
    "document": "/{path}.html",
    "summary": "/{slug}/summary.html",
    "book": "/book/{number}",
    "named book": "/book/{slug}",
    "wiki": "/wiki/{path}",
    "talk": "/wiki/Débat:{path}",
    "edit": "/wiki/{path}?do=edit",
    "revision": "/?id={text}&rev={number}",
    "node": "/?q=node/{number}",
}
CLASSES = tuple(UrlClass(name, (pattern,), named_by_owner=True) for name, pattern in PATTERNS.items())
SITE = UrlClasses("example.org", CLASSES, ("/page/{number}",))
ANSWERS = {
    "https://example.org": "home",
    "HTTP://WWW.Example.org/index.html#top": "home",
    "/page/2/": "home",
    "/about/": "page",
    "/about/index.html": "page",
    "/about.html": "document",
    "/a/b/c.html": "document",
    "/a/summary.html": "summary",
    "/book/12?utm_source=x": "book",
    "/book/12/page/3": "book",
    "/book/12a": "named book",
    "/book/12/cover": None,
    "/wiki/a/b": "wiki",
    "/wiki/D%C3%A9bat%3Aa": "talk",
    "/wiki/D%c3%a9bat:a/b": "talk",
    "/wiki/a?x=1;do=edit": "edit",
    "/wiki/a?undo=edit&do=editor": "wiki",
    "/wiki/a#?do=edit": "wiki",
    "/?rev=3&id=": "revision",
    "/?q=node%2F7": "node",
    "/?q=node/7": "node",
    "https://example.org.example.com/book/1": None,
    "https://example.com/book/1": None,
    "not a URL": None,
    "": None,
}


@pytest.mark.parametrize(("url", "name"), ANSWERS.items())
def test_the_narrowest_pattern_decides(url, name):
    assert Classifier(SITE)(url) == name


def test_exported_expressions_answer_as_the_classifier_does():
    rules = list(regular_expressions(SITE))
    assert {url: next((name for name, rule in rules if re.match(rule, url)), None) for url in ANSWERS} == ANSWERS


SEGMENTS = st.sampled_from(["a", "b", "{slug}", "{number}", "{path}", "{slug}.html", "{path}.html", "a-{slug}"])
ANY_PATTERN = st.builds(compose, st.lists(SEGMENTS, max_size=3), st.lists(st.sampled_from(["x=1", "y"]), max_size=1))
TOKENS = st.sampled_from(["a", "b", "7", "a-b", "b.html", "index.html"])
ANY_URL = st.builds(compose, st.lists(TOKENS, max_size=4), st.lists(st.sampled_from(["x=1", "y=2"]), max_size=2))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(ANY_PATTERN, min_size=6, max_size=12, unique=True), st.lists(ANY_URL, min_size=15, max_size=15))
def test_one_expression_answers_as_trying_each_pattern_in_turn_does(patterns, urls):
    site = UrlClasses(classes=tuple(UrlClass(pattern, (pattern,)) for pattern in patterns))
    classify, rules = Classifier(site), list(regular_expressions(site))
    for url in urls:
        assert classify(url) == next((name for name, rule in rules if re.match(rule, url)), None)


def test_each_site_answers_for_its_own_host():
    classify = Classifier(SITE, UrlClasses("example.com", (UrlClass("tome", ("/book/{number}",)),)))
    assert [classify(f"https://example.{end}/book/1") for end in ("org", "com", "net")] == [
        "book",
        "/book/{number}",
        None,
    ]


def test_no_classes_classify_nothing():
    assert Classifier(UrlClasses())("/") is Classifier()("/") is None


def test_classes_survive_storing():
    assert UrlClasses.from_json(SITE.to_json()) == SITE


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('{"format": 2, "classes": 5}', "has format 2"),
        ("{}", "not a set of URL classes"),
        ("<html>", "not a set of URL classes"),
        ('{"format": 1, "classes": [{"name": "a", "patterns": ["/{id}"]}]}', "unknown wildcard"),
    ],
)
def test_other_data_is_refused(data, message):
    with pytest.raises(CalaError, match=message):
        UrlClasses.from_json(data.encode())
