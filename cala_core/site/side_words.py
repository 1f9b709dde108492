"""The words that belong to a page without being in its text: `alt` texts, keywords, readings, codes and its URL's."""

import re
from collections.abc import Sequence

from cala_core.model.page import Page
from cala_core.site.lines import pages_showing
from cala_core.urls import path_key

_MOST_PAGES_FOR_A_WORDING = 3  # more share a logo's `alt` or the site's keywords


class SideWords:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._counts = pages_showing((page, _descriptions(page)) for page in pages)
        self._most = max(1, min(_MOST_PAGES_FOR_A_WORDING, len(pages) / 2))

    def of(self, page: Page) -> list[str]:
        own = [text for text in _descriptions(page) if self._counts[text] <= self._most]
        selected = (value for name, values in page.selected.items() if name != "date" for value in values)
        return list(filter(None, (*own, *selected, page.metadata.code, page.readings, _slug_words(page.url))))


def _descriptions(page: Page) -> list[str]:
    declared = page.metadata
    return [declared.keywords, declared.brand, declared.place, *(picture.alt for picture in page.pictures)]


def _slug_words(url: str) -> str:
    """Of its last step only: a folder's name is in the URLs of a whole section."""
    slug = path_key(url).partition("?")[0].rpartition("/")[2]
    return re.sub(r"[_+-]", " ", slug.rpartition(".")[0] or slug)
