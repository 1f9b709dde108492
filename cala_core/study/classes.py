"""URL classes for a site that is known only from its log."""

from collections import Counter
from collections.abc import Callable

from cala_core.model.page import Block, Link, Page, pack
from cala_core.patterns.classifier import Classifier
from cala_core.patterns.learning import learn_from_hubs
from cala_core.study.privacy import masked_address
from cala_core.urls import resolve

_HOME = "http://site.invalid/"
_LEARNT_FROM = 500  # pages


def classes_in_log(views: Counter[str]) -> Callable[[str], str | None]:
    """Learn from the most viewed paths as if one page listed them."""
    paths = sorted(views, key=lambda path: (-views[path], path))[:_LEARNT_FROM]
    links = [Link(url, "") for path in paths if (url := _url(path))]
    classes = learn_from_hubs(Page(_HOME, blocks=(Block("body", pack(links)),)), [])
    classify = Classifier(classes)
    return lambda path: classify(_url(path) or "")


def _url(path: str) -> str | None:
    """Masked, since a class is named after parts of its URLs."""
    return resolve(_HOME, f".{masked_address(path)}")
