"""The owner's classes."""

from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_classes
from tests.cala_core.patterns.small_sites import WORDS, links, shop, site


def sizes(own):
    return {entry.name: entry.size for entry in learn_classes(site(shop()), own).classes}


def test_renaming():
    assert sizes({"Title": ["/book/{number}"]}) == {"Title": 30, "reviews": 30, "shelf": 3, "home": 1}


def test_renaming_holds_when_the_learnt_wildcard_is_narrower():
    assert sizes({"Title": ["/book/{slug}"]}) == {"Title": 30, "reviews": 30, "shelf": 3, "home": 1}


def test_merging():
    assert sizes({"stock": ["/book/{number}", "/book/{number}/reviews"]}) == {"stock": 60, "shelf": 3, "home": 1}


def test_splitting():
    assert sizes({"legal": ["/{slug}/law"]}) == {"book": 30, "reviews": 30, "shelf": 2, "legal": 1, "home": 1}


def test_a_learnt_class_gives_up_a_name_that_the_owner_uses():
    found = sizes({"book": ["/shelf/{slug}"]})
    assert (found["book"], found["book-2"]) == (3, 30)


def test_a_class_that_matches_nothing_is_still_listed():
    assert sizes({"film": ["/film/{number}"]})["film"] == 0


def test_a_learnt_exception_within_the_owners_pattern_stays():
    urls = (f"/wiki/{word}{query}" for word in WORDS for query in ("", "?action=edit"))
    classify = Classifier(learn_classes(site({"/": links("all", *urls)}), {"article": ["/wiki/{path}"]}))
    assert (classify("/wiki/a/b"), classify("/wiki/a?action=edit")) == ("article", "/wiki/{slug}?action=edit")
